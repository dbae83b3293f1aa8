"""Compute an export again from its record, and compare the numbers."""

import base64
import io
import json
import math
import re
import zlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ntk_game.data.builtin import BUILT_IN, built_in_table
from ntk_game.data.read.contents import Reading
from ntk_game.data.read.reading import read_file
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.evaluation.history import measured_run
from ntk_game.evaluation.results import results
from ntk_game.experiment import Experiment
from ntk_game.export import version_1
from ntk_game.export.record import Record, make_record, parse_record
from ntk_game.export.run_file import read_run, stored_record
from ntk_game.export.spreadsheet import RECORD_COLUMN
from ntk_game.export.study_result import RECORD_MARK, StudyResult, numbers_of
from ntk_game.progress import Progress, silent
from ntk_game.runner.runner import Runner
from ntk_game.studies.registry import find_study
from ntk_game.studies.study import Study
from ntk_game.training.driver import advance

RELATIVE_TOLERANCE = 1e-5
MAX_RECORD_BYTES = 100_000_000


@dataclass(frozen=True)
class RerunResult:
    """How an export's numbers compare with those computed now."""

    matches: bool
    numbers: int
    differing: int
    message: str


def _leaves(tree: Any) -> list[float]:
    if isinstance(tree, dict):
        return [number for key in sorted(tree) for number in _leaves(tree[key])]
    return [] if tree is None else [float(tree)]


def _result_numbers(found: dict[str, Any]) -> np.ndarray:
    return np.array(_leaves({key: found[key] for key in ("classifiers", "iterates")}))


def _table_numbers(content: bytes) -> tuple[Record, np.ndarray]:
    table = pd.read_csv(io.BytesIO(content))
    record = parse_record(table.pop(RECORD_COLUMN).dropna().iloc[0])
    return record, numbers_of(table)


def _read_export(content: bytes) -> tuple[Record, np.ndarray]:
    """The record of a picture, a table or the JSON of ``train``, and the numbers that it shows."""
    try:
        if found := re.search(RECORD_MARK.encode() + rb"([A-Za-z0-9+/=]+);", content):
            packed = base64.b64decode(found[1])
            record = parse_record(zlib.decompressobj().decompress(packed, MAX_RECORD_BYTES))
            return record, np.array(record.numbers, float)
        if content.startswith(b"{"):
            printed = json.loads(content)
            return parse_record(json.dumps(printed["record"])), _result_numbers(printed)
        return _table_numbers(content)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, zlib.error):
        raise InputError(
            "This file has no ntk-game record. Give a picture, table, saved run or train --json "
            "output just as it was exported."
        ) from None


def _table_of(record: Record, data: Path | None) -> Table:
    """The export's table, read as it was then."""
    experiment = Experiment(**record.experiment)
    is_old = record.format_version == 1
    if data:
        table = read_file(data, Reading.of(experiment)._replace(hundredths=not is_old))
    elif experiment.data in BUILT_IN:
        table = built_in_table(experiment.data)
    else:
        raise InputError(
            f"This export was made from the table {experiment.data!r}. Give it with --data."
        )
    table = version_1.table_for(table) if is_old else table
    if table.fingerprint != record.fingerprint:
        raise InputError(
            f"The data is not the export's: its fingerprint is {table.fingerprint}, not "
            f"{record.fingerprint}. Give the original table with --data."
        )
    return table


def rerun(content: bytes, data: Path | None = None, progress: Progress = silent) -> RerunResult:
    """``data`` is needed if the export was made from a user's table, unless it is a saved run."""
    saved = read_run(content) if content.startswith(b"PK") else None
    if saved:
        record = stored_record(content)
        before = _result_numbers(results(saved))
    else:
        record, before = _read_export(content)
    if record.own_constraints:
        raise InputError("This export used constraints written in Python, which no file can hold.")
    experiment = Experiment(**record.experiment)
    if saved and not data:
        table = saved.dataset.table
    else:
        table = _table_of(record, data)
        if record.format_version == 1:
            experiment = version_1.recorded_experiment(record, table)
    runner = Runner(experiment, table, progress)
    if record.study:
        after = _study_numbers(find_study(record.study)(**record.options), record, runner)
    elif saved and not saved.finished:
        after = _result_numbers(results(advance(runner.begin(), saved.step)))
    else:
        after = _result_numbers(results(measured_run(runner)))
    return _compare(before, after, record, make_record(experiment, table))


def _study_numbers(study: Study, record: Record, runner: Runner) -> np.ndarray:
    result = StudyResult.compute(study, runner)
    if record.table and record.numbers is not None:
        _, numbers = _read_export(result.latex(record.table).encode())
    elif record.table:
        _, numbers = _table_numbers(result.table_file(record.table))
    else:
        _, numbers = _table_numbers(result.chart_file(record.chart, "csv"))
    return numbers


def _is_part_of(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether every number comes again, in the same order, with others in between."""
    rest = iter(after.tolist())
    is_close = partial(math.isclose, rel_tol=RELATIVE_TOLERANCE)
    return all(any(is_close(old, new) for new in rest) for old in before.tolist())


def _compare(before: np.ndarray, after: np.ndarray, then: Record, now: Record) -> RerunResult:
    added = len(after) - len(before)
    is_other_release = then.versions.get("ntk-game") != now.versions["ntk-game"]
    if added > 0 and is_other_release and _is_part_of(before, after):
        message = f"Match: all {len(before):,} numbers agree. This release adds {added:,} more."
        return RerunResult(True, len(before), 0, message)
    if before.shape != after.shape:
        differing = len(before)
        message = f"The export has {len(before):,} numbers, not {len(after):,}."
    else:
        differing = int((~np.isclose(before, after, rtol=RELATIVE_TOLERANCE, atol=0)).sum())
        if not differing:
            return RerunResult(True, len(before), 0, f"Match: all {len(before):,} numbers agree.")
        gap = np.abs(before - after).max()
        message = f"{differing:,} of {len(before):,} numbers differ, by up to {gap:.3g}."
    others = [f"{name} {v}" for name, v in then.versions.items() if now.versions.get(name) != v]
    cause = (
        f"The export was made with {', '.join(others)}, which differ from the versions here."
        if others
        else "The versions are the same. Another kind of processor rounds differently, and "
        "training can magnify that; otherwise the file was edited."
    )
    return RerunResult(False, len(before), differing, f"No match. {message} {cause}")
