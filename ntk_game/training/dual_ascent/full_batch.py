"""The Lagrangian's gradient on every training row, in bounded memory and with no repeated work."""

from collections.abc import Callable
from math import ceil
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd
from jax import Array

from ntk_game.compiled import as_leaf, pytree
from ntk_game.models.model import Model, Theta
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
        """Blocks of ``size`` entries, with room for ``most`` entries in all."""
        blocks = max(1, ceil(most / size))

        def cut(column: np.ndarray) -> Array:
            padded = np.zeros((blocks * size, *column.shape[1:]), column.dtype)
            padded[: len(column)] = column
            return jax.device_put(padded.reshape(blocks, size, *column.shape[1:]))

        return cls(tuple(map(cut, columns)), jax.device_put(np.int32(len(columns[0]))))

    def fold(self, add: Callable[..., Any], first: Any) -> Any:
        """``add(total, block number, *block's columns)`` over the used blocks."""
        size = self.columns[0].shape[1]
        used = (self.length + size - 1) // size

        def add_block(block: Array, total: Any) -> Any:
            return add(total, block, *(column[block] for column in self.columns))

        return jax.lax.fori_loop(0, used, add_block, first)


@pytree
class FullBatch:
    """All training rows, with equal ones scored once."""

    rows: Blocks
    """The distinct rows among the training rows, then the others among their flips."""
    outcomes: Array
    """(2, n): the share of the training rows that equal each of the first n, by `LABELS`."""
    members: Array
    """(S, n): the weight of each slice's rows that equal each of the first n."""
    pairs: Blocks
    """Each distinct (flip, row, flipped row) that differ, and its share of the training rows."""

    @classmethod
    def of(cls, task: Task) -> Self:
        """Find the distinct training rows, and how much each stands for."""
        inputs, labels, members, _ = jax.device_get(task.rows["train"])
        distinct, _ = pd.factorize(np.array([row.tobytes() for row in inputs], object))
        _, firsts = np.unique(distinct, return_index=True)
        own, *flipped = distinct.astype(np.int32).reshape(-1, len(labels))
        twins = np.reshape(flipped, (-1, len(own)))

        flip, row = np.nonzero(twins != own)
        changed = np.stack([flip, own[row], twins[flip, row]]).astype(np.int32)
        pairs, pair_of = np.unique(changed, axis=1, return_inverse=True)
        row_shares = members[0] / members[0].sum(dtype=float)
        shares = np.bincount(pair_of.ravel(), row_shares[row]).astype(np.float32)

        def totals(weights: np.ndarray) -> Array:
            return as_leaf([np.bincount(own, line, len(own)) for line in weights])

        return cls(
            rows=Blocks.of([inputs[firsts]], len(inputs), ROW_BLOCK),
            outcomes=totals((labels == LABELS) * row_shares),
            members=totals(members),
            pairs=Blocks.of([*pairs, shares], len(inputs) - len(own), PAIR_BLOCK),
        )

    @property
    def rows_per_step(self) -> int:
        """Every distinct row."""
        return int(self.rows.length)

    def draw(self, first: int, count: int) -> np.ndarray:
        """Every row is used at every step, so a step needs only its own number."""
        return np.arange(first, first + count, dtype=np.int32)

    def gradient(
        self, model: Model, problem: Problem, theta: Theta, prices: Array
    ) -> tuple[Theta, Array]:
        """∇ of loss + prices·(surrogate rates) in θ, and the K exact rates.

        Scores come first, for all blocks. The gates are then found again block by block, which
        is as fast as keeping them.
        """
        shape = self.rows.columns[0].shape[:2]

        def score(scores: Array, block: Array, x: Array) -> Array:
            own, _ = model.forward(theta, x, slice(None))
            return scores.at[block].set(own)

        scores = self.rows.fold(score, jnp.zeros(shape))
        slopes, rates = self._slopes(problem, scores.ravel(), prices)
        slopes = slopes.reshape(shape)

        def add_gradient(total: Theta, block: Array, x: Array) -> Theta:
            _, pull_back = model.forward(theta, x, slice(None))
            return optax.tree.add(total, pull_back(slopes[block]))

        return self.rows.fold(add_gradient, optax.tree.zeros_like(theta)), rates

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
