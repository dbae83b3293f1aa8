"""Migrations for files of format version 1, so that they give the results that they gave."""

import json
from collections.abc import Callable
from dataclasses import replace
from zipfile import ZipFile

import numpy as np

from ntk_game.data.dataset import Saved, dataset_key, describe
from ntk_game.data.read import cells
from ntk_game.data.read.notation import guess_notation
from ntk_game.data.read.tidy import without_empty_rows
from ntk_game.data.schema.columns import is_na
from ntk_game.data.schema.encoding import Encoder, Quantity
from ntk_game.data.schema.plan import plan_table
from ntk_game.data.schema.splitting import draw_splits
from ntk_game.data.table import Origin, Story, Table
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.export.record import Record
from ntk_game.export.saved_data import read_frame

_STATES = {
    "game": ("theta", "xi", "lam"),
    "dual-ascent": (
        *("theta", "lam", "violations", "residual"),
        *("moments.count", "moments.mu", "moments.nu"),
    ),
}
_MODELS = {
    "network": ("initial", "output"),
    "linearized": ("initial", "output"),
    "infinite": ("network.initial", "network.output", "inputs", "first_scores"),
}


def read_array(read: Callable[[str], np.ndarray], experiment: Experiment, name: str) -> np.ndarray:
    """An array by its name in version 2, where ``read`` knows the number that it was under."""
    folder, _, leaf = name.partition("/")
    names = _STATES[experiment.algorithm] if folder == "state" else _MODELS[experiment.model]
    return read(f"{folder}/{names.index(leaf)}")


def read_data(archive: ZipFile, experiment: Experiment, record: Record) -> Table:
    """A saved run's table. The file has the encoder; the split is drawn again from the seed."""
    details = json.loads(archive.read("run.json"))
    table = Table(read_frame(archive), Story(**details["story"]), details["defaults"])
    if table.fingerprint != record.fingerprint:
        raise ValueError("the table has changed")
    plan = plan_table(experiment_for(experiment, table), table)
    members = draw_splits(plan, experiment)
    train = members["train"]
    numeric = {}
    notations = {}
    for name, (mean, spread) in details["encoder"]["numeric"].items():
        numbers = cells.finite(plan.inputs.rows[name])
        quantity = Quantity.fit(numbers[train.positions], train.weight)
        numeric[name] = quantity._replace(mean=float(mean), spread=float(spread))
        notation = guess_notation(numbers, cells.words([]), ".", chosen=False)
        notations[name] = replace(notation, hundredths=False)  # 12% was read as 12
    categorical = {name: tuple(each) for name, each in details["encoder"]["categorical"].items()}
    table = replace(table, origin=Origin(notations=notations))
    description = describe(replace(plan, table=table), Encoder(numeric, categorical))
    saved = Saved(dataset_key(experiment), description, members, record.fingerprint, absent={})
    return Table(table.frame, table.story, table.defaults, table.origin, saved=saved)


def table_for(table: Table) -> Table:
    """The table as an export saw it: NA was always a gap, and no rows were for testing only.

    A file must have been read without ``hundredths``.
    """
    frame = table.frame[: len(table.frame) - table.test_only]
    words = {name: column for name, column in frame.items() if not cells.holds_numbers(column)}
    frame = frame.assign(**{name: column.mask(is_na(column)) for name, column in words.items()})
    return Table(without_empty_rows(frame)[0], table.story, table.defaults, table.origin)


def experiment_for(experiment: Experiment, table: Table) -> Experiment:
    """Settings that do today what these did then, when wild cells had a say in the scale."""
    wild = plan_table(experiment, table).inputs.wild
    return experiment.replace(keep=(*experiment.keep, *wild))


def recorded_experiment(record: Record, table: Table) -> Experiment:
    """The same for an export. Pinned runs took nothing from their experiment but its data."""
    experiment = experiment_for(Experiment(**record.experiment), table)
    if record.options.get("pins"):
        return experiment.with_defaults(Experiment.model_fields.keys() - {"data", *TABLE_SETTINGS})
    return experiment
