"""Bind named constraints to a data set, giving the arrays that training and measuring need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import jax
import numpy as np
from jax import Array

from ntk_game.compiled import as_leaf
from ntk_game.data.dataset import Dataset
from ntk_game.data.split import Split, SplitName
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.sparse_rows import SparseRows, sparse_if_quicker
from ntk_game.problems.catalogue import mean_inequality
from ntk_game.problems.checks import check_constraints, check_curve
from ntk_game.problems.levels import chosen_constraints
from ntk_game.problems.on_host import curve_values, outer_values
from ntk_game.problems.problem import Curve, Problem
from ntk_game.problems.rates import (
    EVERYONE,
    ONE_POINT,
    POSITIVES,
    AnyRate,
    Constraint,
    Convex,
    FlipRate,
    Inequality,
    Linear,
    Metric,
    Rate,
    RateValues,
    Slice,
    rates_of,
    slices_of,
)


class Rows(NamedTuple):
    """One split, on the device."""

    inputs: Array
    """((1 + F)·n, d): the rows, then a copy for each flip."""
    labels: Array
    """(n,)"""
    members: Array
    """(S, n): a row's weight where it is in a slice, and otherwise 0."""
    cells: Array
    """(2(G + 1), n): the same for each group and outcome. The last group is everyone else."""


class Sizes(NamedTuple):
    """How the rows of one split divide, by weight."""

    cells: np.ndarray
    """(G + 1, 2) rows by group and outcome (negative, positive)."""
    shares: dict[Slice, np.ndarray]
    """Each slice's share of the rows."""


@dataclass(frozen=True, eq=False)
class Task:
    """A `Problem` with the names and rows behind its arrays, in the same order."""

    dataset: Dataset
    constraints: tuple[Constraint, ...]
    inequalities: tuple[Inequality, ...]
    rates: tuple[AnyRate, ...]
    slices: tuple[Slice, ...]
    problem: Problem
    rows: Mapping[SplitName, Rows]
    sizes: Mapping[SplitName, Sizes]
    quick_inputs: Mapping[SplitName, Array | SparseRows]
    """The inputs of ``rows``, for a model that `takes_sparse_rows`."""

    @property
    def flips(self) -> list[FlipRate]:
        """The rates that compare each row with a flipped copy of it."""
        return [rate for rate in self.rates if isinstance(rate, FlipRate)]

    @cached_property
    def metrics(self) -> tuple[Metric, ...]:
        """One for each constraint."""
        return tuple(each.metric or self._largest_g(each) for each in self.constraints)

    def outer(self, rates: np.ndarray) -> np.ndarray:
        """g(r): (..., K) → (..., J)."""
        return outer_values(self.problem, rates)

    def violation(self, rates: np.ndarray) -> np.ndarray:
        """The largest gⱼ(r); 0 if there is no constraint."""
        if not self.inequalities:
            return np.zeros(rates.shape[:-1])
        return self.outer(rates).max(axis=-1)

    def cost(self, loss: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """What is minimised: the loss, or minus the metric that is the objective."""
        objective = self.problem.objective
        return curve_values(objective, rates) if objective else loss

    def values(self, rates: np.ndarray, split: SplitName = "train") -> RateValues:
        """Look up (..., K) rates that were measured on ``split``, as a `Metric` reads them."""
        values: dict[Any, np.ndarray] = dict(self.sizes[split].shares)
        for k, rate in enumerate(self.rates):
            if isinstance(rate, Rate):
                values[-rate] = -rates[..., k]
        return values | {rate: rates[..., k] for k, rate in enumerate(self.rates)}

    def _largest_g(self, constraint: Constraint) -> Metric:
        own = [self.inequalities.index(inequality) for inequality in constraint.inequalities]
        return Metric(
            name=f"violation of {constraint.name}",
            read=partial(_largest_of, own, self.problem, self.rates),
            limit=0,
            kind="ceiling",
            is_share=False,
            own_tolerance=ONE_POINT,
        )


def _largest_of(
    inequalities: list[int], problem: Problem, rates: Sequence[AnyRate], values: RateValues
) -> np.ndarray:
    measured = np.stack([values[rate] for rate in rates], axis=-1)
    return outer_values(problem, measured)[..., inequalities].max(axis=-1)


def build_task(experiment: Experiment, dataset: Dataset, own: Sequence[Constraint] = ()) -> Task:
    """``own`` are constraints written in Python, added to those that the experiment names."""
    constraints = (*chosen_constraints(experiment, dataset), *own)
    if own:
        check_constraints(constraints, dataset)

    stated = [inequality for constraint in constraints for inequality in constraint.inequalities]
    linear = [inequality for inequality in stated if isinstance(inequality, Linear)]
    curved = [inequality for inequality in stated if isinstance(inequality, Convex)]
    goals = [] if experiment.objective == "loss" else [mean_inequality(experiment.objective, 0)]

    used = rates_of(stated + goals)
    paid = [rate for rate in used if isinstance(rate, Rate)]
    flips = [rate for rate in used if isinstance(rate, FlipRate)]
    rates: tuple[AnyRate, ...] = (*paid, *flips)
    slices = tuple(dict.fromkeys([EVERYONE, *slices_of(stated + goals)]))

    matrix = [[part.weights.get(rate, 0) for rate in rates] for part in linear]
    low, high = np.reshape([rate.box for rate in rates], (-1, 2)).T
    problem = Problem(
        loss=experiment.loss,
        loss_weight=as_leaf(not goals),
        payoffs=as_leaf(_payoffs(paid, slices)),
        surrogate_sign=as_leaf(1 if experiment.surrogates == "corrected" else -1),
        matrix=as_leaf(np.reshape(matrix, (len(linear), len(rates)))),
        bounds=as_leaf([part.bound for part in linear]),
        curves=tuple(_curve(part, rates) for part in curved),
        objective=_curve(goals[0], rates) if goals else None,
        low=as_leaf(low),
        high=as_leaf(high),
    )
    for part, curve in zip(curved, problem.curves, strict=True):
        if any(part in constraint.inequalities for constraint in own):
            check_curve(part.name, partial(curve_values, curve), low, high)

    rows = {name: _rows(dataset, name, slices, flips) for name in dataset.splits}
    sizes = {name: _sizes(split, rows[name], slices) for name, split in dataset.splits.items()}
    return Task(
        dataset=dataset,
        constraints=constraints,
        inequalities=(*linear, *curved),
        rates=rates,
        slices=slices,
        problem=problem,
        rows=rows,
        sizes=sizes,
        quick_inputs={name: sparse_if_quicker(own.inputs) for name, own in rows.items()},
    )


def _payoffs(rates: Sequence[Rate], slices: tuple[Slice, ...]) -> np.ndarray:
    payoffs = np.zeros((len(rates), 2, len(slices)))
    for k, rate in enumerate(rates):
        payoffs[k, :, slices.index(rate.rows)] = rate.if_positive, rate.if_negative
    return payoffs


def _curve(inequality: Convex, rates: tuple[AnyRate, ...]) -> Curve:
    positions = tuple(rates.index(rate) for rate in inequality.rates)
    return Curve(inequality.g, positions, as_leaf(inequality.parameters), as_leaf(inequality.bound))


def _rows(
    dataset: Dataset, name: SplitName, slices: Sequence[Slice], flips: Sequence[FlipRate]
) -> Rows:
    split = dataset.split(name)
    weight = split.weight.astype(np.float32)
    members = np.array([part.select(split) for part in slices], np.float32) * weight
    for part, size in zip(slices, members.sum(axis=1), strict=True):
        if not size:
            raise InputError(
                f"The constraint needs rows with: {part.name}. The {name} rows have none, "
                "and it takes one in each split. Compare other groups, "
                "or choose a constraint that does without them."
            )
    copies = [rate.flip(split.rows) for rate in flips]
    inputs = np.concatenate([split.x, *copies]) if copies else split.x

    groups = len(dataset.groups) + 1
    cell_of_row = 2 * (split.group % groups) + (split.z > 0)
    cells = (cell_of_row == np.arange(2 * groups)[:, None]) * weight
    return jax.device_put(Rows(inputs, split.z, members, cells))  # type: ignore[arg-type]


def _sizes(split: Split, rows: Rows, slices: Sequence[Slice]) -> Sizes:
    cells = np.asarray(rows.cells).sum(axis=1, dtype=float).reshape(-1, 2)
    shares = {part: np.array(split.mean(part.select(split))) for part in (POSITIVES, *slices)}
    return Sizes(cells, shares)
