"""Every built-in constraint. A new one is a function and a line in `CATALOGUE`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ntk_game.data.dataset import Dataset
from ntk_game.problems import by_group, outer
from ntk_game.problems.churn import churn
from ntk_game.problems.counterfactual import counterfactual
from ntk_game.problems.rates import (
    EVERYONE,
    NEGATIVES,
    POSITIVES,
    Constraint,
    Convex,
    Linear,
    Metric,
    Rate,
    RateValues,
    Slice,
)
from ntk_game.wording import capitalised

MISSED = Rate("Missed positives α", POSITIVES, 0, 1)
FALSE_ALARMS = Rate("False alarms β", NEGATIVES, 1, 0)
EDGE = 0.01
"""ξ stays this far from 1, where the G-mean and KL have infinite slope."""

MEANS: dict[str, tuple[Callable[[Any, Any], Any], str]] = {
    "g-mean": (outer.minus_g_mean, r"\sqrt{(1-\alpha)(1-\beta)}"),
    "h-mean": (outer.minus_h_mean, r"\frac{2(1-\alpha)(1-\beta)}{2-\alpha-\beta}"),
    "q-mean": (outer.minus_q_mean, r"1-\sqrt{(\alpha^2+\beta^2)/2}"),
}


def _recall(values: RateValues) -> np.ndarray:
    return 1 - values[MISSED]


def _f_value(recall_weight: float, values: RateValues) -> np.ndarray:
    lost = values[POSITIVES] * values[MISSED]
    false = values[NEGATIVES] * values[FALSE_ALARMS]
    found = values[POSITIVES] - lost
    return found / np.maximum(found + recall_weight * lost + (1 - recall_weight) * false, 1e-9)


def recall(dataset: Dataset, target: float) -> Constraint:
    """A floor under everyone's recall."""
    return Constraint(
        "Recall floor",
        [Linear("Recall too low", {MISSED: 1}, 1 - target)],
        Metric("recall", _recall, target, "floor"),
        r"1-\alpha\ge\tau",
        "At least the target share of the people with a positive outcome is found.",
    )


def _f_score(dataset: Dataset, target: float, name: str, recall_weight: float) -> Constraint:
    """TP / (TP + w·FN + (1 − w)·FP) ≥ τ, which is linear once the denominator is cleared."""
    share = dataset.prevalence
    missed = share * (1 - target + target * recall_weight)
    alarms = (1 - share) * target * (1 - recall_weight)
    # A largest weight of 1 lets the same κ and step sizes suit every constraint.
    scale = max(missed, alarms)
    weights: dict[Any, float] = {MISSED: missed / scale, FALSE_ALARMS: alarms / scale}

    title = capitalised(name)
    inequality = Linear(f"{title} too low", weights, share * (1 - target) / scale)
    metric = Metric(name, partial(_f_value, recall_weight), target, "floor")
    return Constraint(f"{title} floor", [inequality], metric)


def precision(dataset: Dataset, target: float) -> Constraint:
    """A floor under the share of positive predictions that are right."""
    return replace(
        _f_score(dataset, target, "precision", 0),
        formula=r"(1-\tau)\pi\alpha+\tau(1-\pi)\beta\le(1-\tau)\pi",
        sentence="At least the target share of the positive predictions is right.",
    )


def f1(dataset: Dataset, target: float) -> Constraint:
    """A floor under the F1 score."""
    return replace(
        _f_score(dataset, target, "F1", 0.5),
        formula=r"(2-\tau)\pi\alpha+\tau(1-\pi)\beta\le2(1-\tau)\pi",
        sentence="The harmonic mean of precision and recall reaches the target.",
    )


def mean_inequality(kind: str, target: float) -> Convex:
    """That one of `MEANS` of the two outcomes' recalls is at least ``target``."""
    rates = [replace(rate, margin=EDGE) for rate in (MISSED, FALSE_ALARMS)]
    g, _ = MEANS[kind]
    return Convex(f"{kind.capitalize()} too low", rates, g, -target)


def _mean(inequality: Convex, values: RateValues) -> np.ndarray:
    return -inequality.g(*(values[rate] for rate in inequality.rates))


def mean_floor(kind: str, dataset: Dataset, target: float) -> Constraint:
    """A floor under one of `MEANS`."""
    inequality = mean_inequality(kind, target)
    name = kind.capitalize()
    _, formula = MEANS[kind]
    return Constraint(
        f"{name} floor",
        [inequality],
        Metric(name, partial(_mean, inequality), target, "floor"),
        formula + r"\ge\tau",
        f"Both outcomes are found, however rare: the {name} of their recalls reaches the target.",
    )


def _divergence(rates: list[Rate], values: RateValues) -> np.ndarray:
    said_negative, said_positive = (values[rate] for rate in rates)
    divergence = outer.prevalence_divergence(said_negative, said_positive, values[POSITIVES])
    return np.maximum(divergence, 0)  # rounding can leave a perfect match a hair below 0


def kl(dataset: Dataset, ceiling: float) -> Constraint:
    """A ceiling on the divergence of the predicted share of positives from the true one."""
    rates = [
        Rate("Predicted negative", EVERYONE, 0, 1, EDGE),
        Rate("Predicted positive", EVERYONE, 1, 0, EDGE),
    ]
    g = outer.prevalence_divergence
    return Constraint(
        "KL quantification",
        [Convex("Predicted share off", rates, g, ceiling, [dataset.prevalence])],
        Metric("KL divergence", partial(_divergence, rates), ceiling, "ceiling", is_share=False),
        r"\pi\ln\frac{\pi}{P(y>0)}+(1-\pi)\ln\frac{1-\pi}{P(y\le0)}\le\gamma",
        "The share of positive predictions matches the true share of positives.",
    )


class Entry(NamedTuple):
    """A constraint that the ``constraint`` setting can name."""

    title: str
    build: Callable[[Dataset, float], Constraint]
    default_level: float | None = None
    """None for a gap between groups, whose level is the slack."""
    is_ceiling: bool = False
    in_groups: tuple[Slice, ...] = ()
    """The rows on which it measures a rate in each group."""


CATALOGUE = {
    "equal-opportunity": Entry(
        "Equal opportunity", by_group.equal_opportunity, in_groups=(POSITIVES,)
    ),
    "equalized-odds": Entry(
        "Equalized odds", by_group.equalized_odds, in_groups=(POSITIVES, NEGATIVES)
    ),
    "demographic-parity": Entry(
        "Demographic parity", by_group.demographic_parity, in_groups=(EVERYONE,)
    ),
    "predictive-equality": Entry(
        "Equal false alarms", by_group.predictive_equality, in_groups=(NEGATIVES,)
    ),
    "impact-ratio": Entry(
        "Impact ratio (four-fifths rule)", by_group.impact_ratio, 0.8, in_groups=(EVERYONE,)
    ),
    "group-recall": Entry(
        "Recall floor for each group", by_group.group_recall, 0.8, in_groups=(POSITIVES,)
    ),
    "group-false-alarms": Entry(
        "False-alarm ceiling for each group",
        by_group.group_false_alarms,
        0.2,
        is_ceiling=True,
        in_groups=(NEGATIVES,),
    ),
    "recall": Entry("Recall floor", recall, 0.8),
    "precision": Entry("Precision floor", precision, 0.75),
    "f1": Entry("F1 floor", f1, 0.65),
    "g-mean": Entry("G-mean floor", partial(mean_floor, "g-mean"), 0.8),
    "h-mean": Entry("H-mean floor", partial(mean_floor, "h-mean"), 0.8),
    "q-mean": Entry("Q-mean floor", partial(mean_floor, "q-mean"), 0.8),
    "kl": Entry("KL quantification", kl, 0.002, is_ceiling=True),
    "churn": Entry("Churn", churn, 0.05, is_ceiling=True),
    "counterfactual": Entry("Counterfactual fairness", counterfactual, 0.001, is_ceiling=True),
}
