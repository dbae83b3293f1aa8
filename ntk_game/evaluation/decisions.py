"""A mixture's decision for each row: the same row and seed always give the same one."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ntk_game.data.row_hashes import row_fractions
from ntk_game.evaluation import screening
from ntk_game.models.model import Model, Theta, scores_of
from ntk_game.progress import Progress, silent

MANY_ROWS = 50_000
NEIGHBOURS = 15
"""So many members in a row are screened together."""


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
    for done, said in enumerate(_answers(model, thetas, x)):
        progress(done / len(thetas), "Deciding")
        np.add(chance, probabilities[done], out=chance, where=said)
    return chance.round(12).clip(0, 1)


def _answers(model: Model, thetas: Sequence[Theta], x: np.ndarray) -> Iterator[np.ndarray]:
    rows, features = x.shape
    pays = rows >= MANY_ROWS and len(thetas) >= NEIGHBOURS and features <= model.width
    if pays and np.isfinite(model.steepness):
        for first in range(0, len(thetas), NEIGHBOURS):
            yield from screening.answers(model, thetas[first : first + NEIGHBOURS], x)
    else:
        yield from (scores_of(model, theta, x) > 0 for theta in thetas)


def decide(chance: np.ndarray, inputs: pd.DataFrame, seed: int) -> np.ndarray:
    """+1 or −1 for each row, from its chance of +1 and its coin."""
    return np.where(row_fractions(inputs, seed, "predictions") < chance, 1, -1)
