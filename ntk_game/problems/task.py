"""Bind named constraints to a data set, giving the arrays that training and measuring need."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import jax
import numpy as np
from jax import Array

from ntk_game.compiled import compiled
from ntk_game.data.dataset import SPLITS, Dataset, SplitName
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.problems.catalogue import chosen_constraints, mean_inequality
from ntk_game.problems.checks import check_constraints, check_curve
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
)


class Rows(NamedTuple):
    """One split, on the device."""

    inputs: Array
    """((1 + F)·n, d): the rows, then a copy for each flip."""
    labels: Array
    """(n,)"""
    members: Array
    """(S, n): 1 where a row is in a slice."""


@dataclass(frozen=True, eq=False)
class Task:
    """A `Problem` with the names and rows behind its arrays, in the same order."""

    dataset: Dataset
    constraints: tuple[Constraint, ...]
    inequalities: tuple[Inequality, ...]
    rates: tuple[AnyRate, ...]
    slices: tuple[Slice, ...]
    problem: Problem
    _rows: dict[str, Rows] = field(default_factory=dict, repr=False)

    @property
    def flips(self) -> list[FlipRate]:
        return [rate for rate in self.rates if isinstance(rate, FlipRate)]

    def rows(self, name: SplitName) -> Rows:
        if name not in self._rows:
            split = self.dataset.split(name)
            members = np.array([part.select(split) for part in self.slices], np.float32)
            for part, size in zip(self.slices, members.sum(axis=1), strict=True):
                if not size:
                    raise InputError(
                        f"The constraint needs rows with: {part.name}. The {name} rows have none, "
                        "and it takes one to train on and one to test on. Compare other groups, "
                        "or choose a constraint that does without them."
                    )
            copies = [rate.flip(split.rows) for rate in self.flips]
            inputs = np.concatenate([split.x, *copies]) if copies else split.x
            self._rows[name] = Rows(*jax.device_put((inputs, split.z, members)))
        return self._rows[name]

    @cached_property
    def slice_rows(self) -> list[np.ndarray]:
        """The numbers of each slice's training rows."""
        members = np.asarray(self.rows("train").members)
        return [np.flatnonzero(part).astype(np.int32) for part in members]

    def outer(self, rates: np.ndarray) -> np.ndarray:
        """g(r) on the host: (..., K) → (..., J)."""
        linear = rates @ np.asarray(self.problem.matrix, float).T - np.asarray(self.problem.bounds)
        curved = [_on_host(curve, rates)[..., None] for curve in self.problem.curves]
        return np.concatenate([linear, *curved], axis=-1)

    def violation(self, rates: np.ndarray) -> np.ndarray:
        """The largest gⱼ(r); 0 if there is no constraint."""
        return self.outer(rates).max(axis=-1) if self.inequalities else np.zeros(rates.shape[:-1])

    def cost(self, loss: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """What is minimised: the loss, or minus the metric that is the objective."""
        return _on_host(self.problem.objective, rates) if self.problem.objective else loss

    def values(self, rates: np.ndarray, split: SplitName = "train") -> RateValues:
        """Look up (..., K) rates that were measured on ``split``, as a `Metric` reads them."""
        by_rate = {rate: rates[..., k] for k, rate in enumerate(self.rates)}
        return {**self._shares[split], **by_rate}  # type: ignore[dict-item]

    @cached_property
    def _shares(self) -> dict[SplitName, dict[Slice, np.ndarray]]:
        return {
            name: {
                part: np.mean(np.asarray(part.select(self.dataset.split(name))))
                for part in (POSITIVES, *self.slices)
            }
            for name in SPLITS
        }

    @cached_property
    def metrics(self) -> tuple[Metric, ...]:
        """One for each constraint."""
        return tuple(c.metric or self._largest_g(c) for c in self.constraints)

    def _largest_g(self, constraint: Constraint) -> Metric:
        own = [self.inequalities.index(inequality) for inequality in constraint.inequalities]

        def read(values: RateValues) -> np.ndarray:
            rates = np.stack([values[rate] for rate in self.rates], axis=-1)
            return self.outer(rates)[..., own].max(axis=-1)

        return Metric(f"violation of {constraint.name}", read, 0, "ceiling", False, ONE_POINT)


_curve_values: Callable[..., Array] = compiled(jax.vmap(Curve.__call__, in_axes=(None, 0)))
_BLOCK = 256


def _on_host(curve: Curve, rates: np.ndarray) -> np.ndarray:
    # In blocks of one size, so that a growing history does not compile a program for each length.
    count, width = rates[..., 0].size, rates.shape[-1]
    blocks = np.resize(rates.astype(np.float32), (-(-count // _BLOCK), _BLOCK, width))
    values = np.array([_curve_values(curve, block) for block in blocks], np.float64)
    return values.ravel()[:count].reshape(rates.shape[:-1])


def build_task(experiment: Experiment, dataset: Dataset, own: Sequence[Constraint] = ()) -> Task:
    """``own`` are constraints written in Python, added to those that the experiment names."""
    constraints = (*chosen_constraints(experiment, dataset), *own)
    check_constraints(constraints if own else (), dataset)
    stated = [inequality for constraint in constraints for inequality in constraint.inequalities]
    linear = [inequality for inequality in stated if isinstance(inequality, Linear)]
    curved = [inequality for inequality in stated if isinstance(inequality, Convex)]
    goal = [] if experiment.objective == "loss" else [mean_inequality(experiment.objective, 0)]
    used = dict.fromkeys(rate for part in stated + goal for rate in part.rates)
    paid = [rate for rate in used if isinstance(rate, Rate)]
    rates: tuple[AnyRate, ...] = (*paid, *(rate for rate in used if isinstance(rate, FlipRate)))
    slices = tuple(dict.fromkeys([EVERYONE, *(rate.rows for rate in paid)]))

    payoffs = np.zeros((len(paid), 2, len(slices)))
    for k, rate in enumerate(paid):
        payoffs[k, :, slices.index(rate.rows)] = rate.if_positive, rate.if_negative
    matrix = np.array([[part.weights.get(rate, 0) for rate in rates] for part in linear])
    low, high = np.reshape([rate.box for rate in rates], (-1, 2)).T

    def curve(part: Convex) -> Curve:
        positions = tuple(rates.index(rate) for rate in part.rates)
        return Curve(part.g, positions, _array(part.parameters), _array(part.bound))

    problem = Problem(
        loss=experiment.loss,
        loss_weight=_array(not goal),
        payoffs=_array(payoffs),
        surrogate_sign=_array(1 if experiment.surrogates == "corrected" else -1),
        matrix=_array(matrix.reshape(len(linear), len(rates))),
        bounds=_array([part.bound for part in linear]),
        curves=tuple(map(curve, curved)),
        objective=curve(goal[0]) if goal else None,
        low=_array(low),
        high=_array(high),
    )
    for part, compiled_part in zip(curved, problem.curves, strict=True):
        if any(part in constraint.inequalities for constraint in own):
            check_curve(part.name, partial(_on_host, compiled_part), low, high)
    task = Task(dataset, constraints, (*linear, *curved), rates, slices, problem)
    for name in ("train", "test"):
        task.rows(name)  # refuse an empty slice now, not after training
    return task


def _array(value: object) -> Array:
    return jax.device_put(np.asarray(value, np.float32))
