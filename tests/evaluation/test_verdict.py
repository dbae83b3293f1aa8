"""A verdict says on which rows, and no more than they show."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ntk_game as ntk
from ntk_game.data.split import SPLITS
from ntk_game.evaluation.mixtures import uniform
from ntk_game.evaluation.verdict.evidence import evidence_on


def test_the_headline_gives_both_splits_in_the_units_asked_for():
    trained = ntk.train(constraint="recall", kappa=0)
    found = trained.results()["classifiers"]["uniform"]
    verdict = trained.verdict()
    assert verdict.headline.startswith(
        f"Not met on the training rows: the recall is {found['train']['tpr']:.1%} (target 80%). "
        f"On the test rows it is {found['test']['tpr']:.1%} (95% interval "
    )
    assert "1 point" in verdict.tolerance and verdict.standing == "bad"


def test_a_recalls_interval_is_jeffreys():
    run = ntk.train(constraint="recall").run
    (case,) = evidence_on(uniform(run))
    positives = np.sum(run.dataset.test.z > 0)
    found = positives * case.value("test")
    expected = stats.beta(found + 0.5, positives - found + 0.5).interval(0.95)
    assert case.test_interval == pytest.approx(expected, abs=0.002)


def test_a_gaps_interval_is_that_of_a_difference_of_two_shares():
    mixture = uniform(ntk.train().run)
    (case,) = evidence_on(mixture)
    test = mixture.performance("test")
    recalls = np.array([test.shares(group)["tpr"] for group in range(2)])
    error = np.sqrt(np.sum(recalls * (1 - recalls) / test.sizes[:2, 1]))
    expected = stats.norm(np.ptp(recalls), error).interval(0.95)
    assert case.test_interval == pytest.approx(expected, abs=0.003)


def test_only_a_constraint_that_holds_on_test_rows_too_is_good():
    tight, loose = ntk.train().verdict(), ntk.train(slack=0.5).verdict()
    assert (tight.met, tight.standing) == (True, "unsure")
    assert (loose.met, loose.standing) == (True, "good")


@pytest.mark.parametrize("constraint", ["none", "equal-opportunity"])
def test_one_answer_for_everyone_is_never_good(constraint):
    random = np.random.default_rng(0)
    noise = {"x": random.normal(size=3000), "y": random.random(3000) < 0.05}
    frame = pd.DataFrame(noise).assign(sex=["F", "M"] * 1500)
    verdict = ntk.train(frame, label="y", constraint=constraint, steps=2000).verdict()
    assert verdict.met and verdict.standing == "bad"
    assert verdict.headline.startswith("The model gives nearly everyone the same answer.")


def test_flagging_nobody_meets_no_precision_floor():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=10_000), "y": np.arange(10_000) % 1000 == 0})
    trained = ntk.train(frame, label="y", constraint="precision:0.5", steps=2000)
    shrunk = trained.results()["classifiers"]["shrunk"]
    assert shrunk["train"]["positive_rate"] == 0
    assert not shrunk["feasible"] and not trained.verdict("shrunk").met


def test_ten_splits_tell_luck_from_a_model_that_learns_its_rows_by_heart():
    lucky = ntk.study("splits", "compas")
    assert lucky.tables["splits"]["seed"].tolist() == list(range(10))
    assert "points to luck" in lucky.report.notes["constraint-1"]

    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(200, 60))).assign(y=random.random(200) < 0.5)
    by_heart = ntk.study("splits", noise, label="y", constraint="recall", radius=100, steps=2000)
    assert "points to bad fit" in by_heart.report.notes["constraint-1"]


def test_an_objective_other_than_the_loss_is_reported():
    trained = ntk.train("screening", constraint="none", objective="g-mean", steps=500, width=16)
    figures = trained.results()["classifiers"]["uniform"]
    train, test = ((each["tpr"] * (1 - each["fpr"])) ** 0.5 for each in map(figures.get, SPLITS))
    said = f"G-mean, which is the objective, is {train:.1%} on the training rows and {test:.1%} on"
    assert said in trained.verdict().headline
