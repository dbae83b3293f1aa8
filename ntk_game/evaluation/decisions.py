"""A mixture's decision for each row: the same row and seed always give the same one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ntk_game.data.read import cells
from ntk_game.models.model import Model, Theta, scores_of
from ntk_game.progress import Progress, silent
from ntk_game.randomness import stream


def chance_of_positive(
    model: Model,
    thetas: Sequence[Theta],
    probabilities: np.ndarray,
    x: np.ndarray,
    progress: Progress = silent,
) -> np.ndarray:
    """How often each row would be predicted +1, if each θ is drawn with its probability."""
    chance = np.zeros(len(x))
    if not len(x):
        return chance
    for done, (theta, probability) in enumerate(zip(thetas, probabilities, strict=True)):
        progress(done / len(thetas), "Deciding")
        chance += probability * (scores_of(model, theta, x) > 0)
    return chance.round(12).clip(0, 1)


def decide(chance: np.ndarray, inputs: pd.DataFrame, seed: int) -> np.ndarray:
    """+1 or −1 for each row, from its chance of +1 and its coin."""
    return np.where(coins(inputs, seed) < chance, 1, -1)


def coins(inputs: pd.DataFrame, seed: int) -> np.ndarray:
    """A number in [0, 1) for each row, from the seed and its inputs alone. Equal rows share it."""
    contents = pd.DataFrame({name: _comparable(column) for name, column in inputs.items()})
    hashes = pd.util.hash_pandas_object(contents, index=False).to_numpy()
    salt = stream(seed, "predictions").integers(2**64, dtype=np.uint64)
    return (pd.util.hash_array(hashes ^ salt) >> np.uint64(11)) / 2**53


def _comparable(column: pd.Series) -> ArrayLike:
    """Numbers as the same bits, whichever format, type and precision they were stored in."""
    if not cells.holds_numbers(column):
        return column.array
    with np.errstate(over="ignore"):
        return cells.finite(column).astype(np.float32) + np.float32(0)  # −0 becomes 0
