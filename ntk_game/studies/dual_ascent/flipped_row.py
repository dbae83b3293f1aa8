"""One test row's prediction before and after each flip of a protected column."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ntk_game.errors import InputError
from ntk_game.evaluation.mixtures import Mixture, checkpoint_scores
from ntk_game.problems.counterfactual import chosen_flips


class FlippedRow(NamedTuple):
    number: int
    """Among the test rows, from 1."""
    inputs: pd.DataFrame
    """The row as the network's inputs have it, before encoding."""
    probabilities: pd.DataFrame
    """A column for each model. A row for the original, then one for each flip that changes it."""


def _probabilities(model: Mixture, copies: np.ndarray) -> np.ndarray:
    """(1 + F, n) chances of the positive outcome, by a single model."""
    (index,) = model.members
    scores = np.array([checkpoint_scores(model.run, index, x) for x in copies], float)
    return (1 + np.tanh(scores / 2)) / 2  # the sigmoid, in a form that cannot overflow


def flipped_row(models: Mapping[str, Mixture], number: int | None) -> FlippedRow:
    """Without a ``number``, take the row that the flips move most in all, under the first model."""
    dataset = next(iter(models.values())).run.dataset
    rows, encoder, flips = dataset.test.rows, dataset.encoder, chosen_flips(dataset)
    if number is not None and number > len(rows):
        raise InputError(f"row cannot be {number:,}: there are {len(rows):,} test rows.")
    flipped = [flip(rows) for flip in flips]
    copies = np.array([encoder.encode(copy) for copy in (rows, *flipped)])
    chances = {name: _probabilities(model, copies) for name, model in models.items()}
    first = next(iter(chances.values()))
    row = int(np.abs(first - first[0]).sum(axis=0).argmax()) if number is None else number - 1

    labels = {0: "As recorded"}
    for k, (flip, copy) in enumerate(zip(flips, flipped, strict=True), 1):
        if (copies[k, row] != copies[0, row]).any():
            value = copy[flip.column].iloc[row]
            labels[k] = f"{flip.column} → {value if isinstance(value, str) else format(value, 'g')}"
    table = pd.DataFrame(
        {name: chance[list(labels), row] for name, chance in chances.items()},
        index=pd.Index(labels.values(), name="Row"),
    )
    seen = [column for column in rows if column in encoder.inputs]
    return FlippedRow(row + 1, rows.iloc[[row]][seen].reset_index(drop=True), table)
