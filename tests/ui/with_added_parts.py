"""Run by test_extending.py, in a copy of the project that has the parts of docs/extending.md."""

import numpy as np
import pandas as pd
import pytest

import ntk_game as ntk
from ntk_game.export.run_file import read_run, run_bytes
from ntk_game.training.driver import advance, watch
from ntk_game.training.run import start
from tests.ui.tab import Tab

PARTS = [{"model": "tanh"}, {"referee": "optimistic"}, {"algorithm": "penalty"}]
SMALL = {"data": "loans", "width": 16, "steps": 200, "checkpoints": 10}


@pytest.mark.parametrize("part", PARTS, ids=str)
def test_it_is_a_choice_on_play_and_changes_the_run(part):
    tab = Tab("play?steps=200&width=16&checkpoints=10").open_more()
    usual = tab.visitor.playback.run
    tab.set(**part)
    assert part.items() <= tab.link.items()
    assert "on the training rows" in tab.said()
    assert not np.allclose(tab.visitor.playback.run.state.theta, usual.state.theta)
    for panel in ("players", "export"):
        assert not tab.set(panel=panel).said("warning", "error")


@pytest.mark.parametrize("part", PARTS, ids=str)
def test_a_saved_run_goes_on_where_it_stopped(part):
    run = advance(start(ntk.Experiment(**SMALL, **part)), 70)
    resumed = advance(read_run(run_bytes(run)))
    np.testing.assert_array_equal(resumed.state.theta, advance(run).state.theta)


@pytest.mark.parametrize("part", PARTS, ids=str)
def test_the_sweep_trains_it(part, cli, tmp_path):
    def errors(**settings):
        out = tmp_path / "cells.csv"
        flags = [f"--{name}={value}" for name, value in settings.items()]
        code, _, _ = cli("sweep", "--widths=8,16", "--seeds=1", "--steps=200", *flags, "--out", out)
        assert code == 0
        return pd.read_csv(out).query("direction == 'trained'")["mean_abs_error"]

    assert (errors(**part) != errors()).all()


def test_smooth_units_have_their_own_law_and_not_the_papers():
    """A random move of tanh units leaves m terms of size D²/m^1.5, whose signs cancel."""
    result = ntk.sweep(model="tanh", widths=[256, 1024, 4096], radius=2, seeds=8, steps=50)
    slope = result.report.numbers["random"]["slope"]["mean_squared_error"]
    assert slope == pytest.approx(-2, abs=0.3)
    assert set(result.tables["cells"]["direction"]) == {"trained", "random"}
    assert not {"flips", "ratio"} & result.report.charts.keys()
    assert not any("Prop" in layer.name for layer in result.chart().layers)
    on_play = ntk.study("run", model="tanh", steps=50).chart("error")
    assert [layer.name for layer in on_play.layers] == ["Mean", "RMS"]


def test_the_lab_offers_the_model_and_survives_its_missing_measures():
    tab = Tab("lab?widths=8,16&seeds=1&radii=1,2").set(model="tanh")
    assert "Tanh units" in tab.said() and "no bound is drawn" in tab.said()
    assert "no gates" in tab.set(measure="flips").said("info")
    assert not tab.set(section="map").said("warning", "error")


def test_the_referee_steps_by_its_own_rule():
    run = start(ntk.Experiment(**SMALL, referee="optimistic", eta_lambda=0.01, kappa=100))
    seen = watch(run, 100)
    prices, violations = seen.multipliers.joined(), seen.violations.joined()
    expected = prices[1:-1] + 0.01 * (2 * violations[1:-1] - violations[:-2])
    np.testing.assert_allclose(prices[2:], expected.clip(min=0), atol=1e-6)
    assert prices.max() > 0.01
