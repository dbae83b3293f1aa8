"""The fast measurements, against plain float64 networks and against closed forms."""

import numpy as np
import pytest
from scipy import optimize, special

from ntk_game.models.relu import bounds
from ntk_game.models.relu.network import Network, random_direction
from ntk_game.models.relu.switched_gates import Step, errors_along
from ntk_game.studies.linearization.sweep.cells import CellGroup, Method, measure


def unit_rows(count, features, seed=0):
    x = np.random.default_rng(seed).standard_normal((count, features))
    return np.float32(x / np.linalg.norm(x, axis=1, keepdims=True))


def slowly(network, moves, x):
    """y − y⁰ by subtraction, and the flipped gates, in float64. ``moves`` is (m, d)."""
    initial, x = np.asarray(network.initial, float), x.astype(float)
    output = np.sign(np.asarray(network.output, float)) / network.width**0.5
    before, after = x @ initial, x @ (initial + moves.T)
    error = np.maximum(after, 0) @ output - (after * (before > 0)) @ output
    return error, ((before > 0) != (after > 0)).sum(axis=-1)


def worst_case(network, x, radius):
    """The largest |y − y⁰| and the most switched gates, for each row."""
    (found,) = network.worst_errors([radius], x, lambda: None)
    return found.output, np.rint(found.switched_share * network.width)


def test_one_pass_gives_every_width_and_length():
    x, direction = unit_rows(1500, 5), random_direction(5, 3000, 1)  # more than one chunk
    steps = [Step(m, scale) for m in (1, 70, 3000) for scale in (1e-4, 0.03, 50 / m)]
    network = Network.draw(5, 3000, 1)
    neurons = np.asarray(network.initial), np.sign(np.asarray(network.output))
    errors, flips = errors_along(*neurons, direction, steps, x, lambda: None)
    for (width, scale), error, count in zip(steps, errors, flips, strict=True):
        expected = slowly(Network.draw(5, width, 1), scale * direction[:width].astype(float), x)
        np.testing.assert_allclose(error / width**0.5, expected[0], rtol=1e-7, atol=1e-12)
        np.testing.assert_array_equal(count, expected[1])


def test_the_random_law_holds_at_a_million_neurons_and_float64_agrees(fresh):
    width, runner = 2**20, fresh()
    (cell,) = measure(
        CellGroup(Method("network", 1000, "sphere"), "random", 0, (width,), (1.0,)), runner
    ).values()
    law = bounds.random_squared_error(1, width, 19)
    assert cell.mean_squared_error == pytest.approx(law, rel=0.15)

    method = Method("network", 4, "test")
    (cell,) = measure(CellGroup(method, "random", 0, (width,), (1.0,)), runner).values()
    moves = random_direction(19, width, 0).astype(float)
    moves /= np.linalg.norm(moves)
    error, flips = slowly(Network.draw(19, width, 0), moves, method.measured_rows(runner))
    assert cell.mean_squared_error == pytest.approx(np.mean(error**2), rel=1e-6, abs=0)
    assert cell.gradient_error == pytest.approx(np.sqrt(flips / width).mean())


def test_a_trained_cell_measures_the_run_that_train_gives(fresh):
    runner = fresh(width=64, radius=2, steps=200, seed=3)
    (cell,) = measure(
        CellGroup(Method("network", 1000, "test"), "trained", 3, (64,), (2.0,)), runner
    ).values()
    run = runner.run()
    moves, x = np.asarray(run.state.theta, float).T, run.dataset.test.x[:1000]
    error, _ = slowly(run.model, moves, x)
    initial, output = np.asarray(run.model.initial), np.asarray(run.model.output)
    gates = (x @ (initial + moves.T) > 0).astype(float) - (x @ initial > 0)
    gradient_gap = (gates * output)[:, :, None] * x[:, None, :]
    assert cell.distance == pytest.approx(np.linalg.norm(moves))
    assert cell.mean_abs_error == pytest.approx(np.abs(error).mean())
    assert cell.mean_squared_error == pytest.approx(np.mean(error**2))
    assert cell.gradient_error == pytest.approx(np.linalg.norm(gradient_gap, axis=(1, 2)).mean())


@pytest.mark.parametrize(("width", "radius"), [(1, 0.01), (1, 5), (7, 0.5), (300, 1), (300, 30)])
def test_the_worst_case_is_reached_in_a_real_network(width, radius):
    network, x = Network.draw(4, width, 2), unit_rows(4, 4)
    found = worst_case(network, x, radius)
    for row, error, flips in zip(x.astype(float), *found, strict=True):
        inputs, signs = row @ np.asarray(network.initial), np.sign(network.output)
        nearest, reached = np.argsort(np.abs(inputs)), [0.0]
        for sign in (1, -1):
            own = nearest[signs[nearest] == sign]
            for count in range(1, len(own) + 1):
                moves, chosen = np.zeros((width, 4)), own[:count]
                moves[chosen] = np.outer(-np.sign(inputs[chosen]), row) * radius / count**0.5
                reached.append(abs(slowly(network, moves, row)[0]))
        assert error == pytest.approx(max(reached), rel=1e-5)

        def cost(count, inputs=inputs, nearest=nearest):
            return np.linalg.norm(inputs[nearest[:count]])

        assert cost(int(flips)) < radius
        assert flips == width or cost(int(flips) + 1) > radius


def test_no_search_beats_the_worst_case():
    network, x, random = Network.draw(3, 6, 0), unit_rows(1, 3), np.random.default_rng(0)

    def loss(flat):
        return -abs(slowly(network, flat.reshape(6, 3) / np.linalg.norm(flat), x)[0][0])

    best = max(-optimize.minimize(loss, random.normal(size=18)).fun for _ in range(25))
    assert 0.9 < best / worst_case(network, x, 1)[0][0] <= 1 + 1e-6


def test_the_data_free_bounds_hold_and_are_sharp():
    width, radii, x = 3200, (0.5, 1.0, 3.0), unit_rows(100, 18)
    for radius in radii:
        found = [worst_case(Network.draw(18, width, seed), x, radius) for seed in range(10)]
        error, flips = np.transpose(found, (1, 0, 2))
        assert 0.95 < np.mean(error**2) / bounds.data_free_squared_error(radius, width, 18) < 1.005
        assert (
            0.9 < flips.mean() / width / bounds.data_free_switched_share(radius, width, 18) < 1.005
        )


@pytest.mark.parametrize("features", [3, 4, 19, 400])
def test_the_spheres_constant_is_its_steepest_slab(features):
    thickness = np.geomspace(1e-6, 1, 50)
    share = special.betainc(0.5, (features - 1) / 2, thickness**2)
    assert bounds.sphere_density(features) == pytest.approx((share / thickness).max())
