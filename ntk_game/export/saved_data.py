"""The data set inside a saved run."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from ntk_game.data.dataset import Description, Saved, dataset_key
from ntk_game.data.limits import check_bytes
from ntk_game.data.read import cells
from ntk_game.data.read.parquet import read_parquet, text_bytes
from ntk_game.data.schema.columns import EMPTY
from ntk_game.data.split import SPLIT_WORDS, SPLITS, Members, Split
from ntk_game.data.table import Origin, Story, Table
from ntk_game.experiment import Experiment
from ntk_game.export import version_3
from ntk_game.export.arrays import read_array, write_arrays
from ntk_game.export.record import Record
from ntk_game.problems.task import Task


@dataclass(frozen=True)
class _Details:
    """What ``data.json`` holds. A change to any of these classes needs a new format version."""

    description: Description
    story: Story
    defaults: dict[str, Any]
    origin: Origin
    test_only: int
    absent: dict[str, str]


def write_data(archive: ZipFile, task: Task) -> None:
    """Nothing of a column that the run does not use is written, but its name."""
    dataset = task.dataset
    table = task.dataset.table
    absent = _unused_columns(task)
    frame = table.frame.drop(columns=list(absent), errors="ignore")
    texts = (column for _, column in frame.items() if not cells.holds_numbers(column))
    check_bytes(text_bytes(map(cells.as_arrow, texts)))  # as reopening it will
    origin = replace(
        table.origin,
        notations={name: each for name, each in table.origin.notations.items() if name in frame},
        notes={name: each for name, each in table.origin.notes.items() if name in frame},
    )
    description = Description(*(getattr(dataset, field.name) for field in fields(Description)))
    defaults = dict(table.defaults)
    details = _Details(description, table.story, defaults, origin, table.test_only, absent)
    archive.writestr("data.json", TypeAdapter(_Details).dump_json(details))
    archive.writestr("table.parquet", frame.to_parquet(index=False))
    for name, split in dataset.splits.items():
        write_arrays(archive, name, split.members)


def read_data(archive: ZipFile, experiment: Experiment, record: Record) -> Table:
    """A table that gives the run's data set just as it was."""
    details = TypeAdapter(_Details).validate_json(archive.read("data.json"))
    description = details.description
    read: Callable[[str], np.ndarray] = partial(read_array, archive)
    if record.format_version <= 3:
        description = replace(description, summary=version_3.summary_for(description.summary))
        read = partial(version_3.read_array, read)
    names = [
        name for name in SPLIT_WORDS if name in SPLITS or f"{name}/z.npy" in archive.namelist()
    ]
    members = {name: _read_members(read, name, len(description.groups)) for name in names}
    saved = Saved(dataset_key(experiment), description, members, record.fingerprint, details.absent)
    frame = read_frame(archive)
    return Table(frame, details.story, details.defaults, details.origin, details.test_only, saved)


def read_frame(archive: ZipFile) -> pd.DataFrame:
    """The columns that a saved run holds."""
    return read_parquet(archive.read("table.parquet")).rows


def _read_members(read: Callable[[str], np.ndarray], split: str, groups: int) -> Members:
    members = Members(*(read(f"{split}/{name}") for name in Members._fields))
    aligned = all(array.shape == (len(members.z),) for array in members)
    is_labelled = np.isin(members.z, (-1, 1)).all() and members.group.max() < groups
    is_weighed = (members.weight > 0).all() and np.isfinite(members.weight).all()
    if not (aligned and is_labelled and is_weighed):
        raise ValueError("a split does not fit its table")
    return members


def _unused_columns(task: Task) -> dict[str, str]:
    """Each with its reason. A constraint written in Python may read a column that is no input."""
    summary = task.dataset.summary
    train = task.dataset.train
    weights = summary["weight"] or {}
    needed = {*summary["group_columns"], weights.get("column"), summary["split"]}
    return {
        name: reason
        for name, reason in summary["left_out"].items()
        if name not in needed and reason != EMPTY and _selects_without(task, train, name)
    }


def _selects_without(task: Task, split: Split, column: str) -> bool:
    less = replace(split, rows=split.rows.drop(columns=column, errors="ignore"))
    try:
        return all(np.array_equal(part.select(less), part.select(split)) for part in task.slices)
    except Exception:  # the user's function, which can miss its column in any way
        return False
