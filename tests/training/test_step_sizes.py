from math import pi, sqrt

import numpy as np
import pytest

from ntk_game.evaluation.history import history
from ntk_game.evaluation.mixtures import uniform
from ntk_game.experiment import Experiment
from ntk_game.training.driver import advance, watch
from ntk_game.training.game.step_sizes import constants, step_sizes
from ntk_game.training.run import start


def sizes(**settings):
    run = start(Experiment(**settings))
    return step_sizes(run.experiment, run.task.problem)


def test_theorem_11_as_printed_for_example_1():
    # K = 4, J = 2, L = 2, C = 21, D = 10, κ = 3, T = 10,000.
    expected = sqrt(100 / 96e4), sqrt(21 / 48e4), sqrt(3 / (84e4 * sqrt(8)))
    assert sizes(step_sizes="theorem-printed", kappa=3) == pytest.approx(expected)


def test_theorem_11_corrected_for_example_1():
    expected = 10 / (26 * 100), 1 / (18 * 100), 3 * sqrt(6) / (sqrt(18) * 100)
    assert sizes(step_sizes="theorem-corrected", kappa=3) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "lipschitz"), [("g-mean", 1.01 / 0.2), ("h-mean", 2 / 1.01**2), ("kl", 100)]
)
def test_lipschitz_constants_match_their_closed_forms(name, lipschitz):
    run = start(Experiment(constraint=name))
    found = constants(run.experiment, run.task.problem).lipschitz
    assert found == pytest.approx(lipschitz, rel=1e-3)


@pytest.mark.parametrize("preset", Experiment.choices("step_sizes"))
@pytest.mark.parametrize("settings", [{"kappa": 0}, {"constraint": "none"}, {"steps": 1}])
def test_presets_are_finite_at_the_ends(preset, settings):
    assert np.isfinite(sizes(step_sizes=preset, **settings)).all()


def test_a_step_size_of_its_own_overrides_only_itself():
    assert sizes(eta_xi=0) == sizes()._replace(xi=0)


def swing(**settings):
    run = advance(start(Experiment(**settings)))
    rates = history(run, "train", uniform(run).members).rates
    return run.task.outer(rates)[:, 0].std()


def test_the_oscillation_is_largely_the_bookkeeper_and_the_referee():
    oscillating = swing(step_sizes="oscillating")
    assert oscillating > 2 * swing()
    assert oscillating > 1.5 * swing(step_sizes="oscillating", eliminate_xi=True)


def test_the_cycle_has_its_predicted_period_with_the_network_frozen():
    run = start(Experiment(data="loans", eta_theta=0, eta_xi=0.05, eta_lambda=0.05, kappa=50))
    promises = watch(run, 4096).xi[:, 0]
    spectrum = np.abs(np.fft.rfft(promises - promises.mean()))
    periods = 2 * pi / np.sqrt(np.array([3, 1]) * 0.05**2)
    assert np.isclose(4096 / spectrum.argmax(), periods, rtol=0.15).any()
