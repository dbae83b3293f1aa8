"""Every claim of every lesson, on the real engine."""

import json
import re

import pytest

import ntk_game as ntk
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.lessons.course import lesson_files, read_lesson
from ntk_game.lessons.readings import OF_A_CLASSIFIER, OF_A_RUN
from ntk_game.lessons.seeded_lesson import SeededLesson
from ntk_game.resources import ROOT
from ntk_game.runner.runner import Runner

pytestmark = pytest.mark.slow


def seeded(name, seed, /, **elsewhere):
    return SeededLesson(read_lesson(name), seed, Runner.of(Experiment(**elsewhere)))


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("name", lesson_files())
def test_every_claim_holds(name, seed):
    attempt = seeded(name, seed)
    attempt.rehearse()
    conclusions = attempt.conclusions() + attempt.answers()
    assert [conclusion.text for conclusion in conclusions if not conclusion.holds] == []
    texts = [conclusion.text for conclusion in conclusions]
    assert all(re.search(r"\d", text) and not re.search("–|{{", text) for text in texts)


@pytest.mark.parametrize("name", lesson_files())
def test_each_homework_figure_is_on_screen_and_differs_between_students(name):
    students = [seeded(name, seed) for seed in (0, 1)]
    own = students[0]
    gauges = [" ".join(own.gauges(stop).values()) for stop in own.lesson.control.stops]
    screens = " ".join([*(each.text for each in own.conclusions()), *gauges])
    for figure in own.lesson.homework.figures:
        assert len({student.fill(figure.value) for student in students}) > 1
        # One with leeway is for the student to work out.
        assert figure.leeway or own.fill(figure.value) in screens


def test_settings_chosen_elsewhere_do_not_reach_a_lesson():
    elsewhere = {"data": "adult", "width": 2, "seed": 9, "constraint": "recall", "group": "race"}
    assert seeded("kappa", 1, **elsewhere).conclusions() == seeded("kappa", 1).conclusions()
    assert seeded("kappa", 1).conclusions() != seeded("kappa", 2).conclusions()


def test_the_key_and_the_readings_agree_with_the_train_command(cli):
    found = json.loads(cli("train", "--data=loans", "--kappa=0.1", "--seed=2", "--json")[1])
    attempt = seeded("kappa", 2)
    trained = ntk.train("loans", kappa=0.1, seed=2)
    rows = trained.dataset.test.rows

    def precision(shares):
        """The base rate follows from the other three shares."""
        base_rate = (shares["positive_rate"] - shares["fpr"]) / (shares["tpr"] - shares["fpr"])
        return base_rate * shares["tpr"] / shares["positive_rate"]

    for name, classifier in found["classifiers"].items():
        train, test = classifier["train"], classifier["test"]
        groups = list(train["groups"].values())
        first, second = (group["tpr"] for group in groups)
        expected = {
            "accuracy": train["accuracy"],
            "test_accuracy": test["accuracy"],
            "gap": abs(first - second),
            "test_gap": test["metrics"]["recall gap"],
            "recall": train["tpr"],
            "false_alarms": train["fpr"],
            "first_recall": first,
            "second_recall": second,
            "metric": abs(first - second),
            "first_false_alarms": groups[0]["fpr"],
            "second_false_alarms": groups[1]["fpr"],
            "precision": precision(train),
            "first_precision": precision(groups[0]),
            "second_precision": precision(groups[1]),
            "coin": trained.predict(rows, name)["chance_of_positive"]
            .between(0, 1, "neither")
            .mean(),
            "violation": train["violation"],
            "members": classifier["members"],
        }
        read = {key: attempt.look_up(f"tenth.{name}.{key}") for key in OF_A_CLASSIFIER}
        assert read == pytest.approx(expected, abs=1e-6)
    gap = found["classifiers"]["uniform"]["train"]["metrics"]["recall gap"]
    code, key, _ = cli("lessons", "key", "kappa", "--seeds=1,2")
    assert code == 0 and f"**Seed 2.** The gap at κ = 0.1: {100 * gap:.1f} points." in key
    sheet = cli("lessons", "homework", "kappa")[1]
    assert "Report the gap at κ = 0.1" in sheet and f"{100 * gap:.1f}" not in sheet


def test_the_guide_names_every_reading():
    guide = (ROOT / "docs" / "teaching.md").read_text("utf-8")
    assert [name for name in OF_A_CLASSIFIER | OF_A_RUN if f"`{name}`" not in guide] == []


def test_held_out_gaps_keep_their_sign_and_hide_test_rows_until_asked():
    settings = {"data": "loans", "splits": 3}
    found = ntk.study("held-out", **settings)
    own = ntk.study("run", data="loans", seed=2).tables["classifiers"].iloc[1]
    assert (own["classifier"], own["rows"]) == ("uniform", "test")
    signed = own["recall, Locals"] - own["recall, Newcomers"]
    assert signed < 0 and found.tables["splits"]["test_gap"][2] == pytest.approx(signed)
    before = ntk.study("held-out", judged_on="train", **settings).report.charts["gaps"]
    assert set(before.table()["series"]) == {"Equal", "Training rows"}


@pytest.mark.parametrize(("surrogates", "sign"), [("corrected", 1), ("printed", -1)])
def test_the_surrogate_chart_draws_the_formula_that_the_lesson_states(surrogates, sign):
    count, hinge = ntk.study("surrogate", surrogates=surrogates).report.charts["bound"].layers
    assert count.y == pytest.approx(1.0 * (count.x > 0))
    assert hinge.y == pytest.approx((1 + sign * hinge.x).clip(0), abs=1e-6)


@pytest.mark.parametrize("constraint", ["none", "counterfactual"])
def test_a_constraint_without_a_surrogate_is_refused(constraint):
    with pytest.raises(InputError, match="no surrogate"):
        ntk.study("surrogate", constraint=constraint)
