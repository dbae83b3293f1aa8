"""A table made ready for training: labelled, grouped, split and encoded."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from ntk_game.data.builtin import BUILT_IN, built_in_table
from ntk_game.data.encoding import Encoder
from ntk_game.data.plan import Plan, plan_table, table_key
from ntk_game.data.reading import read_file
from ntk_game.data.table import Story, Table
from ntk_game.data.wording import counted, quoted
from ntk_game.errors import InputError
from ntk_game.experiment import OWN_DATA, Experiment
from ntk_game.randomness import stream

SplitName = Literal["train", "test"]
TEST_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Split:
    x: np.ndarray
    """(n, d) float32 rows of length 1."""
    z: np.ndarray
    """(n,) float32 labels, +1 or −1."""
    group: np.ndarray
    """(n,) positions in `Dataset.groups`; −1 for a row in none of the compared groups."""
    rows: pd.DataFrame
    """The same rows before encoding. Categorical inputs hold exactly the encoder's categories."""


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    train: Split
    test: Split
    encoder: Encoder
    groups: tuple[str, ...]
    """The groups that are compared."""
    flips: tuple[str, ...]
    """The protected columns of the counterfactual constraint."""
    summary: dict[str, Any]
    """The ``data`` object of the JSON results."""
    story: Story
    """The table's story, with the outcomes named as they were chosen."""

    def split(self, name: SplitName) -> Split:
        return self.train if name == "train" else self.test

    @property
    def features(self) -> int:
        return self.train.x.shape[1]

    @property
    def plane(self) -> tuple[str, ...] | None:
        """The two axes, if the inputs are just two numbers and so can be drawn."""
        axes = tuple(self.encoder.numeric)
        return axes if len(axes) == 2 and not self.encoder.categorical else None


def find_table(experiment: Experiment) -> Table:
    """The table that ``experiment.data`` names. Never pass it a path that a visitor chose."""
    name = experiment.data
    if name in BUILT_IN:
        return built_in_table(name)
    if name == OWN_DATA:
        raise InputError(
            f"data is {OWN_DATA!r}, a table that was uploaded, drawn or passed as a DataFrame, and "
            "it is not here. Give the same table again, or the path of its file."
        )
    if not os.path.exists(path := os.path.expanduser(name)):  # noqa: PTH110, PTH111 (Path raises)
        raise InputError(
            f"data cannot be {name[:200]!r}: there is no such file. "
            f"Give the path of a table, or choose from {', '.join(BUILT_IN)}."
        )
    return read_file(Path(path))


def load_dataset(experiment: Experiment, table: Table | None = None) -> Dataset:
    table = table or find_table(experiment)
    return table.memo.fetch(
        ("dataset", experiment.seed, *table_key(experiment)),
        lambda: _prepare(plan_table(experiment, table), experiment.seed),
        lambda dataset: 3 * dataset.train.x.nbytes,
    )


def _prepare(plan: Plan, seed: int) -> Dataset:
    inputs, group = plan.inputs, plan.grouping.index
    parts = _split(plan, seed)
    rows = [inputs.rows.iloc[part] for part in parts]
    encoder = Encoder.fit(rows[0], inputs.numeric, inputs.categorical)
    z = np.where(plan.outcome.is_positive, 1, -1).astype(np.float32)
    train, test = (
        Split(encoder.encode(raw), z[part], group[part], raw)
        for part, raw in zip(parts, rows, strict=True)
    )
    compared = plan.grouping.compared
    return Dataset(
        plan.table, train, test, encoder, compared, inputs.flips, plan.summary, plan.story
    )


def _split(plan: Plan, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the training rows and of the test rows, shuffled."""
    outcome = plan.outcome
    known = np.flatnonzero(outcome.known)
    order = known[stream(seed, "split").permutation(len(known))]
    # Each group and outcome is split on its own, so that every seed gives the same sizes.
    cells = (2 * plan.grouping.index + outcome.is_positive)[order]
    held_out = np.zeros(len(order), bool)
    for cell in np.unique(cells):
        places = np.flatnonzero(cells == cell)
        held_out[places[: round(TEST_SHARE * len(places))]] = True
    for kind, name in zip((True, False), outcome.names, strict=True):
        if kind not in outcome.is_positive[order[held_out]]:
            count = int((outcome.is_positive[order] == kind).sum())
            raise InputError(
                f"label: the outcome {quoted(name)} has only {counted(count, 'row')}, too few to "
                "both train and test on. Add rows, or change positive or threshold."
            )
    return order[~held_out], order[held_out]
