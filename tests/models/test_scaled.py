"""The scale α, against its definition written out in NumPy."""

import jax
import numpy as np
import pytest

import ntk_game as ntk
from ntk_game.compiled import compile_log
from ntk_game.evaluation.drift import PROBE_ROWS, drift
from ntk_game.export.run_file import read_run, run_bytes
from ntk_game.models.model import scores_of
from ntk_game.models.relu.network import Network
from ntk_game.studies.play.neurons import movement

SMALL = {"data": "loans", "width": 16, "steps": 200, "radius": 2}


def written_out(run, alpha, theta, x):
    """f(θ⁰) + f(αθ⁰ + δ) − f(αθ⁰), its linearization, and the gates before and after."""
    network = Network.draw(x.shape[1], run.experiment.width, run.experiment.seed)
    first, output = np.asarray(network.initial, float), np.asarray(network.output, float)

    def f(weights):
        return np.maximum(x @ weights, 0) @ output

    before, after = x @ first > 0, x @ (alpha * first + theta) > 0
    y = f(first) + f(alpha * first + theta) - f(alpha * first)
    return y, f(first) + (before * (x @ theta)) @ output, before, after


@pytest.mark.parametrize(
    ("settings", "alpha"),
    [({"alpha": 0.1}, 0.1), ({"alpha": 5}, 5), ({"alpha": 2, "scaling": "mean-field"}, 0.5)],
)
def test_scores_errors_gates_and_gradient_follow_the_definition(fresh, settings, alpha):
    run = fresh(**SMALL, **settings).run()
    theta, x = np.asarray(run.state.theta, float), run.dataset.test.x[:PROBE_ROWS]
    y, twin, before, after = written_out(run, alpha, theta, x)

    np.testing.assert_allclose(scores_of(run.model, run.state.theta, x), y, atol=1e-5)
    assert drift(run).mean_error[-1] == pytest.approx(np.abs(y - twin).mean(), rel=1e-4)
    assert movement(run, -1).switched_share == pytest.approx((before != after).mean(), rel=1e-3)
    errors = run.model.errors_at(run.state.theta, x, lambda: None)
    np.testing.assert_allclose(errors.output, y - twin, atol=1e-5)
    assert errors.distance == pytest.approx(np.linalg.norm(theta), rel=1e-5)

    slopes = np.linspace(-1, 1, len(x), dtype=np.float32)
    _, pull_back = run.model.forward(run.state.theta, x, slice(None))
    automatic = jax.grad(lambda moved: run.model.outputs(moved, x) @ slopes)(run.state.theta)
    np.testing.assert_allclose(pull_back(slopes), automatic, atol=1e-4)


def test_a_large_alpha_plays_the_linearizations_game(fresh):
    linear = fresh(**SMALL, model="linearized").run().state.theta
    gaps = [np.linalg.norm(fresh(**SMALL, alpha=a).run().state.theta - linear) for a in (1, 1000)]
    assert gaps[1] < gaps[0] / 10


@pytest.mark.parametrize("algorithm", ["game", "dual-ascent"])
def test_a_scaled_run_reopens_and_another_alpha_compiles_nothing(fresh, algorithm):
    run = fresh(**SMALL, alpha=3, algorithm=algorithm).run()
    assert ntk.Trained(read_run(run_bytes(run))).results() == ntk.Trained(run).results()
    before = compile_log.count
    fresh(**SMALL, alpha=0.2, scaling="mean-field", algorithm=algorithm).run()
    assert compile_log.count == before


def test_the_papers_theory_is_kept_from_a_scaled_network():
    def lines(**settings):
        return [layer.name for layer in ntk.study("run", **SMALL, **settings).chart("error").layers]

    assert any("Bound" in name for name in lines())
    assert not any("Bound" in name for name in lines(alpha=2))
    with pytest.raises(ntk.InputError, match="alpha must be 1"):
        ntk.study("guarantees", alpha=2)
