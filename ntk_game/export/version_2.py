"""Migration for saved runs of format version 2, whose multipliers were one vector."""

from collections.abc import Callable

import numpy as np

from ntk_game.problems.problem import Multipliers


def read_array(read: Callable[[str], np.ndarray], inequalities: int, name: str) -> np.ndarray:
    """An array by today's name, where ``read`` knows version 2's. ``inequalities`` is J."""
    if name.startswith("state/multipliers."):
        prices = Multipliers.split(read("state/lam"), inequalities)
        return getattr(prices, name.removeprefix("state/multipliers."))
    return read(name.replace("state/memory.network.0.", "state/moments."))
