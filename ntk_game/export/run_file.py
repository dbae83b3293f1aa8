"""A run in one file: a zip of JSON, Parquet and NumPy arrays, with nothing pickled.

record.json    the export record, with the format version
run.json       the checkpoints' steps
data.json      the schema, the summary, and what is known about the table
table.parquet  the columns that the run uses
train/*.npy    who is in the training rows, with outcome, group and weight
test/*.npy     likewise, and so is validation/*.npy if there are such rows
model/*.npy    the model's arrays, by name
state/*.npy    the state's arrays, by name, stacked over the checkpoints and then the present state
"""

import io
import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter

import jax
import numpy as np

from ntk_game.errors import InputError
from ntk_game.experiment import MOST_CHECKPOINTS, Experiment
from ntk_game.export import version_1, version_2
from ntk_game.export.arrays import open_archive, read_array, read_arrays, write_arrays
from ntk_game.export.record import Record, make_record, parse_record
from ntk_game.export.saved_data import read_data, write_data
from ntk_game.export.shipping.model_file import is_shipment
from ntk_game.problems.rates import Constraint
from ntk_game.training.run import Checkpoint, Run, start


def run_record(run: Run) -> Record:
    """The record of a run, which names its own constraints but cannot hold them."""
    names = [constraint.name for constraint in run.own_constraints]
    return make_record(run.experiment, run.dataset.table, own_constraints=names)


def run_bytes(run: Run) -> bytes:
    """The file's contents."""
    steps = [*(checkpoint.step for checkpoint in run.checkpoints), run.step]
    states = [*(checkpoint.state for checkpoint in run.checkpoints), run.state]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("record.json", run_record(run).model_dump_json(indent=1))
        archive.writestr("run.json", json.dumps({"spacing": run.spacing, "steps": steps}))
        write_data(archive, run.task)
        write_arrays(archive, "model", run.model)
        write_arrays(archive, "state", jax.tree.map(lambda *parts: np.stack(parts), *states))
    return file.getvalue()


def read_run(content: bytes, own_constraints: Sequence[Constraint] = ()) -> Run:
    """``own_constraints`` are those that the run was given in Python: a file holds no code."""
    if is_shipment(content):
        raise InputError(
            "This is a shipped model, not a saved run: it has no data and no checkpoints. Apply it "
            "with ntk-game predict, or open it with ntk_game.load_model."
        )
    damaged = (
        "This is not a saved run, or it is damaged. Save one under Export on the Play page, or "
        "with ntk-game train --out."
    )
    with open_archive(content, damaged) as archive:
        return _read(archive, own_constraints)


def stored_record(content: bytes) -> Record:
    """The record of a file that `read_run` has accepted, with the versions that wrote it."""
    return parse_record(zipfile.ZipFile(io.BytesIO(content)).read("record.json"))


def _read(archive: zipfile.ZipFile, own_constraints: Sequence[Constraint]) -> Run:
    record = parse_record(archive.read("record.json"))
    if record.own_constraints != [constraint.name for constraint in own_constraints]:
        names = ", ".join(record.own_constraints) or "none"
        raise InputError(
            f"This run's constraints written in Python are: {names}. "
            "A file holds no code, so open it with ntk_game.load(path, constraints=[...])."
        )
    experiment = Experiment(**record.experiment)
    read_table = version_1.read_data if record.format_version == 1 else read_data
    fresh = start(experiment, read_table(archive, experiment, record), own_constraints)

    read: Callable[[str], np.ndarray] = partial(read_array, archive)
    if record.format_version <= 1:
        read = partial(version_1.read_array, read, experiment)
    if record.format_version <= 2:
        read = partial(version_2.read_array, read, len(fresh.task.inequalities))
    spacing, steps = _read_steps(archive, experiment.steps)
    model = read_arrays(read, "model", fresh.model)
    stacked = read_arrays(read, "state", fresh.state, leading=(len(steps),))
    *checkpoints, present = (
        Checkpoint(step, jax.device_put(jax.tree.map(itemgetter(index), stacked)))
        for index, step in enumerate(steps)
    )
    return replace(
        fresh,
        model=jax.device_put(model),
        spacing=spacing,
        checkpoints=tuple(checkpoints),
        step=present.step,
        state=present.state,
    )


def _read_steps(archive: zipfile.ZipFile, total: int) -> tuple[int, list[int]]:
    """The spacing, and the step of each checkpoint and then of the present state."""
    details = json.loads(archive.read("run.json"))
    spacing = int(details["spacing"])
    steps = details["steps"]
    planned = [*range(0, total, max(spacing, total // MOST_CHECKPOINTS, 1)), total]
    if steps[:-1] != [step for step in planned if step <= steps[-1] <= total] or spacing < 1:
        raise ValueError("the checkpoints are out of place")
    return spacing, steps
