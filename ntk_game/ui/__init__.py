"""The only part of the package that imports Streamlit."""

import os

from ntk_game.runtime import configure_jax

configure_jax()
# Arrow's own allocator keeps, for each thread that has read a table, much of what that took.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
