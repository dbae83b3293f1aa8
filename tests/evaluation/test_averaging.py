"""The averaged network: that it is one network, what it reaches, and where it fails."""

import numpy as np
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate, true_positive_rate

from ntk_game.evaluation.mixtures import CLASSIFIERS, averaged, recommended, uniform
from ntk_game.evaluation.verdict.verdict import judge
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner


def run_of(**settings):
    return Runner.of(Experiment(**settings)).run()


def means(seeds, name, **settings):
    """One classifier's training metric and test accuracy, and the uniform mixture's accuracy."""
    rows = []
    for seed in range(seeds):
        run = run_of(seed=seed, **settings)
        mixture = CLASSIFIERS[name](run)
        accuracies = (float(each.performance("test").accuracy) for each in (mixture, uniform(run)))
        rows.append([mixture.value(run.task.metrics[0]), *accuracies])
    return np.mean(rows, axis=0)


@pytest.mark.parametrize(
    ("constraint", "most"), [("equal-opportunity", 0.002), ("equalized-odds", 0.007)]
)
def test_on_compas_it_closes_the_gap_at_the_mixtures_accuracy(constraint, most):
    gap, accuracy, mixtures = means(10, "averaged", constraint=constraint)
    assert gap <= most
    assert accuracy == pytest.approx(mixtures, abs=0.002)


def test_the_documented_referee_closes_the_last_models_gap():
    settings = {"referee": "pi", "schedule": "falling", "batch_size": 64, "eta_lambda": 0.001}
    assert means(3, "last", **settings)[0] <= 0.01


@pytest.mark.parametrize("seed", range(3))
def test_it_is_one_network_in_the_ball_and_fairlearn_agrees_on_its_rates(seed):
    run = run_of(
        data="loans", constraint="equalized-odds", radius=4, steps=2000, width=32, seed=seed
    )
    network = averaged(run)
    (theta,) = map(np.asarray, network.thetas)
    assert np.linalg.norm(theta) <= 4 * 1.0001

    train = run.dataset.train
    said = (
        np.maximum(train.x @ (np.asarray(run.model.initial) + theta), 0)
        @ np.asarray(run.model.output)
        > 0
    )
    rates = MetricFrame(
        metrics={"tpr": true_positive_rate, "fpr": false_positive_rate},
        y_true=train.z > 0,
        y_pred=said,
        sensitive_features=train.group,
    )
    assert network.value(run.task.metrics[0]) == pytest.approx(rates.difference().max(), abs=1e-6)
    assert set(network.chance_of_positive(train.x)) == {0, 1}


def test_at_kappa_0_it_is_the_plain_mean_and_keeps_the_gap():
    run = run_of(data="loans", kappa=0, steps=2000)
    late = [each.state.theta for each in run.checkpoints if each.step >= 500]
    np.testing.assert_allclose(averaged(run).thetas[0], np.mean(late, axis=0), atol=1e-5)
    assert averaged(run).missed() and recommended(run) == "shrunk"


@pytest.mark.parametrize("settings", [{"steps": 1}, {"model": "infinite"}, {"alpha": 0.1}])
def test_any_run_has_one(settings):
    run = run_of(**{"data": "loans", "steps": 100, "width": 8} | settings)
    assert 0 < averaged(run).performance("test").accuracy < 1


def test_it_fails_over_fresh_starts_and_is_then_not_recommended():
    run = run_of(
        data="orchards",
        algorithm="dual-ascent",
        constraint="recall:0.9",
        width=8,
        radius=30,
        steps=3000,
        inner_steps=50,
    )
    assert averaged(run).performance().accuracy < uniform(run).performance().accuracy - 0.1
    assert recommended(run) == "shrunk"
    assert judge(averaged(run)).causes[0].name == "averaging"
