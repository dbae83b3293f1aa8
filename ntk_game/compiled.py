"""Compile JAX functions once per shape, and forget the least recently used."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial, wraps
from typing import Any, TypeVar, dataclass_transform

import jax
import numpy as np
from cachetools import LRUCache, cached
from jax import Array

from ntk_game.runtime import ASYNC_DISPATCH

if os.environ.get(ASYNC_DISPATCH) == "false":
    jax.config.update(ASYNC_DISPATCH.lower(), False)

R = TypeVar("R")
T = TypeVar("T")

MAX_PROGRAMS = 320
"""Compiled programs kept in memory. `jax.jit` alone would keep one for every width ever tried."""

TALL_PRODUCTS = {"xla_cpu_experimental_ynn_fusion_type": ""}
"""Options for products of over a hundred rows, which are faster without XLA's YNNPACK kernels."""
ONE_CORE = {"xla_disable_hlo_passes": "cpu-parallel-task-assigner"}
"""Options for loops whose arrays stay in one core's cache, and are slowed by being shared out."""


@dataclass
class CompileLog:
    """How many programs were compiled, and how long that took."""

    count: int = 0
    seconds: float = 0.0


compile_log = CompileLog()
"""Totals for this process. Read it before and after some work to learn what that work compiled."""


def _signature(function: Callable[..., Any], args: tuple[Any, ...], *_: Any) -> tuple[Any, ...]:
    leaves, structure = jax.tree.flatten(args)
    return function, structure, *((leaf.shape, leaf.dtype) for leaf in leaves)


@cache
def _is_known(option: str, value: Any) -> bool:
    """XLA's options come and go between releases. Ours only buy speed, so none is needed."""
    try:
        jax.jit(lambda: None, compiler_options={option: value}).lower().compile()
    except jax.errors.JaxRuntimeError:
        return False
    return True


@cached(LRUCache(MAX_PROGRAMS), key=_signature, condition=threading.Condition())
def program(
    function: Callable[..., R], args: tuple[Any, ...], options: dict[str, Any] | None = None
) -> Callable[..., R]:
    """The machine code of ``function`` for arguments shaped like ``args``.

    ``options`` go to XLA, and may depend only on the function and the shapes.
    """
    began = time.perf_counter()
    known = {name: value for name, value in (options or {}).items() if _is_known(name, value)}
    # JAX keys its own caches weakly on the function, so they go when this wrapper does.
    with jax.default_matmul_precision("highest"):
        executable = jax.jit(partial(function), compiler_options=known).lower(*args).compile()
    compile_log.count += 1
    compile_log.seconds += time.perf_counter() - began
    return executable


def compiled(function: Callable[..., R], options: dict[str, Any] | None = None) -> Callable[..., R]:
    """Like `jax.jit`, for positional pytrees of arrays and NumPy scalars. Call it from the host."""

    @wraps(function)
    def call(*args: Any) -> R:
        return program(function, args, options)(*args)

    return call


def compiled_for_one_core(function: Callable[..., R]) -> Callable[..., R]:
    """For what every frame of every viewer asks for. Sharing it out costs more than it saves."""
    return compiled(function, ONE_CORE)


def static() -> Any:
    """A field that selects code rather than holding numbers. Changing it recompiles."""
    return field(metadata={"static": True})


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(static,))
def pytree(cls: type[T]) -> type[T]:
    """Make a frozen dataclass whose fields are JAX leaves, except those marked `static`."""
    return jax.tree_util.register_dataclass(dataclass(frozen=True, eq=False)(cls))


def as_leaf(value: object) -> Array:
    """Numbers in float32 on the device, so that other values of them compile nothing."""
    return jax.device_put(np.asarray(value, np.float32))
