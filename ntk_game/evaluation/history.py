"""Measure a run's checkpoints on whole splits. Each is measured once, when first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import TALL_PRODUCTS, program
from ntk_game.data.dataset import SplitName
from ntk_game.models.model import Model
from ntk_game.problems.problem import Problem
from ntk_game.problems.task import Rows
from ntk_game.training.run import Run


@dataclass(frozen=True, eq=False)
class Performance:
    """Exact figures on one split. The arrays may lead with an axis over classifiers.

    Every field is linear in the classifier, so a mixture's figures are weighted means. Scores and
    weights are never averaged.
    """

    loss: np.ndarray
    rates: np.ndarray
    surrogates: np.ndarray
    said_positive: np.ndarray
    """(..., G + 1, 2) rows predicted positive, by group (the last is everyone else) and outcome
    (negative, positive)."""
    sizes: np.ndarray
    """(G + 1, 2) rows in each of those cells."""

    def mixed(self, probabilities: np.ndarray) -> Self:
        """The expected figures of one mixture (T,), or of several (M, T)."""
        names = ("loss", "rates", "surrogates", "said_positive")
        return replace(self, **{n: np.tensordot(probabilities, getattr(self, n), 1) for n in names})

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
    def accuracy(self) -> np.ndarray:
        return self.shares()["accuracy"]

    @property
    def groups_with_recall(self) -> list[int]:
        """Their numbers. A group with no positive rows has no recall."""
        return np.flatnonzero(self.sizes[:-1, 1]).tolist()


def _measure(model: Model, problem: Problem, rows: Rows, cells: Array, theta: Array) -> Array:
    scores = model.scores(theta, rows.inputs).reshape(-1, len(rows.labels))
    loss, rates, surrogates = problem.measure_all(scores, rows.labels, rows.members)
    said_positive = cells @ (scores[0] > 0).astype(jnp.float32)
    return jnp.concatenate([loss[None], rates, surrogates, said_positive])


def _cells(run: Run, split: SplitName) -> tuple[Array, np.ndarray]:
    """(2(G + 1), n) indicators of group and outcome, and the (G + 1, 2) rows in each cell."""
    rows, groups = run.dataset.split(split), len(run.dataset.groups) + 1
    cell = 2 * (rows.group % groups) + (rows.z > 0)
    members = cell == np.arange(2 * groups)[:, None]
    return jax.device_put(members.astype(np.float32)), members.sum(axis=1).reshape(-1, 2)


def history(
    run: Run, split: SplitName = "train", which: Sequence[int] | None = None
) -> Performance:
    """The figures of each checkpoint, or of those numbered in ``which``."""
    checkpoints = run.checkpoints if which is None else [run.checkpoints[i] for i in which]
    origin = run.checkpoints[0]
    if ("cells", split) not in origin.memo:
        origin.memo["cells", split] = _cells(run, split)
    cells, sizes = origin.memo["cells", split]
    if pending := [checkpoint for checkpoint in checkpoints if split not in checkpoint.memo]:
        shared = (run.model, run.task.problem, run.task.rows(split), cells)
        measure = program(_measure, (*shared, run.state.theta), TALL_PRODUCTS)
        for checkpoint in pending:
            checkpoint.memo[split] = np.array(measure(*shared, checkpoint.state.theta), float)
    table = np.array([checkpoint.memo[split] for checkpoint in checkpoints])
    count = len(run.task.rates)
    loss, rates, surrogates, said = np.split(table, [1, 1 + count, 1 + 2 * count], axis=1)
    return Performance(loss[:, 0], rates, surrogates, said.reshape(len(table), -1, 2), sizes)


def checkpoint_steps(run: Run) -> np.ndarray:
    return np.array([checkpoint.step for checkpoint in run.checkpoints])


def multipliers(run: Run) -> np.ndarray:
    """λ at each checkpoint. The first J columns belong to the inequalities."""
    for checkpoint in run.checkpoints:
        if "lam" not in checkpoint.memo:
            checkpoint.memo["lam"] = np.array(checkpoint.state.lam, float)
    return np.array([checkpoint.memo["lam"] for checkpoint in run.checkpoints])


def setting_at_checkpoints(run: Run, name: str) -> np.ndarray:
    """The radius or κ under which each checkpoint was reached."""
    steps = checkpoint_steps(run)
    values = np.full(len(steps), getattr(run.experiment, name), float)
    for change in run.experiment.changes:
        if change.name == name:
            values[steps > change.step] = change.value
    return values
