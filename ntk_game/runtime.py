"""Versions, and the process-wide settings that the app and the command line choose."""

import atexit
import gc
import os
import re
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from ntk_game import __version__

CACHE = user_cache_path("ntk-game")
ASYNC_DISPATCH = "JAX_CPU_ENABLE_ASYNC_DISPATCH"
"""JAX does not read this one from the environment, so `compiled` passes it on."""
_UNREADABLE_ENTRY = re.compile(r"Error reading persistent compilation cache entry for '([\w-]+)'")


def configure_jax() -> None:
    """Call this before JAX is imported. Whatever the user has set in the environment wins."""
    for name, value in {
        # Each thread then runs its own calls, so a long one does not hold up other visitors.
        ASYNC_DISPATCH: "false",
        "JAX_COMPILATION_CACHE_DIR": str(CACHE / "compiled"),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        "JAX_COMPILATION_CACHE_MAX_SIZE": str(50_000_000),
        # The first process would take three quarters of a GPU, and leave its workers too little.
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    }.items():
        os.environ.setdefault(name, value)
    _mend_cache_on_warning()


def spare_the_collector() -> None:
    """Scanning the libraries' objects, as they load and at exit, takes a third of a command."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


@cache
def _mend_cache_on_warning() -> None:
    """JAX never replaces an entry that was cut off, and only tells of it by warning on each run."""
    show = warnings.showwarning

    def mend_or_show(message: Warning | str, *details: Any, **more: Any) -> None:
        unreadable = _UNREADABLE_ENTRY.match(str(message))
        folder = Path(os.environ["JAX_COMPILATION_CACHE_DIR"])
        entries = list(folder.glob(f"{unreadable[1]}*")) if unreadable else []
        for entry in entries:
            with suppress(OSError):
                entry.unlink()
        if not entries:
            show(message, *details, **more)

    warnings.showwarning = mend_or_show


@cache
def versions() -> dict[str, str]:
    """Of everything that decides the numbers."""
    from importlib.metadata import version

    # Our own comes from the source, because `streamlit run app.py` works without installing us.
    libraries = {name: version(name) for name in ("jax", "numpy", "scipy", "pandas")}
    return {"ntk-game": __version__} | libraries
