"""Process-wide JAX settings. The app and the command line choose them; importing never does."""

import os

from platformdirs import user_cache_path

CACHE = user_cache_path("ntk-game")


def configure_jax() -> None:
    """Call this before JAX is imported. Whatever the user has set in the environment wins."""
    for name, value in {
        # Each thread then runs its own calls, so a long one does not hold up other visitors.
        "JAX_CPU_ENABLE_ASYNC_DISPATCH": "false",
        "JAX_COMPILATION_CACHE_DIR": str(CACHE / "compiled"),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        "JAX_COMPILATION_CACHE_MAX_SIZE": str(50_000_000),
    }.items():
        os.environ.setdefault(name, value)
