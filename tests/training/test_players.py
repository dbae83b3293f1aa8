"""The other referees against Cooper's steps, and the network's other rules against NumPy."""

import json
from pathlib import Path

import numpy as np
import pytest

import ntk_game as ntk
from ntk_game.compiled import compile_log
from ntk_game.evaluation.history import multipliers
from ntk_game.experiment import Experiment
from ntk_game.export.run_file import read_run, run_bytes
from ntk_game.parts import REFEREES
from ntk_game.problems.problem import Multipliers
from ntk_game.training.driver import advance, next_moves
from ntk_game.training.idle_settings import idle_settings
from ntk_game.training.players import network_rule
from ntk_game.training.referees import Tuning, referee_of, referee_player
from ntk_game.training.run import start

COOPER = json.loads(Path(__file__).with_name("cooper_steps.json").read_text())
"""From benchmarks/peers/cooper_steps.py."""
SMALL = {"data": "loans", "width": 8, "steps": 200}


@pytest.mark.parametrize("referee", COOPER["prices"])
def test_a_referee_charges_what_coopers_does(referee):
    experiment = Experiment(referee=referee, gain=COOPER["gain"], smoothing=COOPER["smoothing"])
    steps = Multipliers(np.full(2, COOPER["step"]), np.zeros(0))
    player = referee_player(referee_of(experiment), steps, Tuning.of(experiment, COOPER["cap"]))
    prices = Multipliers(np.zeros(2), np.zeros(0))
    memory = player.start(prices)
    for violation, expected in zip(COOPER["violations"], COOPER["prices"][referee], strict=True):
        prices, memory = player.move(prices, Multipliers(np.array(violation), np.zeros(0)), memory)
        np.testing.assert_allclose(prices.inequalities, expected, atol=2e-6)


def test_adam_with_a_falling_step_follows_its_equations():
    rule = network_rule("adam", np.float32(0.1), np.float32(10))
    memory, mean, square = rule.init(np.zeros(3, np.float32)), 0, 0
    for t, gradient in enumerate(np.random.default_rng(0).normal(size=(10, 3)), 1):
        update, memory = rule.update(gradient.astype(np.float32), memory)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        direction = mean / (1 - 0.9**t) / np.sqrt(square / (1 - 0.999**t))
        np.testing.assert_allclose(update, -0.1 * (1 - (t - 1) / 10) * direction, rtol=1e-3)


@pytest.mark.parametrize("referee", [name for name in REFEREES if name != "ascent"])
def test_a_run_with_other_players_stops_saves_and_goes_on_to_the_bit(referee):
    experiment = Experiment(
        **SMALL, referee=referee, optimizer="adam", schedule="falling", kappa=0.2
    )
    whole = advance(start(experiment))
    stopped = read_run(run_bytes(advance(start(experiment), 47)))
    np.testing.assert_array_equal(advance(stopped).state.theta, whole.state.theta)
    prices = multipliers(whole).inequalities
    assert prices.min() == 0 and 0 < prices.max() <= 0.2 + 1e-7

    before = compile_log.count
    advance(start(experiment.replace(gain=2, smoothing=0.5, kappa=3, steps=300)))
    assert compile_log.count == before


def test_slow_motion_gives_the_length_that_adam_really_moves():
    run = advance(start(Experiment(**SMALL, optimizer="adam")), 5)
    length = np.linalg.norm(advance(run, 1).state.theta - run.state.theta)
    assert dict(next_moves(run)[0].lines)["Length of the move"].startswith(f"{length:.4f}")


@pytest.mark.parametrize(
    "settings",
    [{"referee": "fixed", "algorithm": "dual-ascent"}, {"optimizer": "adam", "model": "infinite"}],
)
def test_a_player_that_does_not_suit_is_refused_by_name(settings):
    with pytest.raises(ntk.InputError, match=f"{next(iter(settings))} cannot be"):
        start(Experiment(**SMALL, **settings))


def test_a_setting_that_the_referee_does_not_read_is_said_to_be_idle():
    assert "gain has no effect" in idle_settings(Experiment(gain=1))[0]
    assert "eta_lambda has no" in idle_settings(Experiment(referee="fixed", eta_lambda=1))[0]
    assert not idle_settings(Experiment(referee="pi", gain=1, smoothing=0.5, eta_lambda=1))


def test_the_referees_that_answer_the_present_damp_the_swing():
    swing = ntk.study("referees", width=32, progress=False).report.numbers["swing"]
    assert max(swing["pi"], swing["augmented"]) < swing["ascent"] / 3
