"""A table made ready for training: labelled, grouped, split and encoded."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ntk_game.data.builtin import BUILT_IN, built_in_table
from ntk_game.data.encoding import Encoder
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import TABLE_SETTINGS, Experiment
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
    """The same rows before encoding."""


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
    """The table that ``experiment.data`` names."""
    if experiment.data not in BUILT_IN:
        raise InputError(f"data cannot be {experiment.data!r}. Choose from {', '.join(BUILT_IN)}.")
    return built_in_table(experiment.data)


def load_dataset(experiment: Experiment, table: Table | None = None) -> Dataset:
    table = table or find_table(experiment)
    key = ("dataset", experiment.seed, *(getattr(experiment, name) for name in TABLE_SETTINGS))
    return table.memo.fetch(
        key, lambda: _prepare(experiment, table), lambda dataset: 3 * dataset.train.x.nbytes
    )


def _prepare(experiment: Experiment, table: Table) -> Dataset:
    chosen = {n: getattr(experiment, n) or table.defaults.get(n) for n in TABLE_SETTINGS}
    frame = table.frame
    positive = (frame[chosen["label"]].astype(str) == chosen["positive"]).to_numpy()
    names = frame[chosen["group"]].astype(str)
    groups = tuple(chosen["groups"] or sorted(names.unique()))
    group = pd.Index(groups).get_indexer(names)
    # Each group and outcome is split on its own, so that every seed gives the same sizes.
    order = stream(experiment.seed, "split").permutation(len(frame))
    cells = pd.Series(2 * group + positive).iloc[order]
    by_cell = cells.groupby(cells)
    held_out = (by_cell.cumcount() < (TEST_SHARE * by_cell.transform("size")).round()).to_numpy()
    inputs = frame.drop(columns=[chosen["label"], *(chosen["drop"] or ())])
    encoder = Encoder.fit(inputs, order[~held_out])
    x, z = encoder.encode(inputs), np.where(positive, 1, -1).astype(np.float32)
    train, test = (
        Split(x[i], z[i], group[i], frame.iloc[i]) for i in (order[~held_out], order[held_out])
    )
    summary = {
        "rows": len(frame),
        "positives": int(positive.sum()),
        "features": x.shape[1],
        "numeric": list(encoder.numeric),
        "categorical": list(encoder.categorical),
        "groups": {
            name: {"rows": int(rows), "positives": int(positive[names == name].sum())}
            for name, rows in names.value_counts().items()
        },
    }
    flips = tuple(chosen["flips"] or (chosen["group"],))
    return Dataset(table, train, test, encoder, groups, flips, summary)
