"""A table made ready for training: labelled, grouped, split and encoded."""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ntk_game.data.builtin import BUILT_IN, built_in_table
from ntk_game.data.read import cells
from ntk_game.data.read.contents import Reading
from ntk_game.data.read.reading import read_file
from ntk_game.data.schema.encoding import Encoder, Quantity
from ntk_game.data.schema.plan import Plan, plan_table, table_key
from ntk_game.data.schema.schema import Schema, typed_rows
from ntk_game.data.schema.splitting import draw_splits
from ntk_game.data.split import SPLIT_WORDS, Members, Split, SplitName
from ntk_game.data.table import Story, Table
from ntk_game.errors import InputError
from ntk_game.experiment import OWN_DATA, Experiment
from ntk_game.runner.cache import cache
from ntk_game.wording import typed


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
    members: dict[SplitName, Members]
    fingerprint: str
    absent: dict[str, str]
    """The columns that the run did not use and so does not hold, each with its reason."""


@dataclass(frozen=True, eq=False)
class Dataset(Description):
    """A table under one choice of settings and seed."""

    table: Table
    splits: dict[SplitName, Split]
    """It has validation rows only if they were asked for."""

    @property
    def train(self) -> Split:
        """The rows that are learnt from."""
        return self.splits["train"]

    @property
    def test(self) -> Split:
        """The rows that have no say in any classifier."""
        return self.split("test")

    @property
    def picked_on(self) -> SplitName:
        """The rows on which classifiers are picked from among a run's networks."""
        return "validation" if "validation" in self.splits else "train"

    @property
    def encoder(self) -> Encoder:
        """Turns raw rows into the network's."""
        return self.schema.encoder

    def split(self, name: SplitName) -> Split:
        """The training, validation or test rows, by name."""
        if name not in SPLIT_WORDS:
            raise InputError(f"There is no split {typed(name)}. Choose train, validation or test.")
        if name not in self.splits:
            raise InputError(
                f"There are no {name} rows. Set {name}_share, or name some in a split column."
            )
        return self.splits[name]

    def sample(self, name: SplitName, most: int) -> Split:
        """Up to so many rows of a split, whose plain mean stands for the split's weighted mean."""
        split = self.split(name)
        if not (self.summary["weight"] or self.summary["split"]):
            return split.take(slice(most))
        count = min(most, split.size)
        ends = np.cumsum(split.weight)
        evenly_spaced = (np.arange(count) + 0.5) * ends[-1] / count
        return replace(split.take(np.searchsorted(ends, evenly_spaced)), weight=np.ones(count))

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
        return self.train.mean(self.train.z > 0)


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
    members = draw_splits(plan, experiment)
    description = describe(plan, fit_encoder(plan, members["train"]))
    return assemble(table, plan.inputs.rows, description, members)


def describe(plan: Plan, encoder: Encoder) -> Description:
    """The plan's decisions, with the encoder that was fitted to the training rows."""
    origin = plan.table.origin
    notations = {name: origin.notations[name] for name in encoder.inputs & origin.notations.keys()}
    schema = Schema(origin.layout, plan.outcome.label, dict(sorted(notations.items())), encoder)
    return Description(schema, plan.grouping.compared, plan.inputs.flips, plan.summary, plan.story)


def fit_encoder(plan: Plan, training: Members) -> Encoder:
    """Its scales are those of the training rows."""
    inputs = plan.inputs
    numeric = {}
    for name in inputs.numeric:
        numbers = cells.finite(inputs.rows[name])
        numbers[inputs.wild.get(name, [])] = np.nan
        numeric[name] = Quantity.fit(numbers[training.positions], training.weight)
    return Encoder(numeric, inputs.categorical)


def _restore(table: Table, saved: Saved) -> Dataset:
    encoder = saved.description.schema.encoder
    rows = typed_rows(table.frame, encoder.numeric, encoder.categorical, {})
    return assemble(table, rows, saved.description, saved.members)


def assemble(
    table: Table, rows: pd.DataFrame, description: Description, members: dict[SplitName, Members]
) -> Dataset:
    """Encode each split's part of the typed ``rows``."""

    def split(part: Members) -> Split:
        own = rows.iloc[part.positions]
        return Split(description.schema.encoder.encode(own), part.z, part.group, part.weight, own)

    splits = {name: split(part) for name, part in members.items()}
    return Dataset(**vars(description), table=table, splits=splits)
