"""The one training loop. Pages, sweeps, the command line and the API all call `advance`."""

import functools
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress
from operator import itemgetter
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.flatten_util import ravel_pytree

from ntk_game.compiled import ONE_CORE, program
from ntk_game.runner.cache import cache
from ntk_game.training.algorithm import Algorithm, Move
from ntk_game.training.run import Checkpoint, Run

BLOCK = 128
"""The most steps in one call of compiled code. Shorter calls are padded, and run the same code."""
CALL_OPERATIONS = 1e9
"""A call does about this much at most, so that Pause and other visitors never wait long."""
SHARED_OPERATIONS = 1e7
"""A smaller step ends before a second core has woken up."""
DRAWN_AHEAD = 2**18
"""Random numbers drawn at a time."""


class _Segment(NamedTuple):
    """Steps that are taken in one call of compiled code."""

    algorithm: Algorithm
    draws: np.ndarray
    """Padded to `BLOCK` steps."""
    length: np.int32


def _take_steps(segment: _Segment, state: Any) -> Any:
    # Each array that a loop carries costs it two kernels a step, so the short ones travel as one.
    leaves, structure = jax.tree.flatten(state)
    is_short = [leaf.ndim == 1 and leaf.dtype == jnp.float32 for leaf in leaves]
    _, unravel = ravel_pytree(list(compress(leaves, is_short)))

    def pack(state: Any) -> tuple[Array, list[Array]]:
        leaves = jax.tree.leaves(state)
        short, _ = ravel_pytree(list(compress(leaves, is_short)))
        return short, [leaf for leaf, packed in zip(leaves, is_short, strict=True) if not packed]

    def unpack(short: Array, others: list[Array]) -> Any:
        sources = {True: iter(unravel(short)), False: iter(others)}
        return jax.tree.unflatten(structure, [next(sources[packed]) for packed in is_short])

    def take(index: Array, carry: Any) -> Any:
        state, _ = segment.algorithm.step(unpack(*carry), segment.draws[index])
        return pack(state)

    return unpack(*jax.lax.fori_loop(0, segment.length, take, pack(state)))


@functools.cache
def _watching(part: Callable[[Any], Any]) -> Callable[[_Segment, Any], tuple[Any, Any]]:
    """Takes a segment's steps, and logs this part of each one's Info."""

    def take_and_log(segment: _Segment, state: Any) -> tuple[Any, Any]:
        def take(index: Array, carry: tuple[Any, Any]) -> tuple[Any, Any]:
            state, logs = carry
            state, info = segment.algorithm.step(state, segment.draws[index])
            return state, jax.tree.map(lambda log, new: log.at[index].set(new), logs, part(info))

        _, shapes = jax.eval_shape(segment.algorithm.step, state, segment.draws[0])
        logs = jax.tree.map(lambda leaf: jnp.zeros((BLOCK, *leaf.shape), leaf.dtype), part(shapes))
        return jax.lax.fori_loop(0, segment.length, take, (state, logs))

    return take_and_log


def _algorithm_at(run: Run, step: int) -> Algorithm:
    """Made once for a run: sending its numbers to the device takes as long as a frame's steps."""
    key = run.experiment.at(step), run.model, run.task
    (algorithm,) = cache.notes(run.checkpoints[:1], key, lambda _: run.algorithm_at(step))
    return algorithm


def _compiler_options(run: Run) -> dict[str, str]:
    options = run.algorithm.compiler_options(run.batches.rows_per_step) or {}
    return options | ONE_CORE if run.step_operations < SHARED_OPERATIONS else options


def _segments(run: Run, steps: int | None) -> Iterator[_Segment]:
    """The next steps, cut at checkpoints and mid-run changes."""
    total = run.experiment.steps
    stop = total if steps is None else min(total, run.step + steps)
    longest = int(np.clip(CALL_OPERATIONS // run.step_operations, 1, BLOCK))
    ahead = DRAWN_AHEAD // (run.experiment.batch_size * len(run.task.slices))
    changes = {change.step for change in run.experiment.changes}

    step = run.step
    drawn = np.empty(0)
    while step < stop:
        if step == run.step or step in changes:
            algorithm = _algorithm_at(run, step)
        if len(drawn) < BLOCK:
            drawn = run.batches.draw(step, min(ahead, stop - step) + BLOCK)
        next_checkpoint = (step // run.spacing + 1) * run.spacing
        later_changes = [change for change in changes if change > step]
        count = min(stop, step + longest, next_checkpoint, *later_changes) - step
        yield _Segment(algorithm, drawn[:BLOCK], np.int32(count))
        step += count
        drawn = drawn[count:]


def advance(run: Run, steps: int | None = None, *, seconds: float = float("inf")) -> Run:
    """Take ``steps`` more steps (by default all that remain), or as many as fit in ``seconds``.

    However a run is cut into calls, the result is the same to the last bit.
    """
    deadline = time.perf_counter() + seconds
    options = _compiler_options(run)
    step = run.step
    state = run.state
    checkpoints = list(run.checkpoints)
    take: Callable[..., Any] | None = None
    for segment in _segments(run, steps):
        take = take or program(_take_steps, (segment, state), options)
        state = take(segment, state)
        jax.tree.leaves(state.theta)[0].block_until_ready()
        step += int(segment.length)
        if step % run.spacing == 0 or step == run.experiment.steps:
            checkpoints.append(Checkpoint(step, state))
        if time.perf_counter() > deadline:
            break
    return replace(run, step=step, state=state, checkpoints=tuple(checkpoints))


def watch(run: Run, steps: int, part: Callable[[Any], Any] = lambda info: info) -> Any:
    """Replay the next ``steps`` steps, and return the Info of each, stacked as NumPy arrays.

    Asking for a ``part`` of it is quicker. Each new function is compiled anew.
    """
    options = _compiler_options(run)
    state = run.state
    infos = []
    for segment in _segments(run, steps):
        state, logs = program(_watching(part), (segment, state), options)(segment, state)
        logs = jax.tree.map(np.asarray, logs)
        infos.append(jax.tree.map(itemgetter(slice(segment.length)), logs))
    return jax.tree.map(lambda *parts: np.concatenate(parts), *infos)


def next_moves(run: Run) -> list[Move]:
    """The step that an unfinished run takes next, written out. Its algorithm `has_moves`."""
    info = jax.tree.map(itemgetter(0), watch(run, 1))
    return _algorithm_at(run, run.step).moves(run.task, run.state, info, advance(run, 1).state)
