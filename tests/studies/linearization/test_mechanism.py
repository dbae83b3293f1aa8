import jax
import numpy as np
import pytest
from matplotlib.path import Path

from ntk_game.charts.grid_2d import encode_points, grid_2d
from ntk_game.charts.to_matplotlib import picture
from ntk_game.compiled import compiled
from ntk_game.errors import InputError
from ntk_game.models.relu import bounds
from ntk_game.models.relu.infinite import Infinite
from ntk_game.models.relu.kernel import both_open
from ntk_game.models.relu.network import Network
from ntk_game.studies.linearization import kernel_gaps
from ntk_game.studies.linearization.kernel import Kernel
from ntk_game.studies.linearization.kink_geometry import Neurons, Polygon
from ntk_game.studies.linearization.kinks import Kinks
from ntk_game.studies.linearization.premise_checks import THICKNESSES, slab_shares
from ntk_game.studies.linearization.premises import Premises
from ntk_game.studies.linearization.same_game import SameGame
from ntk_game.studies.linearization.widths import WidthComparison


@pytest.fixture(scope="module")
def orchards(fresh):
    return fresh(**WidthComparison.experiment_defaults | {"steps": 400})


def closed_form(x1, x2):
    cosine = np.clip(x1.astype(float) @ x2.T, -1, 1)
    return cosine * (np.pi - np.arccos(cosine)) / (2 * np.pi)


def test_the_polynomial_is_the_arccosine():
    cosine = np.linspace(-1, 1, 20_001, dtype=np.float32)
    exact = (np.pi - np.arccos(cosine.astype(float))) / (2 * np.pi)
    np.testing.assert_allclose(compiled(both_open)(cosine), exact, atol=1e-7)


def test_the_empirical_kernel_is_the_product_of_gradients(orchards):
    x, network = kernel_gaps.sample_rows(orchards.dataset), Network.draw(3, 8, 0)
    theta = np.full((3, 8), 0.3, np.float32)
    gradients = compiled(jax.jacobian(Network.scores, 1))(network, theta, x).reshape(len(x), -1)
    np.testing.assert_allclose(
        kernel_gaps.empirical_on(network, x, theta), gradients @ gradients.T, atol=1e-6
    )


def test_the_kernel_nears_its_limit_at_the_expected_rate_and_drifts_less(orchards):
    report = Kernel(widths=[8, 512], seeds=40).report(orchards)
    expected = kernel_gaps.expected_gap(
        kernel_gaps.sample_rows(orchards.dataset), np.array([8, 512])
    )
    np.testing.assert_allclose(report.numbers["error"], expected, rtol=0.2)
    assert report.numbers["drift"][1] < report.numbers["drift"][0] / 3


def test_infinite_width_is_projected_kernel_descent(orchards):
    run = orchards.using(model="infinite", width=8, radius=0.5, steps=60, kappa=0).run()
    train, test = run.dataset.train, run.dataset.test

    def start(x):
        network = run.model.network
        return np.maximum(x @ np.asarray(network.initial), 0) @ np.asarray(network.output)

    kernel, alpha = closed_form(train.x, train.x), np.zeros(len(train.x))
    step_size = float(run.algorithm_at(0).eta_theta)
    for rows in run.batches.draw(0, 60)[:, 0]:
        z, y = train.z[rows], start(train.x[rows]) + kernel[rows] @ alpha
        np.add.at(alpha, rows, step_size * z / (1 + np.exp(z * y)) / len(rows))
        alpha *= min(1, 0.5 / np.sqrt(alpha @ kernel @ alpha))
    assert alpha @ kernel @ alpha == pytest.approx(0.25, rel=0.1)
    for x in (train.x, train.x[::-1].copy(), test.x):
        scores = compiled(Infinite.scores)(run.model, run.state.theta, x)
        np.testing.assert_allclose(scores, start(x) + closed_form(x, train.x) @ alpha, atol=2e-4)


def test_the_three_games_start_together_and_merge_as_the_width_grows(orchards):
    report = SameGame(widths=[8, 512], seeds=4).report(orchards)
    assert np.ptp([line.y[0] for line in report.charts["loss-1"].layers]) < 1e-6
    for gap in ("loss_gap", "recall_gap"):
        for narrow, wide in report.numbers[gap].values():
            assert wide < narrow / 3


def test_games_that_never_move_can_still_be_drawn(orchards):
    report = SameGame(widths=[8], seeds=1).report(orchards.using(eta_theta=0))
    assert report.numbers["loss_gap"]["linearized"] == pytest.approx([0], abs=1e-6)
    assert picture(report.charts["merging"], "svg", "")


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"data": "adult"}, "limit is 10,000"), ({"algorithm": "dual-ascent"}, "Choose the game")],
)
def test_infinite_width_states_its_limits(fresh, settings, message):
    with pytest.raises(InputError, match=message):
        fresh(model="infinite", **settings).begin()


def test_kinks_are_where_inputs_vanish_and_wedges_where_gates_flipped(orchards):
    run = orchards.using(width=8).run()
    dataset, neurons = run.dataset, Neurons.of(run.model, run.state.theta)
    area, weights = grid_2d(dataset), np.hstack([neurons.before, neurons.after])
    frame = Polygon.box(dataset, area.x, area.y, weights)
    for ends, neuron in zip(frame.kinks(), weights.T, strict=True):
        if np.isnan(ends).any():
            assert len(np.unique(area.inputs @ neuron > 0)) == 1
        else:
            np.testing.assert_allclose(encode_points(dataset, *ends.T) @ neuron, 0, atol=1e-5)
    points = np.random.default_rng(0).uniform(*frame.corners[[0, 2]], (500, 2))
    switched = neurons.switched(encode_points(dataset, *points.T))
    assert switched.any()
    for neuron in range(8):
        inside = [Path(wedge).contains_points(points) for wedge in frame.swept(neuron, 8 + neuron)]
        np.testing.assert_array_equal(sum(inside), switched[:, neuron])


def test_the_slice_closes_up_and_needs_a_plane(orchards, fresh):
    narrow, wide = Kinks(widths=[8, 512]).report(orchards).numbers["mean_gap"]
    assert wide < narrow / 2
    with pytest.raises(InputError, match="two numbers"):
        Kinks().report(fresh())


def test_assumption_7_holds_on_a_sphere():
    x = np.random.default_rng(0).standard_normal((20_000, 5))
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    for share in slab_shares(x, 0).values():
        assert (share <= 1.1 * bounds.sphere_density(5) * THICKNESSES + 20 / len(x)).all()


def test_on_compas_assumption_7_fails_and_the_other_claims_hold(fresh):
    report = Premises(starts=50).report(fresh(width=64, radius=1, steps=200))
    assert report.numbers["least_c"] == pytest.approx(1 / THICKNESSES[0])
    assert 0.6 < report.numbers["largest_gradient"] <= 1
    assert "stays under 2D" in report.charts["output"].summary
    one_row, some_row, one_bound, every_bound = report.charts["output-chance"].layers
    assert (one_row.y <= one_bound.y).all() and (some_row.y <= every_bound.y).all()
    small = Premises(starts=10).report(fresh(width=64, radius=0.01, steps=200))
    assert "reaches 2D" in small.charts["output"].summary
