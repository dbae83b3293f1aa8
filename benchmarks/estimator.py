"""`ConstrainedClassifier` with its defaults, beside what a fairlearn user would otherwise fit."""

import tempfile
import time
from typing import Any

import jax
import numpy as np
from fairlearn.reductions import ExponentiatedGradient, TruePositiveRateParity
from sklearn.linear_model import LogisticRegression

from ntk_game import ConstrainedClassifier
from ntk_game.evaluation.history import performance_of
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.studies.selection.methods.thresholds import Thresholds, standardised

SEEDS = 3


def accuracies(runner: Runner) -> dict[str, float]:
    """Means over splits, in percent. The rivals' are exact expectations over their coins."""
    rows = []
    for seed in range(SEEDS):
        own = runner.using(seed=seed)
        train, test, inputs = own.dataset.train, own.dataset.test, own.dataset.encoder.inputs
        groups = np.where(train.group >= 0, train.group, np.nan)
        model = ConstrainedClassifier(random_state=seed)
        model.fit(train.rows[inputs], train.z, sensitive_features=groups)
        row = [model.metrics_["recall gap"], model.score(test.rows[inputs], test.z)]
        for learner in ("logistic", "boosting"):
            chance = Thresholds.fit(learner, own).chance_of_positive(test)
            row.append(performance_of(own.begin().task, "test", chance).accuracy)
        rows.append(row)
    gaps, *others = 100 * np.array(rows).T
    names = "test accuracy, %", "logistic + thresholds", "boosting + thresholds"
    means = {name: values.mean() for name, values in zip(names, others, strict=True)}
    return {"widest training gap": gaps.max(), **means}


def seconds(runner: Runner) -> dict[str, float]:
    """Both get the same standardised, one-hot training rows."""
    train = runner.dataset.train
    reduction = ExponentiatedGradient(LogisticRegression(max_iter=1000), TruePositiveRateParity())
    models = {
        "first fit, s": ConstrainedClassifier(random_state=0),
        "next fit, s": ConstrainedClassifier(random_state=1),
        "ExponentiatedGradient, s": reduction,
    }
    found = {}
    for name, model in models.items():
        began = time.perf_counter()
        model.fit(standardised(train), train.z > 0, sensitive_features=train.group)
        found[name] = time.perf_counter() - began
    return found


def measure() -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as empty_cache:
        jax.config.update("jax_compilation_cache_dir", empty_cache)
        runners = {name: Runner.of(Experiment(data=name)) for name in ("adult", "compas")}
        return [
            {"table": name, **seconds(runner), **accuracies(runner)}
            for name, runner in runners.items()
        ]
