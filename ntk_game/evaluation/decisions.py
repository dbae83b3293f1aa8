"""A mixture's decision for each row: the same row and seed always give the same one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ntk_game.data.row_hashes import row_fractions
from ntk_game.models.model import Model, Theta, scores_of
from ntk_game.progress import Progress, silent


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
    return np.where(row_fractions(inputs, seed, "predictions") < chance, 1, -1)
