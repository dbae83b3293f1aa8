"""Measure a run's checkpoints on whole splits. Each is measured once, when first asked for."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import ONE_CORE, TALL_PRODUCTS, program
from ntk_game.data.split import SplitName
from ntk_game.models.model import Model, Theta
from ntk_game.problems.problem import Multipliers, Problem
from ntk_game.problems.rates import Rate
from ntk_game.problems.task import Rows, Task
from ntk_game.runner.cache import cache
from ntk_game.runner.pool import share_out
from ntk_game.runner.runner import Runner
from ntk_game.training.run import Run

LARGE_SCORING = 1e7
FEW_CHECKPOINTS = 6
"""More than this many, of more operations than that, are measured on several cores."""


@dataclass(frozen=True, eq=False)
class Performance:
    """Exact figures on one split. The arrays may lead with an axis over classifiers.

    Every field is linear in the classifier, so a mixture's figures are weighted means.
    """

    loss: np.ndarray
    rates: np.ndarray
    surrogates: np.ndarray
    said_positive: np.ndarray
    """(..., G + 1, 2) rows predicted positive, by group (the last is everyone else) and outcome
    (negative, positive)."""
    sizes: np.ndarray
    """(G + 1, 2) rows in each of those cells. Both count a row by its weight."""
    groups: tuple[str, ...]

    def mixed(self, probabilities: np.ndarray) -> Self:
        """The expected figures of one mixture (T,), or of several (M, T)."""
        return replace(
            self,
            loss=np.tensordot(probabilities, self.loss, 1),
            rates=np.tensordot(probabilities, self.rates, 1),
            surrogates=np.tensordot(probabilities, self.surrogates, 1),
            said_positive=np.tensordot(probabilities, self.said_positive, 1),
        )

    def shares(self, group: int | None = None) -> dict[str, np.ndarray]:
        """Accuracy, TPR, FPR and positive rate, of one group or of everyone. NaN if undefined."""
        cells = slice(None) if group is None else slice(group, group + 1)
        false, true = np.moveaxis(self.said_positive[..., cells, :].sum(axis=-2), -1, 0)
        negatives, positives = self.sizes[cells].sum(axis=0)
        with np.errstate(invalid="ignore"):
            return {
                "accuracy": (true + negatives - false) / (negatives + positives),
                "tpr": true / positives,
                "fpr": false / negatives,
                "positive_rate": (true + false) / (negatives + positives),
            }

    @property
    def group_shares(self) -> dict[str, dict[str, np.ndarray]]:
        """The `shares` of each compared group."""
        return {name: self.shares(index) for index, name in enumerate(self.groups)}

    @property
    def accuracy(self) -> np.ndarray:
        """The share of all rows that are decided rightly."""
        return self.shares()["accuracy"]

    @property
    def recall(self) -> np.ndarray:
        """The share of all positive rows that are found."""
        return self.shares()["tpr"]

    @property
    def group_recalls(self) -> dict[str, np.ndarray]:
        """Each group's recall. That of a group with no positive rows is NaN."""
        return {name: shares["tpr"] for name, shares in self.group_shares.items()}

    def precision(self, group: int | None = None) -> np.ndarray:
        """The share of positive predictions that are right. NaN if there are none."""
        cells = slice(None) if group is None else slice(group, group + 1)
        said = self.said_positive[..., cells, :].sum(axis=-2)
        with np.errstate(invalid="ignore"):
            return said[..., 1] / said.sum(axis=-1)

    @property
    def known_recalls(self) -> dict[str, np.ndarray]:
        """Those that are not NaN; or, if there are none, everyone's."""
        recalls = self.group_recalls.items()
        known = {name: recall for name, recall in recalls if np.isfinite(recall).all()}
        return known or {"Everyone": self.recall}

    @property
    def recall_gap(self) -> np.ndarray:
        """The highest group's recall minus the lowest's, whatever the constraint."""
        return np.ptp(list(self.known_recalls.values()), axis=0)


def at_checkpoints(
    run: Run,
    name: str,
    measure: Callable[[Any], np.ndarray],
    which: Iterable[int] | None = None,
) -> np.ndarray:
    """``measure(state)`` at each checkpoint, or at those numbered in ``which``, one row each."""
    checkpoints = run.checkpoints if which is None else [run.checkpoints[index] for index in which]
    return np.array(
        cache.notes(checkpoints, _note_key(run, name), lambda each: measure(each.state))
    )


def _note_key(run: Run, name: str) -> Hashable:
    return name, run.model, run.task


def _measure(model: Model, problem: Problem, rows: Rows, theta: Theta) -> Array:
    scores = model.scores(theta, rows.inputs).reshape(-1, len(rows.labels))
    loss, rates, surrogates = problem.measure_all(scores, rows.labels, rows.members)
    said_positive = rows.cells @ (scores[0] > 0).astype(jnp.float32)
    return jnp.concatenate([loss[None], rates, surrogates, said_positive])


def history(
    run: Run, split: SplitName = "train", which: Iterable[int] | None = None
) -> Performance:
    """The figures of each checkpoint, or of those numbered in ``which``."""
    run.dataset.split(split)  # which names the fault if there are no such rows
    rows = run.task.rows[split]
    if run.model.takes_sparse_rows:
        rows = rows._replace(inputs=run.task.quick_inputs[split])  # type: ignore[arg-type]
    shared = run.model, run.task.problem, rows
    measuring: Callable[..., Array] | None = None

    def measure(state: Any) -> np.ndarray:
        nonlocal measuring
        measuring = measuring or program(_measure, (*shared, state.theta), TALL_PRODUCTS | ONE_CORE)
        return np.array(measuring(*shared, state.theta), float)

    which = range(len(run.checkpoints)) if which is None else list(which)
    if is_slow_to_measure(run, split):
        new = [[index] for index in which if not is_measured(run, split, index)]
        if len(new) > FEW_CHECKPOINTS:
            share_out(partial(at_checkpoints, run, split, measure), new)
    table = at_checkpoints(run, split, measure, which)
    count = len(run.task.rates)
    loss, rates, surrogates, said = np.split(table, [1, 1 + count, 1 + 2 * count], axis=1)
    return Performance(
        loss=loss[:, 0],
        rates=rates,
        surrogates=surrogates,
        said_positive=said.reshape(len(table), -1, 2),
        sizes=run.task.sizes[split].cells,
        groups=run.dataset.groups,
    )


def performance_of(task: Task, split: SplitName, chance: np.ndarray) -> Performance:
    """Of any classifier, from its chance of +1 for each row. That gives no loss and no flip."""
    rows = task.rows[split]
    members = np.asarray(rows.members)
    said = dict(zip(task.slices, members @ chance / members.sum(axis=1), strict=True))
    rates = [
        rate.if_negative + rate.span * said[rate.rows] if isinstance(rate, Rate) else np.nan
        for rate in task.rates
    ]
    return Performance(
        loss=np.array(np.nan),
        rates=np.array(rates),
        surrogates=np.full(len(rates), np.nan),
        said_positive=(np.asarray(rows.cells) @ chance).reshape(-1, 2),
        sizes=task.sizes[split].cells,
        groups=task.dataset.groups,
    )


def is_slow_to_measure(run: Run, split: SplitName) -> bool:
    """Whether one checkpoint is worth handing to another core."""
    return len(run.task.rows[split].inputs) * run.model.row_operations > LARGE_SCORING


def is_measured(run: Run, split: SplitName, index: int) -> bool:
    """Whether `history` has this checkpoint's figures already."""
    return _note_key(run, split) in cache.notes_on(run.checkpoints[index])


def measured_run(runner: Runner) -> Run:
    """The finished run, with its `history` measured on the way, under the same progress bar."""
    return runner.run(after_slice=history)


def multipliers(run: Run) -> Multipliers:
    """λ at each checkpoint: (T, J) and (T, K)."""
    joined = at_checkpoints(run, "multipliers", lambda state: state.multipliers.joined())
    return Multipliers.split(joined.astype(float), len(run.task.inequalities))


def residuals(run: Run) -> np.ndarray:
    """How unfinished the solve was at each checkpoint, if the algorithm `has_rounds`."""
    return at_checkpoints(run, "residual", lambda state: np.array(state.residual, float))


def setting_at_checkpoints(run: Run, name: str) -> np.ndarray:
    """The radius or κ under which each checkpoint was reached."""
    steps = run.checkpoint_steps
    values = np.full(len(steps), getattr(run.experiment, name), float)
    for change in run.experiment.changes:
        if change.name == name:
            values[steps > change.step] = change.value
    return values
