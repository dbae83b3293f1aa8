"""A table made ready for training: labelled, grouped, split and encoded."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ntk_game.data.builtin import BUILT_IN, built_in_table
from ntk_game.data.read import cells
from ntk_game.data.read.contents import Reading
from ntk_game.data.read.reading import read_file
from ntk_game.data.schema.encoding import Encoder, Quantity
from ntk_game.data.schema.plan import Plan, plan_table, table_key
from ntk_game.data.schema.schema import Schema, typed_rows
from ntk_game.data.table import Story, Table
from ntk_game.errors import InputError
from ntk_game.experiment import OWN_DATA, Experiment
from ntk_game.randomness import stream
from ntk_game.runner.cache import cache
from ntk_game.wording import counted, quoted

SplitName = Literal["train", "test"]
SPLITS: tuple[SplitName, ...] = ("train", "test")
TEST_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Split:
    """The training rows or the test rows, in random order."""

    x: np.ndarray
    """(n, d) float32 rows of length 1."""
    z: np.ndarray
    """(n,) float32 labels, +1 or −1."""
    group: np.ndarray
    """(n,) positions in `Dataset.groups`; −1 for a row in none of the compared groups."""
    rows: pd.DataFrame
    """The same rows before encoding. Categorical inputs hold exactly the encoder's categories."""

    @property
    def members(self) -> "Members":
        """What a saved run needs to restore this split."""
        return Members(self.rows.index.to_numpy(), self.z, self.group)


class Members(NamedTuple):
    """Who is in a split, in its order."""

    positions: np.ndarray
    """(n,) rows of the table."""
    z: np.ndarray
    group: np.ndarray


@dataclass(frozen=True, eq=False)
class Description:
    """All that was decided about a table, but for who is in which split."""

    schema: Schema
    groups: tuple[str, ...]
    """The groups that are compared."""
    flips: tuple[str, ...]
    """The protected columns of the counterfactual constraint."""
    summary: dict[str, Any]
    """The ``data`` object of the JSON results."""
    story: Story
    """The table's story, with the outcomes named as they were chosen."""


@dataclass(frozen=True, eq=False)
class Saved:
    """A saved run's data set. It is restored from this, so no change to the guesses alters it."""

    key: tuple[Any, ...]
    """The `dataset_key` of the run's experiment."""
    description: Description
    members: tuple[Members, Members]
    """Of the training rows and of the test rows."""
    fingerprint: str
    absent: dict[str, str]
    """The columns that the run did not use and so does not hold, each with its reason."""


@dataclass(frozen=True, eq=False)
class Dataset(Description):
    """A table under one choice of settings and seed."""

    table: Table
    train: Split
    test: Split

    @property
    def encoder(self) -> Encoder:
        """Turns raw rows into the network's."""
        return self.schema.encoder

    def split(self, name: SplitName) -> Split:
        """The training or the test rows, by name."""
        return self.train if name == "train" else self.test

    @property
    def features(self) -> int:
        """d, counting the constant."""
        return self.train.x.shape[1]

    @property
    def axes_2d(self) -> tuple[str, ...] | None:
        """The two axes, if the inputs are just two numbers and so can be drawn."""
        axes = tuple(self.encoder.numeric)
        return axes if len(axes) == 2 and not self.encoder.categorical else None

    @property
    def prevalence(self) -> float:
        """The share of the training rows whose outcome is positive."""
        return float(np.mean(self.train.z > 0))


def data_file(experiment: Experiment) -> str | None:
    """The path that ``data`` gives, if it is one."""
    return None if experiment.data in (*BUILT_IN, OWN_DATA) else experiment.data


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
    return read_file(Path(path), Reading.of(experiment))


def dataset_key(experiment: Experiment) -> tuple[Any, ...]:
    """The settings that decide a table's data set."""
    return "dataset", experiment.seed, *table_key(experiment)


def load_dataset(experiment: Experiment, table: Table | None = None) -> Dataset:
    """The experiment's data set, from the table that it names unless one is given."""
    table = table or find_table(experiment)
    return cache.fetch((table, *dataset_key(experiment)), partial(_make_dataset, experiment, table))


def _make_dataset(experiment: Experiment, table: Table) -> Dataset:
    if table.saved and table.saved.key == dataset_key(experiment):
        return _restore(table, table.saved)
    plan = plan_table(experiment, table)
    train, test = draw_splits(plan, experiment.seed)
    description = describe(plan, _fit_encoder(plan, train.positions))
    return _assemble(table, plan.inputs.rows, description, (train, test))


def describe(plan: Plan, encoder: Encoder) -> Description:
    """The plan's decisions, with the encoder that was fitted to the training rows."""
    origin = plan.table.origin
    notations = {name: origin.notations[name] for name in encoder.inputs & origin.notations.keys()}
    schema = Schema(origin.layout, plan.outcome.label, dict(sorted(notations.items())), encoder)
    return Description(schema, plan.grouping.compared, plan.inputs.flips, plan.summary, plan.story)


def _fit_encoder(plan: Plan, training: np.ndarray) -> Encoder:
    inputs = plan.inputs
    numeric = {}
    for name in inputs.numeric:
        numbers = cells.finite(inputs.rows[name])
        numbers[inputs.wild.get(name, [])] = np.nan
        numeric[name] = Quantity.fit(numbers[training])
    return Encoder(numeric, inputs.categorical)


def _restore(table: Table, saved: Saved) -> Dataset:
    encoder = saved.description.schema.encoder
    rows = typed_rows(table.frame, encoder.numeric, encoder.categorical, {})
    return _assemble(table, rows, saved.description, saved.members)


def _assemble(
    table: Table, rows: pd.DataFrame, description: Description, members: tuple[Members, Members]
) -> Dataset:
    def split(part: Members) -> Split:
        own = rows.iloc[part.positions]
        return Split(description.schema.encoder.encode(own), part.z, part.group, own)

    train, test = map(split, members)
    return Dataset(**vars(description), table=table, train=train, test=test)


def draw_splits(plan: Plan, seed: int) -> tuple[Members, Members]:
    """The training rows and the test rows, shuffled."""
    outcome = plan.outcome
    pool = len(plan.table.frame) - plan.table.test_only
    known = np.flatnonzero(outcome.known)
    order = known[stream(seed, "split").permutation(np.count_nonzero(known < pool))]
    # Each group and outcome is split on its own, so that every seed gives the same sizes.
    strata = (2 * plan.grouping.index + outcome.is_positive)[order]
    held_out = np.zeros(len(order), bool)
    for stratum in np.unique(strata):
        places = np.flatnonzero(strata == stratum)
        held_out[places[: round(TEST_SHARE * len(places))]] = True
    for kind, name in zip((True, False), outcome.names, strict=True):
        if kind not in outcome.is_positive[order[held_out]]:
            count = int((outcome.is_positive[order] == kind).sum())
            raise InputError(
                f"label: the outcome {quoted(name)} has only {counted(count, 'row')}, too few to "
                "both train and test on. Add rows, or change positive or threshold."
            )
    z = np.where(outcome.is_positive, 1, -1).astype(np.float32)
    train = order[~held_out]
    test = np.concatenate([order[held_out], known[known >= pool]])
    group = plan.grouping.index
    return Members(train, z[train], group[train]), Members(test, z[test], group[test])
