"""With the default step sizes, each constraint is met without giving up accuracy."""

import numpy as np
import pandas as pd
import pytest

from ntk_game.data.table import Story, Table
from ntk_game.evaluation.history import history
from ntk_game.evaluation.mixtures import last, uniform
from ntk_game.experiment import OWN_DATA, Experiment
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.runner.runner import Runner


def train(table=None, **settings):
    return Runner.of(Experiment(**settings), table).run()


def outcome(mixture):
    """The worst excess over a limit, and the accuracy."""
    task, figures = mixture.run.task, mixture.performance()
    excesses = [metric.excess(metric.read(task.values(figures.rates))) for metric in task.metrics]
    return max(excesses), figures.accuracy


RARE_OUTCOME_LEVELS = {"g-mean": 0.75, "h-mean": 0.75, "q-mean": 0.75, "f1": 0.5, "kl": 0.002}
"""On COMPAS the loss alone nearly optimises these, so they are tried on the rare illness."""


@pytest.mark.parametrize("name", CATALOGUE)
@pytest.mark.slow
def test_training_moves_the_metric_and_keeps_accuracy(name):
    level = RARE_OUTCOME_LEVELS.get(name)
    settings = {"data": "screening", "target": level} if level else {}
    before, free_accuracy = outcome(last(train(constraint=name, kappa=0, **settings)))
    run = train(constraint=name, **settings)
    after, accuracy = outcome(uniform(run))
    assert after <= run.task.metrics[0].tolerance < before
    assert accuracy > free_accuracy - 0.06


@pytest.mark.parametrize(
    ("settings", "within", "least_accuracy"),
    [
        ({"constraint": "demographic-parity"}, 0.015, 0.655),
        ({"constraint": "equalized-odds"}, 0.015, 0.655),
        ({"constraint": "recall:0.8"}, 0.01, 0.63),
        ({"constraint": "equal-opportunity,recall:0.7"}, 0.01, 0.64),
        ({"groups": "African-American,Caucasian,Hispanic,Other"}, 0.015, 0.655),
        ({"data": "loans"}, 0.01, 0.79),
        ({"data": "screening"}, 0.01, 0.905),
        ({"data": "orchards"}, 0.01, 0.83),
    ],
)
def test_default_steps_meet_the_constraint(settings, within, least_accuracy):
    excess, accuracy = outcome(uniform(train(**settings)))
    assert excess <= within
    assert accuracy >= least_accuracy


@pytest.mark.parametrize(
    ("constraint", "kappa", "least_accuracy"),
    [("equal-opportunity", 1, 0.84), ("g-mean:0.8", 3, 0.825), ("h-mean:0.8", 3, 0.825)],
)
@pytest.mark.slow
def test_adult(constraint, kappa, least_accuracy):
    excess, accuracy = outcome(uniform(train(data="adult", constraint=constraint, kappa=kappa)))
    assert excess <= 0.01
    assert accuracy >= least_accuracy


def test_slack_is_used_up_but_not_exceeded():
    assert outcome(uniform(train(data="loans", slack=0.1)))[0] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("objective", ["g-mean", "h-mean", "q-mean"])
def test_a_mean_as_the_objective_beats_the_loss_on_rare_outcomes(objective):
    run = train(data="screening", constraint="none", objective=objective, kappa=2)
    shares = uniform(run).performance().shares()
    plain = last(train(data="screening", kappa=0)).performance().shares()
    assert plain["tpr"] < 0.4
    assert min(shares["tpr"], 1 - shares["fpr"]) > 0.75


def test_eight_groups_stay_calm():
    random = np.random.default_rng(0)
    group, skill = random.integers(8, size=6000), random.normal(size=6000)
    frame = pd.DataFrame(
        {
            "score": skill + 0.3 * random.normal(size=6000),
            "group": [f"g{index}" for index in group],
            "hired": np.where(skill + 0.3 * (group - 4) + random.normal(size=6000) > 0, "y", "n"),
        }
    )
    table = Table(frame, Story("Eight"), {"label": "hired", "positive": "y", "group": "group"})
    settings = {"data": OWN_DATA, "groups": [f"g{index}" for index in range(8)], "width": 64}
    assert outcome(last(train(table, kappa=0, **settings)))[0] > 0.4
    run = train(table, **settings)
    excess, accuracy = outcome(uniform(run))
    assert excess < 0.02
    assert accuracy > 0.67
    assert np.median(run.task.violation(history(run).rates)) < 0.15
