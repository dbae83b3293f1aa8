"""The Lagrangian's gradient on every training row, in bounded memory and with no repeated work."""

import threading
from collections.abc import Callable
from typing import Any, Self
from weakref import WeakKeyDictionary

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from cachetools import cached
from jax import Array

from ntk_game.compiled import pytree
from ntk_game.models.model import Model, PullBack
from ntk_game.problems.problem import LOSSES, Problem, bernoulli_divergence
from ntk_game.problems.task import Task

ROW_BLOCK = 256
PAIR_BLOCK = 1024
LABELS = np.array([[-1], [1]], np.float32)


@pytree
class Blocks:
    """Columns of equal length, cut into blocks.

    They are padded with zeros to a length that no seed can exceed, so a new seed compiles nothing.
    The padding is never visited beyond the last used block.
    """

    columns: tuple[Array, ...]
    length: Array
    """Without the padding."""

    @classmethod
    def of(cls, columns: list[np.ndarray], most: int, size: int) -> Self:
        def cut(column: np.ndarray) -> np.ndarray:
            padded = np.zeros((max(1, -(-most // size)) * size, *column.shape[1:]), column.dtype)
            padded[: len(column)] = column
            return padded.reshape(-1, size, *column.shape[1:])

        return cls(*jax.device_put((tuple(map(cut, columns)), np.int32(len(columns[0])))))

    def fold(self, add: Callable[..., Any], first: Any) -> Any:
        """``add(total, block number, *block's columns)`` over the used blocks."""
        used = -(-self.length // self.columns[0].shape[1])
        return jax.lax.fori_loop(
            0, used, lambda i, total: add(total, i, *(c[i] for c in self.columns)), first
        )


@pytree
class FullBatch:
    rows: Blocks
    """The distinct rows among the training rows, then the others among their flips."""
    outcomes: Array
    """(2, n): the share of the training rows that equal each of the first n, by `LABELS`."""
    members: Array
    """(S, n): how many of each slice's rows equal each of the first n."""
    pairs: Blocks
    """Each distinct (flip, row, flipped row) that differ, and its share of the training rows."""

    def gradient(
        self, model: Model, problem: Problem, theta: Array, prices: Array
    ) -> tuple[Array, Array]:
        """∇ of loss + prices·(surrogate rates) in θ, and the K exact rates.

        Scores come first, for all blocks. The gates are then found again block by block, which
        is as fast as keeping them.
        """
        shape = self.rows.columns[0].shape[:2]

        def forward(x: Array) -> tuple[Array, PullBack]:
            return model.forward(theta, x, slice(None))  # type: ignore[arg-type]

        scores = self.rows.fold(lambda y, i, x: y.at[i].set(forward(x)[0]), jnp.zeros(shape))
        slopes, rates = self._slopes(problem, scores.ravel(), prices)
        slopes = slopes.reshape(shape)
        zeros = jnp.zeros_like(theta)
        return self.rows.fold(lambda total, i, x: total + forward(x)[1](slopes[i]), zeros), rates

    def _slopes(self, problem: Problem, scores: Array, prices: Array) -> tuple[Array, Array]:
        """The Lagrangian's slope in each distinct row's score, and the exact rates."""
        paid = len(problem.payoffs)

        def without_flips(scores: Array) -> tuple[Array, Array]:
            own = scores[None, : self.members.shape[1]]
            loss = (self.outcomes * LOSSES[problem.loss](own * LABELS)).sum()
            # Equal rows can have different labels, which only the loss reads.
            measured = problem.measure_all(own, jnp.ones(()), self.members)._replace(loss=loss)
            return problem.surrogate_lagrangian(measured, prices[:paid]), measured.rates

        slopes, rates = jax.grad(without_flips, has_aux=True)(scores)
        if paid == len(prices):
            return slopes, rates

        def add(total: Any, _: Array, flip: Array, row: Array, twin: Array, share: Array) -> Any:
            slopes, means = total
            divergence, pull_back = jax.vjp(bernoulli_divergence, scores[row], scores[twin])
            at_row, at_twin = pull_back(share * prices[paid + flip])
            slopes = slopes.at[row].add(at_row).at[twin].add(at_twin)
            return slopes, means.at[flip].add(share * divergence)

        slopes, divergences = self.pairs.fold(add, (slopes, jnp.zeros(len(prices) - paid)))
        return slopes, jnp.concatenate([rates, divergences])


@cached(WeakKeyDictionary(), key=lambda task: task, lock=threading.Lock())
def full_batch(task: Task) -> FullBatch:
    inputs, labels, members = task.rows("train")
    x = np.asarray(inputs)
    positions, _ = pd.factorize(np.array([row.tobytes() for row in x], object))
    firsts = np.unique(positions, return_index=True)[1]
    positions = positions.astype(np.int32).reshape(-1, len(labels))
    own = positions[0]
    flip, row = np.nonzero(positions[1:] != own)
    changed = np.stack([flip, own[row], positions[1 + flip, row]], dtype=np.int32)
    pairs, counts = np.unique(changed, axis=1, return_counts=True)
    shares = (counts / len(own)).astype(np.float32)

    def totals(weights: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(own, line, len(own)) for line in weights], np.float32)

    return FullBatch(
        Blocks.of([x[firsts]], len(x), ROW_BLOCK),
        jax.device_put(totals((np.asarray(labels) == LABELS) / len(own))),
        jax.device_put(totals(np.asarray(members))),
        Blocks.of([*pairs, shares], len(x) - len(own), PAIR_BLOCK),
    )
