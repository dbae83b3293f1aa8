"""The algebra in which constraints are written: slices, rates and inequalities on them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from ntk_game.data.split import Split

ONE_POINT = 0.01


@dataclass(frozen=True)
class Slice:
    """A distribution 𝒟ₖ: some of the rows. ``one & other`` gives those that are in both.

    Args:
        name: It identifies the slice.
        select: Gives True or False for each row of a split, whose raw columns are in ``rows``.

    Example:
        >>> young = ntk.Slice("under 25", lambda split: split.rows["age"] < 25)
        >>> (young & ntk.POSITIVES).name
        'under 25, positive outcome'
    """

    name: str
    select: Callable[[Split], Any] = field(compare=False)

    def __and__(self, other: "Slice") -> "Slice":
        if other == EVERYONE:
            return self
        return Slice(f"{self.name}, {other.name}", partial(_in_both, self, other))


# Functions with names, unlike lambdas, can be sent to another process.


def _in_both(one: Slice, other: Slice, split: Split) -> np.ndarray:
    return one.select(split) & other.select(split)


def _everyone(split: Split) -> np.ndarray:
    return np.ones(len(split.z), bool)


def _has_outcome(label: int, split: Split) -> np.ndarray:
    return split.z == label


EVERYONE = Slice("everyone", _everyone)
POSITIVES = Slice("positive outcome", partial(_has_outcome, 1))
NEGATIVES = Slice("negative outcome", partial(_has_outcome, -1))


@dataclass(frozen=True)
class Rate:
    """The mean payoff over a slice: ``if_positive`` where y > 0, else ``if_negative``.

    Its surrogate is derived, never typed in. With p and n the two payoffs, it is
    min(p, n) + (p − n)₊·(1 + y)₊ + (n − p)₊·(1 − y)₊, which is convex and never below the payoff.

    Args:
        name: For charts.
        rows: The slice.
        if_positive: What a row pays if it is predicted positive.
        if_negative: What it pays otherwise.
        margin: How far below its highest value ξ must stay, for a g that is infinitely steep there.

    Example:
        >>> recall = ntk.Rate("Recall", ntk.POSITIVES, if_positive=1, if_negative=0)
        >>> (-recall).box
        (-1, 0.0)
    """

    name: str = field(compare=False)
    rows: Slice
    if_positive: float
    if_negative: float
    margin: float = 0.0

    def __neg__(self) -> "Rate":
        return replace(
            self, name=f"−{self.name}", if_positive=-self.if_positive, if_negative=-self.if_negative
        )

    @property
    def span(self) -> float:
        """What one positive decision pays more than a negative one."""
        return self.if_positive - self.if_negative

    @property
    def box(self) -> tuple[float, float]:
        """This rate's side of Ξ."""
        payoffs = (self.if_positive, self.if_negative)
        return min(payoffs), max(payoffs) - self.margin


@dataclass(frozen=True)
class FlipRate:
    """The mean of KL(f(x) ‖ f(flipped x)) over all rows. It is smooth, so its own surrogate."""

    name: str
    flip: Callable[[pd.DataFrame], np.ndarray] = field(compare=False)
    """Raw rows → the encoded rows with a protected column changed."""
    box: tuple[float, float] = field(compare=False)


AnyRate = Rate | FlipRate


@dataclass(frozen=True, eq=False)
class Linear:
    """The inequality Σ weight·rate ≤ ``bound``.

    Args:
        name: What is wrong when it is broken.
        weights: For each rate. None may be negative: negate the rate instead.
        bound: The right side.

    Example:
        >>> alarms = ntk.Rate("False alarms", ntk.NEGATIVES, if_positive=1, if_negative=0)
        >>> ntk.Linear("Too many false alarms", {alarms: 1}, bound=0.1).rates == (alarms,)
        True
    """

    name: str
    weights: Mapping[AnyRate, float]
    bound: float

    @property
    def rates(self) -> tuple[AnyRate, ...]:
        """Those that have a weight."""
        return tuple(self.weights)


@dataclass(frozen=True, eq=False)
class Convex:
    """The inequality ``g(*rates, *parameters)`` ≤ ``bound``.

    Args:
        name: What is wrong when it is broken.
        rates: The first arguments of ``g``.
        g: Written with arithmetic and `jax.numpy`. It is convex, and increases with each rate.
        bound: The right side.
        parameters: The last arguments of ``g``. Changing one, or the bound, compiles nothing.

    Example:
        >>> missed = ntk.Rate("Missed", ntk.POSITIVES, if_positive=0, if_negative=1)
        >>> squared = ntk.Convex("Too many missed", [missed], lambda rate: rate**2, bound=0.01)
        >>> ntk.train("loans", constraints=[ntk.Constraint("Few missed", [squared])]).verdict().met
        True
    """

    name: str
    rates: Sequence[AnyRate]
    g: Callable[..., Any]
    bound: float = 0.0
    parameters: Sequence[float] = ()


Inequality = Linear | Convex


def rates_of(inequalities: Iterable[Inequality]) -> list[AnyRate]:
    """Each rate once, in the order of first use."""
    return list(dict.fromkeys(rate for inequality in inequalities for rate in inequality.rates))


def slices_of(inequalities: Iterable[Inequality]) -> list[Slice]:
    """Each slice on which one of their rates is measured, once."""
    paid = (rate for rate in rates_of(inequalities) if isinstance(rate, Rate))
    return list(dict.fromkeys(rate.rows for rate in paid))


RateValues = Mapping[AnyRate | Slice, np.ndarray]
"""Each rate's value, and each slice's share of the rows on which the rates were measured."""


@dataclass(frozen=True, eq=False)
class Metric:
    """A constraint in the units in which it was asked for, such as a recall gap of at most 0.03.

    Args:
        name: In lower case, for the middle of a sentence.
        read: Gives its value from a mapping of each rate to its own.
        limit: The level that was asked for.
        kind: A ``floor``, or a ``ratio`` between groups, must be reached. A ``ceiling``, or a
            ``gap`` between groups, must not be passed.
        is_share: Whether values are shares of people, as opposed to nats or your own units.
        own_tolerance: The excess that still counts as met, if not the usual one.

    Example:
        >>> alarms = ntk.Rate("False alarms", ntk.NEGATIVES, if_positive=1, if_negative=0)
        >>> ntk.Metric("false alarms", lambda values: values[alarms], 0.1, "ceiling").show(0.25)
        '25.0%'
    """

    name: str
    read: Callable[[RateValues], np.ndarray]
    limit: float
    kind: Literal["gap", "ratio", "floor", "ceiling"]
    is_share: bool = True
    own_tolerance: float | None = None

    @property
    def tolerance(self) -> float:
        """The excess that still counts as met: one point of a share, else a fifth of the limit."""
        if self.own_tolerance is not None:
            return self.own_tolerance
        return ONE_POINT if self.is_share else max(abs(self.limit) / 5, 1e-4)

    @property
    def is_floor(self) -> bool:
        """Whether higher is better."""
        return self.kind in ("floor", "ratio")

    @property
    def compares_groups(self) -> bool:
        """Whether it is met by treating the groups alike, however well or badly."""
        return self.kind in ("gap", "ratio")

    def excess(self, value: Any) -> Any:
        """How far ``value`` is on the wrong side of the limit; not positive when it is met."""
        return self.limit - value if self.is_floor else value - self.limit

    def show(self, value: float) -> str:
        """A value with its unit, such as "80.0%" or, for a gap, "2.1 points"."""
        if not self.is_share:
            return f"{value:.2g}"
        return self.show_difference(value) if self.kind == "gap" else f"{value:.1%}"

    def show_difference(self, value: float) -> str:
        """A difference between two values, such as "2.1 points"."""
        return f"{100 * value:.1f} points" if self.is_share else f"{value:.2g}"


@dataclass(frozen=True, eq=False)
class Constraint:
    """One requirement on a classifier.

    Args:
        name: For charts and verdicts.
        inequalities: All of them must hold.
        metric: How it is reported. Without one, as its largest g.
        formula: In LaTeX.
        sentence: What it asks, in plain words.
        watched: The rates to chart, if not the metric itself.

    Example:
        >>> alarms = ntk.Rate("False alarms", ntk.NEGATIVES, if_positive=1, if_negative=0)
        >>> rule = ntk.Constraint("Few alarms", [ntk.Linear("Too many", {alarms: 1}, 0.1)])
        >>> ntk.train("loans", constraints=[rule]).verdict().met
        True
    """

    name: str
    inequalities: Sequence[Inequality]
    metric: Metric | None = None
    formula: str = ""
    sentence: str = ""
    watched: Sequence[AnyRate] = ()
