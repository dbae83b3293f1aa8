"""Each diagnosis, on a run built to have that cause. Where it can be, the cure is tried too."""

import numpy as np
import pytest

from ntk_game.evaluation.mixtures import CLASSIFIERS, uniform
from ntk_game.evaluation.verdict import trials
from ntk_game.evaluation.verdict.evidence import Evidence
from ntk_game.evaluation.verdict.verdict import diagnose
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.training.run import start

pytestmark = pytest.mark.slow


def train(**settings):
    return Runner.of(Experiment(**settings)).run()


def names(verdict):
    return [cause.name for cause in verdict.causes]


@pytest.mark.parametrize(
    ("settings", "name", "cure"),
    [
        ({"kappa": 0}, "cap", {"kappa": 1}),
        ({"kappa": 0.01}, "cap", {"kappa": 1}),
        ({"kappa": 0.01, "radius": 2}, "cap", {"kappa": 1}),
        ({"constraint": "recall", "kappa": 0.05}, "cap", {"kappa": 1}),
        ({"changes": "3000:kappa:0.01"}, "cap", {"kappa": 1, "changes": ()}),
        ({"data": "orchards", "constraint": "g-mean", "radius": 1}, "ball", {"radius": 10}),
        ({"kappa": 0, "changes": "2500:kappa:1"}, "late-change", {"kappa": 1, "changes": ()}),
        ({"steps": 300}, "steps", {"steps": 10_000}),
        ({"eta_lambda": 2}, "oscillation", {"eta_lambda": None}),
        ({"constraint": "g-mean"}, "out-of-reach", {"target": 0.67}),
        ({"constraint": "g-mean", "kappa": 100}, "out-of-reach", {"target": 0.67}),
        ({"eta_lambda": 0}, "frozen", {"eta_lambda": None}),
        ({"surrogates": "printed"}, "surrogates", {"surrogates": "corrected"}),
    ],
)
def test_the_cause_is_named_and_its_control_cures_it(settings, name, cure):
    verdict = diagnose(train(**settings))
    assert not verdict.met
    assert (verdict.causes[0].name, verdict.causes[0].control) == (name, next(iter(cure)))
    assert diagnose(train(**settings | cure)).met
    if name != "out-of-reach":
        tried = uniform(train(**settings | verdict.causes[0].remedy))
        (metric,) = tried.run.task.metrics
        assert verdict.causes[0].text.endswith(f" is {metric.show(tried.value(metric))}.")


@pytest.mark.parametrize(
    ("settings", "control"),
    [
        ({"data": "loans", "width": 1}, "width"),
        ({"data": "loans", "objective": "g-mean", "kappa": 0}, "kappa"),
    ],
)
def test_advice_that_does_not_help_is_not_given(settings, control):
    controls = {cause.control for cause in diagnose(train(**settings)).causes}
    assert control in controls and not controls & {"radius", "slack", "target", "constraint"}


def test_no_cause_is_given_if_none_could_be_tried(monkeypatch):
    monkeypatch.setattr(trials, "estimated_seconds", lambda run: 1000)
    (cause,) = diagnose(train(kappa=0)).causes
    assert (cause.name, cause.control) == ("unknown", None)


def test_the_last_model_of_an_oscillating_run_is_caught_in_mid_swing():
    run = train(step_sizes="oscillating")
    assert diagnose(run).met
    assert names(diagnose(run, "last")) == ["oscillation"]


def test_a_gap_on_the_test_rows_alone_is_put_down_to_sampling():
    verdict = diagnose(train())
    assert verdict.met
    assert names(verdict) == ["sampling-noise"]


def test_the_noise_of_a_recall_is_binomial():
    run = train(constraint="recall")
    case = Evidence(uniform(run), run.task.constraints[0], run.task.metrics[0])
    counts = np.array([np.sum(run.dataset.split(name).z > 0) for name in ("train", "test")])
    assert case.noise == pytest.approx(2.576 * np.sqrt(0.16 * (1 / counts).sum()), rel=0.1)


def test_a_tiny_group_is_called_out_with_its_size():
    (cause,) = [
        c for c in diagnose(train(groups="Caucasian,Asian")).causes if c.control == "groups"
    ]
    assert "only 6 training rows" in cause.text
    assert "Asian" in cause.text


def test_a_constant_classifier_is_called_out_even_when_the_constraint_is_met():
    verdict = diagnose(train(data="screening", constraint="demographic-parity", steps=30_000))
    assert verdict.met
    assert names(verdict)[0] == "constant"
    assert "same answer" in verdict.headline


def test_a_cap_that_starves_a_metric_objective_is_called_out():
    settings = {"data": "screening", "constraint": "none", "objective": "g-mean"}
    assert "cap" in names(diagnose(train(kappa=0.001, **settings)))
    assert not diagnose(train(kappa=2, **settings)).causes


def test_dual_ascent_is_never_blamed_on_a_cap():
    settings = {"data": "loans", "algorithm": "dual-ascent", "steps": 300, "width": 16}
    assert names(diagnose(train(kappa=0.001, **settings)))[0] == "steps"


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("constraint", ["none", "equal-opportunity", "kl,recall"])
def test_a_run_that_has_barely_begun_gets_a_verdict(classifier, constraint):
    experiment = Experiment(data="loans", constraint=constraint, steps=1)
    for run in (start(experiment), Runner.of(experiment).run()):
        verdict = diagnose(run, classifier)
        assert verdict.met or verdict.causes
        assert "nan" not in verdict.headline
