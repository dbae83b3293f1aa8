"""The one training loop. Pages, sweeps, the command line and the API all call `advance`."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from operator import itemgetter
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ntk_game.compiled import ONE_CORE, TALL_PRODUCTS, compiled, program
from ntk_game.models.relu.network import FEW_ROWS
from ntk_game.training.algorithm import Algorithm
from ntk_game.training.run import Checkpoint, Run

BLOCK = 128
"""The most steps in one call of compiled code. Shorter calls are padded, and run the same code."""
CALL_OPERATIONS = 1e9
"""A call does about this much at most, so that Pause and other visitors never wait long."""
DRAWN_AHEAD = 2**18
"""Random numbers drawn at a time."""
MANY_ROWS = 128


def _take_steps(algorithm: Algorithm, state: Any, draws: Array, count: Array) -> Any:
    return jax.lax.fori_loop(0, count, lambda i, now: algorithm.step(now, draws[i])[0], state)


def _watch_steps(algorithm: Algorithm, state: Any, draws: Array, count: Array) -> tuple[Any, Any]:
    def record(i: Array, carry: tuple[Any, Any]) -> tuple[Any, Any]:
        now, info = algorithm.step(carry[0], draws[i])
        return now, jax.tree.map(lambda log, entry: log.at[i].set(entry), carry[1], info)

    shapes = jax.eval_shape(algorithm.step, state, draws[0])[1]
    empty = jax.tree.map(lambda leaf: jnp.zeros((BLOCK, *leaf.shape), leaf.dtype), shapes)
    return jax.lax.fori_loop(0, count, record, (state, empty))


def _segments(run: Run, steps: int | None) -> Iterator[tuple[int, int, np.ndarray]]:
    """(first step, count, padded draws), cut at checkpoints and mid-run changes."""
    stop = run.experiment.steps if steps is None else min(run.experiment.steps, run.step + steps)
    longest = int(np.clip(CALL_OPERATIONS // run.step_operations, 1, BLOCK))
    ahead = DRAWN_AHEAD // (run.experiment.batch_size * len(run.task.slices))
    step, drawn = run.step, np.empty(0)
    while step < stop:
        changes = (change.step for change in run.experiment.changes if change.step > step)
        end = min(stop, step + longest, (step // run.spacing + 1) * run.spacing, *changes)
        if len(drawn) < BLOCK:
            drawn = run.draws(step, min(ahead, stop - step) + BLOCK)
        yield step, end - step, drawn[:BLOCK]
        step, drawn = end, drawn[end - step :]


def _compiler_options(run: Run) -> dict[str, str] | None:
    if run.experiment.algorithm != "game":
        return None
    rows = run.method.rows_per_step(run.experiment, run.task)
    return ONE_CORE if rows <= FEW_ROWS else TALL_PRODUCTS if rows >= MANY_ROWS else None


def advance(run: Run, steps: int | None = None, *, seconds: float = float("inf")) -> Run:
    """Take ``steps`` more steps (by default all that remain), or as many as fit in ``seconds``.

    However a run is cut into calls, the result is the same to the last bit.
    """
    total, deadline = run.experiment.steps, time.perf_counter() + seconds
    step, state, checkpoints = run.step, run.state, list(run.checkpoints)
    take: Callable[..., Any] | None = None
    for first, count, draws in _segments(run, steps):
        arguments = (run.algorithm_at(first), state, draws, np.int32(count))
        take = take or program(_take_steps, arguments, _compiler_options(run))
        state, step = take(*arguments), first + count
        state.theta.block_until_ready()
        if step % run.spacing == 0 or step == total:
            checkpoints.append(Checkpoint(step, state))
        if time.perf_counter() > deadline:
            break
    return replace(run, step=step, state=state, checkpoints=tuple(checkpoints))


def watch(run: Run, steps: int) -> Any:
    """Replay the next ``steps`` steps, and return the Info of each, stacked as NumPy arrays."""
    state, infos = run.state, []
    for first, count, draws in _segments(run, steps):
        state, info = compiled(_watch_steps)(run.algorithm_at(first), state, draws, np.int32(count))
        infos.append(jax.tree.map(itemgetter(slice(count)), jax.device_get(info)))
    return jax.tree.map(lambda *parts: np.concatenate(parts), *infos)
