"""From a call's arguments to settings and a runner, and telling the caller what was guessed."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ntk_game.data.read.contents import Reading
from ntk_game.data.read.reading import file_bytes, table_from_frame
from ntk_game.data.schema.new_rows import NewRows, rows_from_file, rows_from_frame
from ntk_game.data.schema.overview import remarks
from ntk_game.data.schema.schema import Schema
from ntk_game.errors import InputError
from ntk_game.experiment import FILE_SETTINGS, OWN_DATA, Experiment
from ntk_game.problems.rates import Constraint
from ntk_game.progress import progress_bar
from ntk_game.runner.cache import cache
from ntk_game.runner.runner import Runner
from ntk_game.settings import unknown_setting

Data: TypeAlias = str | Path | pd.DataFrame


def notify(sentences: Sequence[str]) -> None:
    """Say what was guessed, skipped or filled in. Python prints these to standard error."""
    for sentence in sentences:
        logging.getLogger("ntk_game").warning(sentence)


def path_of(data: object) -> str:
    if not isinstance(data, str | os.PathLike):
        way_out = "Turn it into a DataFrame."
        if isinstance(data, np.ndarray):
            way_out = "An array has no column names: pass pd.DataFrame(array, columns=[...])."
        raise InputError(
            f"The data must be a pandas DataFrame or a path, not {type(data).__name__}. {way_out}"
        )
    return os.fspath(data)


def new_rows(rows: Data, schema: Schema, reading: dict[str, Any]) -> NewRows:
    """A DataFrame or a file, read by ``schema``. ``reading`` may hold any of `FILE_SETTINGS`."""
    for name in reading.keys() - FILE_SETTINGS:
        raise InputError(unknown_setting(name, list(FILE_SETTINGS)))
    how = Reading.of(Experiment(**reading))
    if isinstance(rows, pd.DataFrame):
        return rows_from_frame(rows, schema, how)
    path = Path(path_of(rows))
    return rows_from_file(file_bytes(path), path.name, schema, how)


def given_values(
    data: Data | None, constraints: Sequence[Constraint], given: dict[str, Any]
) -> dict[str, Any]:
    """The settings that were given, with those that the other arguments imply."""
    values = dict(given)
    if constraints:
        values.setdefault("constraint", "none")
    if data is not None:
        values["data"] = OWN_DATA if isinstance(data, pd.DataFrame) else path_of(data)
    return values


@contextmanager
def running(
    data: Data | None, experiment: Experiment, constraints: Sequence[Constraint], progress: bool
) -> Iterator[Runner]:
    """No later call can ask about a DataFrame's copy, so its results leave the cache at the end."""
    with progress_bar(progress) as bar, ExitStack() as stack:
        table = None
        if isinstance(data, pd.DataFrame):
            table = table_from_frame(data, Reading.of(experiment))
            stack.callback(cache.forget, table)
        runner = Runner.of(experiment, table, progress=bar, own_constraints=tuple(constraints))
        notify(remarks(runner.dataset))
        yield runner
