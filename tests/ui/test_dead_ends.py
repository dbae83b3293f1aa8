"""Every choice that is offered works, and every message has its control at hand."""

import numpy as np
import pandas as pd
import pytest

from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.training import run
from tests.data.tables import people
from tests.ui.tab import Tab

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("data", ["screening", "compas"])
def test_every_constraint_that_is_offered_can_be_chosen(data):
    tab = Tab(f"poster?section=live&data={data}&steps=2&inner_steps=2&width=2")
    control = tab.controls["constraint"]
    for name, entry in CATALOGUE.items():
        if entry.title in control.options:
            assert tab.set(constraint=[name]).runner.experiment.constraint == name
            assert not tab.said("warning", "error")
        else:
            assert f"Not available: {entry.title}" in control.help.replace("\\", "")


def test_a_constraint_that_the_data_rules_out_gives_way_with_a_word_and_comes_back():
    tab = Tab("poster?section=last&steps=100&width=2").set(data="loans")
    assert "So the constraint is now Equal opportunity" in tab.said("info")
    assert tab.set(data="compas").runner.experiment.constraint == "counterfactual"
    assert "cannot be used" not in tab.said()


def test_choices_that_rule_each_other_out_are_not_offered():
    tab = Tab("play?steps=100&constraint=g-mean").open_more()
    assert "eliminate_xi" not in tab.controls
    tab = Tab("play?steps=100&algorithm=dual-ascent").open_more()
    assert "Infinite width" not in tab.controls["model"].options
    assert "weight by weight" in tab.controls["model"].help


def test_a_refusal_brings_the_controls_that_it_names():
    tab = Tab("play?steps=9000000&batch_size=1024")
    assert "Lower steps" in tab.said("warning")
    assert "Lower steps" not in tab.set(steps=100).said()


def test_the_data_page_takes_a_table_that_the_network_is_too_wide_for(monkeypatch):
    monkeypatch.setattr(run, "MAX_WEIGHTS", 1000)
    tab = Tab("data").upload("people.csv", people().to_csv(index=False))
    assert "In use: **people.csv" in tab.said() and not tab.said("error")
    assert "The most is 125" in tab.press("Train on it").said("warning")
    assert "The most is" not in tab.set(width=64).said()


def test_a_threshold_steps_in_proportion_to_its_column():
    frame = pd.DataFrame({"x": np.arange(100) % 7, "score": np.linspace(0, 1, 100)})
    assert Tab("data").upload("a.csv", frame.to_csv(index=False)).controls["threshold"].step == 0.01


def test_slow_motion_follows_the_timeline_and_ends():
    tab = Tab("play?steps=400&panel=players")
    assert "Step 398 → 399, move 1" in tab.said()
    for _ in range(5):
        tab.press("Next move")
    assert "Step 399 → 400, move 3" in tab.said()
    assert next(button for button in tab.app.button if button.label == "Next move").disabled
    assert "Step 20 → 21, move 1" in tab.scrub(10).said()
    tab = Tab("play?steps=100&panel=players&algorithm=dual-ascent")
    assert "Next move" not in [button.label for button in tab.app.button]
    assert "move 1 of 3" in tab.press("Play the game").said()


def test_a_lessons_prediction_and_control_can_be_hidden():
    tab = Tab("lessons?lesson=referee&hide=guess")
    assert not tab.app.radio and "The run says" in tab.set(value="0.005").said("info")
    assert "value" not in Tab("lessons?lesson=referee&guess=1&hide=value").controls


def test_a_lessons_live_charts_can_be_exported():
    tab = Tab("lessons?lesson=referee")
    tab.app.session_state["lesson_export"] = True
    assert "--show rates" in tab._run().app.code[-1].value


def test_a_list_may_end_in_a_comma_and_a_slip_gets_plain_words():
    tab = Tab("mechanism?steps=100").set(widths="8,16,")
    assert tab.link["widths"] == "8,16"
    assert "widths cannot be 'x'. Give a whole number." in tab.set(widths="8,x").said("warning")


def test_flipping_a_row_asks_for_a_column_where_none_is_protected():
    tab = Tab("poster?section=flip&data=loans&steps=100&width=2")
    assert "Choose a column to flip" in tab.said("info") and not tab.said("warning")
    assert "passes every flip" in tab.set(flip_columns=["Income (thousands)"]).said()
