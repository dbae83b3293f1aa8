"""Every constraint's algebra, checked on made-up scores against fairlearn and scikit-learn."""

import numpy as np
import pytest
from fairlearn import metrics as fair
from scipy import stats
from sklearn import metrics as sk

from ntk_game.compiled import compiled
from ntk_game.data.dataset import load_dataset
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.problems.levels import chosen_levels
from ntk_game.problems.problem import Problem
from ntk_game.problems.task import build_task

RATE_CONSTRAINTS = [name for name in CATALOGUE if name != "counterfactual"]
THREE_GROUPS = "African-American,Caucasian,Hispanic"


def task_for(constraint, **settings):
    experiment = Experiment(constraint=constraint, groups=THREE_GROUPS, **settings)
    return build_task(experiment, load_dataset(experiment))


def measure(task, scores, split="train"):
    rows = task.rows[split]
    scores = np.reshape(scores, (-1, len(rows.labels))).astype(np.float32)
    measured = compiled(Problem.measure_all)(task.problem, scores, rows.labels, rows.members)
    return np.asarray(measured.rates, float), np.asarray(measured.surrogates, float)


def unfair_scores(split, seed):
    random = np.random.default_rng(seed)
    signal, shift = random.uniform(0, 2), random.normal(0, 0.7, 4)
    return signal * split.z + shift[split.group] + random.normal(size=len(split.z))


def between_groups(difference):
    def reference(task, split, said):
        kept = split.group >= 0
        return difference(split.z[kept] > 0, said[kept], sensitive_features=split.group[kept])

    return reference


def extreme_group(extreme, rate):
    def of_groups(truth, said, sensitive_features):
        frame = fair.MetricFrame(
            metrics=rate, y_true=truth, y_pred=said, sensitive_features=sensitive_features
        )
        return extreme(frame.by_group)

    return between_groups(of_groups)


def recalls(split, said):
    return sk.recall_score(split.z > 0, said, average=None)


def churn(task, split, said):
    return sk.zero_one_loss(task.slices[1].select(split), said)


REFERENCES = {
    "equal-opportunity": between_groups(fair.true_positive_rate_difference),
    "equalized-odds": between_groups(fair.equalized_odds_difference),
    "demographic-parity": between_groups(fair.demographic_parity_difference),
    "predictive-equality": between_groups(fair.false_positive_rate_difference),
    "impact-ratio": between_groups(fair.demographic_parity_ratio),
    "group-recall": extreme_group(min, fair.true_positive_rate),
    "group-false-alarms": extreme_group(max, fair.false_positive_rate),
    "recall": lambda task, split, said: sk.recall_score(split.z > 0, said),
    "precision": lambda task, split, said: sk.precision_score(split.z > 0, said),
    "f1": lambda task, split, said: sk.f1_score(split.z > 0, said),
    "g-mean": lambda task, split, said: stats.gmean(recalls(split, said)),
    "h-mean": lambda task, split, said: stats.hmean(recalls(split, said)),
    "q-mean": lambda task, split, said: 1 - stats.pmean(1 - recalls(split, said), 2),
    "kl": lambda task, split, said: stats.entropy(np.bincount(split.z > 0), np.bincount(said)),
    "churn": churn,
}


@pytest.mark.parametrize("name", RATE_CONSTRAINTS)
@pytest.mark.parametrize("split", ["train", "test"])
def test_metric_agrees_with_an_outside_library(name, split):
    task = task_for(name)
    rows = task.dataset.split(split)
    scores = unfair_scores(rows, 1)
    ours = task.metrics[0].read(task.values(measure(task, scores, split)[0], split))
    assert ours == pytest.approx(REFERENCES[name](task, rows, scores > 0), abs=2e-6)


@pytest.mark.parametrize("name", RATE_CONSTRAINTS)
def test_g_changes_sign_where_the_metric_crosses_its_level(name):
    task = task_for(name)
    for seed in range(3):
        rates, _ = measure(task, unfair_scores(task.dataset.train, seed))
        value = float(task.metrics[0].read(task.values(rates)))
        for level in (0.98 * value, min(1.02 * value, 1)):
            other = task_for(f"{name}:{level}")
            assert np.sign(other.violation(rates)) == np.sign(other.metrics[0].excess(value))


@pytest.mark.parametrize("name", CATALOGUE)
def test_surrogates_are_convex_upper_bounds(name):
    task = task_for(name)
    random, size = np.random.default_rng(0), len(task.rows["train"].inputs)
    # The same score in every row tests the bound pointwise, kinks included.
    flat = [np.full(size, score) for score in (-3, -1, -0.5, 0, 1e-6, 0.5, 1, 3)]
    for scores in [*flat, *random.normal(0, 2, (4, size))]:
        rates, surrogates = measure(task, scores)
        assert (surrogates >= rates - 1e-6).all()
        if not task.flips:
            other = random.normal(0, 2, size)
            chord = (surrogates + measure(task, other)[1]) / 2
            assert (measure(task, (scores + other) / 2)[1] <= chord + 1e-5).all()


def test_printed_surrogates_are_not_upper_bounds():
    task = task_for("equal-opportunity", surrogates="printed")
    rates, surrogates = measure(task, np.full(len(task.dataset.train.z), 2.0))
    assert (surrogates < rates - 0.9).any()


@pytest.mark.parametrize("name", CATALOGUE)
def test_g_is_convex_and_increasing(name):
    task = task_for(name)
    low, high = np.asarray(task.problem.low), np.asarray(task.problem.high)
    one, other = np.random.default_rng(0).uniform(low, high, (2, 500, len(low)))
    chord = (task.outer(one) + task.outer(other)) / 2
    assert (task.outer((one + other) / 2) <= chord + 1e-5).all()
    assert (task.outer(np.maximum(one, other)) >= task.outer(one) - 1e-5).all()


@pytest.mark.parametrize("name", RATE_CONSTRAINTS)
@pytest.mark.parametrize("level", [0, 1])
def test_constant_classifiers_give_finite_figures(name, level):
    task = task_for(f"{name}:{level}")
    for score in (-1, 1):
        rates, _ = measure(task, np.full(len(task.dataset.train.z), score))
        rounded_up = rates * (1 + 1e-15)
        assert np.isfinite(task.metrics[0].read(task.values(rounded_up)))
        assert np.isfinite(task.outer(rounded_up)).all()


@pytest.mark.parametrize("name", CATALOGUE)
def test_each_has_a_formula_and_a_sentence(name):
    (constraint,) = task_for(name).constraints
    assert constraint.formula
    assert constraint.sentence.endswith(".")


def test_combined_constraints_share_rates_and_keep_their_own_levels():
    task = task_for("equal-opportunity,equalized-odds,recall:0.7", slack=0.02)
    assert [metric.limit for metric in task.metrics] == [0.02, 0.02, 0.7]
    assert len(task.rates) == len(task_for("equalized-odds").rates) + 1


@pytest.mark.parametrize("text", ["fairness", "recall:high", "recall:2", "recall,,f1"])
def test_a_misspelt_constraint_is_refused_by_name(text):
    with pytest.raises(InputError, match="constraint"):
        chosen_levels(Experiment(constraint=text))
