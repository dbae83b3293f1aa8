"""The Lagrangian's gradient on every training row, in bounded memory and with no repeated work."""

import threading
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from cachetools import cached
from jax import Array

from ntk_game.compiled import pytree
from ntk_game.models.model import Model
from ntk_game.problems.problem import Problem, bernoulli_divergence
from ntk_game.problems.task import Rows, Task

BLOCK_ACTIVATIONS = 2**15
"""Rows × neurons held at a time."""
FEWEST_ROWS, MOST_ROWS = 128, 512
PAIR_BLOCK = 1024


class Distinct(NamedTuple):
    rows: np.ndarray
    """The first of each set of equal rows among the training rows and their flips."""
    positions: np.ndarray
    """(1 + F, n): where each row, and each flip of it, is found in ``rows``."""


@cached(WeakKeyDictionary(), key=lambda task: task, lock=threading.Lock())
def distinct(task: Task) -> Distinct:
    train = task.rows("train")
    positions, _ = pd.factorize(np.array([x.tobytes() for x in np.asarray(train.inputs)], object))
    rows = np.unique(positions, return_index=True)[1]
    return Distinct(rows, positions.reshape(-1, len(train.labels)))


@pytree
class Blocks:
    """Columns of equal length, cut into blocks.

    They are padded with zeros to a length that no seed can exceed, so a new seed compiles nothing.
    The padding is never visited beyond the last used block.
    """

    columns: tuple[Array, ...]
    used: Array

    @classmethod
    def of(cls, columns: list[np.ndarray], most: int, size: int) -> Self:
        count, length = max(1, -(-most // size)), len(columns[0])
        padded = [np.pad(c, (0, count * size - length)).reshape(count, size) for c in columns]
        return cls(*jax.device_put((tuple(padded), np.int32(-(-length // size)))))

    def fold(self, add: Any, first: Any) -> Any:
        """``add(total, block number, *block's columns)`` over the used blocks."""
        return jax.lax.fori_loop(
            0, self.used, lambda i, total: add(total, i, *(c[i] for c in self.columns)), first
        )


@pytree
class FullBatch:
    train: Rows
    rows: Blocks
    """The distinct rows."""
    originals: Array
    """(n,) each training row's position among them."""
    pairs: Blocks
    """Each distinct (flip, row, flipped row) that differ, and its share of the training rows."""

    @classmethod
    def create(cls, task: Task, width: int) -> Self:
        rows, positions = distinct(task)
        flip, row = np.nonzero(positions[1:] != positions[0])
        changed = np.stack([flip, positions[0, row], positions[1 + flip, row]])
        pairs, counts = np.unique(changed.astype(np.int32), axis=1, return_counts=True)
        shares = np.float32(counts / positions.shape[1])
        size = int(np.clip(BLOCK_ACTIVATIONS // width, FEWEST_ROWS, MOST_ROWS))
        return cls(
            task.rows("train"),
            Blocks.of([rows.astype(np.int32)], positions.size, size),
            jax.device_put(positions[0].astype(np.int32)),
            Blocks.of([*pairs, shares], positions[1:].size, PAIR_BLOCK),
        )

    def gradient(
        self, model: Model, problem: Problem, theta: Array, prices: Array
    ) -> tuple[Array, Array]:
        """∇ of loss + prices·(surrogate rates) in θ, and the K exact rates.

        Scores come first, for all blocks. The gates are then found again block by block, which
        is faster than keeping them.
        """
        shape, inputs = self.rows.columns[0].shape, self.train.inputs

        def score(scores: Array, i: Array, rows: Array) -> Array:
            return scores.at[i].set(model.forward(theta, inputs, rows)[0])

        scores = self.rows.fold(score, jnp.zeros(shape)).ravel()
        slopes, rates = self._slopes(problem, scores, prices)

        def pull(total: Array, i: Array, rows: Array) -> Array:
            return total + model.forward(theta, inputs, rows)[1](slopes.reshape(shape)[i])

        return self.rows.fold(pull, jnp.zeros_like(theta)), rates

    def _slopes(self, problem: Problem, scores: Array, prices: Array) -> tuple[Array, Array]:
        """The Lagrangian's slope in each distinct row's score, and the exact rates."""
        paid = len(problem.payoffs)

        def without_flips(scores: Array) -> tuple[Array, Array]:
            own = scores[self.originals][None]
            measured = problem.measure_all(own, self.train.labels, self.train.members)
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
