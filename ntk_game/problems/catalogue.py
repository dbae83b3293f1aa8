"""Every built-in constraint. A new one is a function here and a line in `CATALOGUE`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from ntk_game.data.dataset import Dataset, Split
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.problems import outer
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

MISSED = Rate("Missed positives α", POSITIVES, 0, 1)
FALSE_ALARMS = Rate("False alarms β", NEGATIVES, 1, 0)
EDGE = 0.01
"""ξ stays this far from 1, where the G-mean and KL have infinite slope."""
EARLIER_MODEL_SHARE = 0.1

MEANS: dict[str, tuple[Callable[[Any, Any], Any], str]] = {
    "g-mean": (outer.minus_g_mean, r"\sqrt{(1-\alpha)(1-\beta)}"),
    "h-mean": (outer.minus_h_mean, r"\frac{2(1-\alpha)(1-\beta)}{2-\alpha-\beta}"),
    "q-mean": (outer.minus_q_mean, r"1-\sqrt{(\alpha^2+\beta^2)/2}"),
}


def _group(dataset: Dataset, index: int) -> Slice:
    return Slice(f"group {dataset.groups[index]}", lambda split: split.group == index)


def _parity(
    dataset: Dataset, slack: float, name: str, gap: str, compared: dict[str, Slice]
) -> Constraint:
    """Within each compared slice, no group is predicted positive more than another plus slack."""
    if len(dataset.groups) < 2:
        raise InputError(
            f"{name} compares groups, and there are fewer than two. Set group to a column that has "
            "two or more, or choose a constraint that needs none, such as recall or g-mean."
        )
    families = [
        [
            Rate(f"{word}, {group}", _group(dataset, index) & rows, 1, 0)
            for index, group in enumerate(dataset.groups)
        ]
        for word, rows in compared.items()
    ]
    inequalities = [
        Linear(f"{high.name} above {low.name.split(', ', 1)[1]}", {high: 1, -low: 1}, slack)
        for family in families
        for high, low in permutations(family, 2)
    ]

    def widest_gap(values: RateValues) -> np.ndarray:
        return np.max([np.ptp([values[r] for r in family], axis=0) for family in families], axis=0)

    watched = [rate for family in families for rate in family]
    return Constraint(name, inequalities, Metric(gap, widest_gap, slack, "gap"), watched=watched)


def equal_opportunity(dataset: Dataset, slack: float) -> Constraint:
    return replace(
        _parity(dataset, slack, "Equal opportunity", "recall gap", {"Recall": POSITIVES}),
        formula=r"|\mathrm{TPR}_A-\mathrm{TPR}_B|\le\gamma",
        sentence="People with a positive outcome are found equally often in every group.",
    )


def equalized_odds(dataset: Dataset, slack: float) -> Constraint:
    compared = {"Recall": POSITIVES, "False alarms": NEGATIVES}
    return replace(
        _parity(dataset, slack, "Equalized odds", "recall or false-alarm gap", compared),
        formula=r"|\mathrm{TPR}_A-\mathrm{TPR}_B|\le\gamma,\quad"
        r"|\mathrm{FPR}_A-\mathrm{FPR}_B|\le\gamma",
        sentence="Every group has the same recall and the same rate of false alarms.",
    )


def demographic_parity(dataset: Dataset, slack: float) -> Constraint:
    compared = {"Predicted positive": EVERYONE}
    return replace(
        _parity(dataset, slack, "Demographic parity", "selection gap", compared),
        formula=r"|P_A(y>0)-P_B(y>0)|\le\gamma",
        sentence="Every group is predicted positive equally often, whatever its outcomes.",
    )


def _prevalence(dataset: Dataset) -> float:
    return float(np.mean(dataset.train.z > 0))


def recall(dataset: Dataset, target: float) -> Constraint:
    return Constraint(
        "Recall floor",
        [Linear("Recall too low", {MISSED: 1}, 1 - target)],
        Metric("recall", lambda values: 1 - values[MISSED], target, "floor"),
        r"1-\alpha\ge\tau",
        "At least the target share of the people with a positive outcome is found.",
    )


def _f_score(dataset: Dataset, target: float, name: str, recall_weight: float) -> Constraint:
    """TP / (TP + w·FN + (1 − w)·FP) ≥ τ, which is linear once the denominator is cleared."""
    share = _prevalence(dataset)
    missed = share * (1 - target + target * recall_weight)
    alarms = (1 - share) * target * (1 - recall_weight)
    # A largest weight of 1 lets the same κ and step sizes suit every constraint.
    scale = max(missed, alarms)
    weights: dict[Any, float] = {MISSED: missed / scale, FALSE_ALARMS: alarms / scale}

    def score(values: RateValues) -> np.ndarray:
        lost, false = (values[rate.rows] * values[rate] for rate in (MISSED, FALSE_ALARMS))
        found = values[POSITIVES] - lost
        return found / np.maximum(found + recall_weight * lost + (1 - recall_weight) * false, 1e-9)

    title = name[0].upper() + name[1:]
    inequality = Linear(f"{title} too low", weights, share * (1 - target) / scale)
    return Constraint(f"{title} floor", [inequality], Metric(name, score, target, "floor"))


def precision(dataset: Dataset, target: float) -> Constraint:
    return replace(
        _f_score(dataset, target, "precision", 0),
        formula=r"(1-\tau)\pi\alpha+\tau(1-\pi)\beta\le(1-\tau)\pi",
        sentence="At least the target share of the positive predictions is right.",
    )


def f1(dataset: Dataset, target: float) -> Constraint:
    return replace(
        _f_score(dataset, target, "F1", 0.5),
        formula=r"(2-\tau)\pi\alpha+\tau(1-\pi)\beta\le2(1-\tau)\pi",
        sentence="The harmonic mean of precision and recall reaches the target.",
    )


def mean_inequality(kind: str, target: float) -> Convex:
    rates = [replace(rate, margin=EDGE) for rate in (MISSED, FALSE_ALARMS)]
    return Convex(f"{kind.capitalize()} too low", rates, MEANS[kind][0], -target)


def mean_floor(kind: str, dataset: Dataset, target: float) -> Constraint:
    inequality, name = mean_inequality(kind, target), kind.capitalize()
    return Constraint(
        f"{name} floor",
        [inequality],
        Metric(name, lambda v: -inequality.g(*(v[r] for r in inequality.rates)), target, "floor"),
        MEANS[kind][1] + r"\ge\tau",
        f"Both outcomes are found, however rare: the {name} of their recalls reaches the target.",
    )


def kl(dataset: Dataset, ceiling: float) -> Constraint:
    share = _prevalence(dataset)
    rates = [
        Rate("Predicted negative", EVERYONE, 0, 1, EDGE),
        Rate("Predicted positive", EVERYONE, 1, 0, EDGE),
    ]
    g = outer.prevalence_divergence

    def divergence(values: RateValues) -> np.ndarray:
        # Rounding can leave a perfect match a hair below 0.
        return np.maximum(g(values[rates[0]], values[rates[1]], values[POSITIVES]), 0)

    return Constraint(
        "KL quantification",
        [Convex("Predicted share off", rates, g, ceiling, [share])],
        Metric("KL divergence", divergence, ceiling, "ceiling", is_share=False),
        r"\pi\ln\frac{\pi}{P(y>0)}+(1-\pi)\ln\frac{1-\pi}{P(y\le0)}\le\gamma",
        "The share of positive predictions matches the true share of positives.",
    )


def churn_against(dataset: Dataset, earlier: Callable[[Split], Any], ceiling: float) -> Constraint:
    """``earlier`` says, for each row of a split, whether the earlier model predicts positive."""
    was_positive = Slice("earlier model says positive", earlier)
    was_negative = Slice("earlier model says negative", lambda split: ~np.asarray(earlier(split)))
    share = float(np.mean(earlier(dataset.train)))
    sides: dict[Any, float] = {
        Rate("Turned negative", was_positive, 0, 1): share,
        Rate("Turned positive", was_negative, 1, 0): 1 - share,
    }
    weights = {rate: weight for rate, weight in sides.items() if weight > 0}

    def changed(values: RateValues) -> np.ndarray:
        return np.sum([values[rate.rows] * values[rate] for rate in weights], axis=0)

    return Constraint(
        "Churn",
        [Linear("Too many changed decisions", weights, ceiling)],
        Metric("churn", changed, ceiling, "ceiling"),
        r"P(\hat z\ne\hat z_{\mathrm{earlier}})\le\gamma",
        "Few decisions differ from those of an earlier model.",
    )


def churn(dataset: Dataset, ceiling: float) -> Constraint:
    """The earlier model is a ridge regression that saw only a tenth of the training rows."""
    seen = max(10, int(EARLIER_MODEL_SHARE * len(dataset.train.z)))
    x, z = dataset.train.x[:seen].astype(float), dataset.train.z[:seen]
    weights = np.linalg.solve(x.T @ x + np.eye(dataset.features), x.T @ z)
    return churn_against(dataset, lambda split: split.x @ weights > 0, ceiling)


class Entry(NamedTuple):
    title: str
    build: Callable[[Dataset, float], Constraint]
    default_level: float | None = None
    """None for a gap between groups, whose level is the slack."""
    is_ceiling: bool = False


CATALOGUE = {
    "equal-opportunity": Entry("Equal opportunity", equal_opportunity),
    "equalized-odds": Entry("Equalized odds", equalized_odds),
    "demographic-parity": Entry("Demographic parity", demographic_parity),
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


def _own_level(name: str, text: str) -> float:
    try:
        return Experiment().replace(slack=text).slack
    except InputError:
        raise InputError(
            f"constraint: the level of {name} cannot be {text[:60]!r}. Give a number from 0 to 1."
        ) from None


def named_constraints(experiment: Experiment) -> list[tuple[str, float | None]]:
    """Each constraint in the setting, with the level that follows its colon, if one does."""
    named = []
    for item in experiment.constraint.lower().split(","):
        name, _, own_level = item.strip().partition(":")
        if name == "none":
            continue
        if name not in CATALOGUE:
            raise InputError(
                f"constraint cannot be {name[:60]!r}. Choose from {', '.join(CATALOGUE)} or none."
            )
        named.append((name, _own_level(name, own_level) if own_level else None))
    return named


def level_setting(name: str, experiment: Experiment) -> str:
    """Whether ``slack`` or ``target`` gives a constraint its level. A ceiling takes either."""
    entry = CATALOGUE[name]
    if entry.default_level is None:
        return "slack"
    by_slack = entry.is_ceiling and experiment.target is None and experiment.slack
    return "slack" if by_slack else "target"


def chosen_levels(experiment: Experiment) -> dict[str, float]:
    """Each constraint that the experiment names, with its slack or target."""
    levels = {}
    for name, own_level in named_constraints(experiment):
        shared = getattr(experiment, level_setting(name, experiment))
        candidates = own_level, shared, CATALOGUE[name].default_level
        levels[name] = next(level for level in candidates if level is not None)
    return levels


def chosen_constraints(experiment: Experiment, dataset: Dataset) -> list[Constraint]:
    levels = chosen_levels(experiment)
    return [CATALOGUE[name].build(dataset, level) for name, level in levels.items()]
