"""The only part of the package that imports Streamlit."""

from ntk_game.runtime import configure_jax

configure_jax()
