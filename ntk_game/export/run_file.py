"""A run in one file: a zip of JSON, Parquet and NumPy arrays, with nothing pickled.

record.json    the export record, with the format version
run.json       the table's story and defaults, the checkpoints' steps and the encoder
table.parquet  the rows as they were read
model/N.npy    the model's arrays
state/N.npy    the state's arrays, stacked over the checkpoints and then the present state
"""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from operator import itemgetter
from typing import Any

import jax
import numpy as np

from ntk_game.data.reading import read_parquet
from ntk_game.data.table import Story, Table
from ntk_game.errors import InputError
from ntk_game.experiment import MOST_CHECKPOINTS, Experiment
from ntk_game.export.record import Record, make_record, parse_record
from ntk_game.problems.rates import Constraint
from ntk_game.training.run import Checkpoint, Run, start


def run_record(run: Run) -> Record:
    names = [constraint.name for constraint in run.own_constraints]
    return make_record(run.experiment, run.dataset.table, own_constraints=names)


def run_bytes(run: Run) -> bytes:
    table, file = run.dataset.table, io.BytesIO()
    details = {
        "story": asdict(table.story),
        "defaults": dict(table.defaults),
        "encoder": _encoder(run),
        "spacing": run.spacing,
        "steps": [*(checkpoint.step for checkpoint in run.checkpoints), run.step],
    }
    states = [*(checkpoint.state for checkpoint in run.checkpoints), run.state]
    arrays = {"model": run.model, "state": jax.tree.map(lambda *parts: np.stack(parts), *states)}
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("record.json", run_record(run).model_dump_json(indent=1))
        archive.writestr("run.json", json.dumps(details))
        archive.writestr("table.parquet", table.frame.to_parquet(index=False))
        for folder, tree in arrays.items():
            for number, leaf in enumerate(jax.tree.leaves(tree)):
                with archive.open(f"{folder}/{number}.npy", "w", force_zip64=True) as member:
                    np.save(member, leaf, allow_pickle=False)
    return file.getvalue()


def read_run(content: bytes, own_constraints: Sequence[Constraint] = ()) -> Run:
    """``own_constraints`` are those that the run was given in Python: a file holds no code."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return _read(archive, own_constraints)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            "This is not a saved run, or it is damaged. Save one under Export on the Play page, or "
            "with ntk-game train --out."
        ) from error


def _encoder(run: Run) -> Any:
    encoder = run.dataset.encoder
    return {"numeric": encoder.numeric, "categorical": encoder.categorical}


def _read(archive: zipfile.ZipFile, own_constraints: Sequence[Constraint]) -> Run:
    members = archive.infolist()
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise ValueError("saved runs are not compressed, so that none can be larger than its file")
    record = parse_record(archive.read("record.json"))
    if record.own_constraints != [constraint.name for constraint in own_constraints]:
        names = ", ".join(record.own_constraints) or "none"
        raise InputError(
            f"This run's constraints written in Python are: {names}. "
            "A file holds no code, so open it with ntk_game.load(path, constraints=[...])."
        )
    details = json.loads(archive.read("run.json"))
    frame = read_parquet(archive.read("table.parquet"))
    table = Table(frame, Story(**details["story"]), details["defaults"])
    fresh = start(Experiment(**record.experiment), table, own_constraints)
    steps, spacing, total = details["steps"], int(details["spacing"]), fresh.experiment.steps
    planned = [*range(0, total, max(spacing, total // MOST_CHECKPOINTS, 1)), total]
    if steps[:-1] != [step for step in planned if step <= steps[-1] <= total] or spacing < 1:
        raise ValueError("the checkpoints are out of place")
    if table.fingerprint != record.fingerprint:
        raise ValueError("the table has changed")

    def arrays(folder: str, like: Any, *leading: int) -> Any:
        leaves, structure = jax.tree.flatten(like)
        for number, leaf in enumerate(leaves):
            stored = np.load(io.BytesIO(archive.read(f"{folder}/{number}.npy")), allow_pickle=False)
            shaped = (stored.shape, stored.dtype) == ((*leading, *leaf.shape), leaf.dtype)
            if not (shaped and np.isfinite(stored).all()):
                raise ValueError("an array does not fit the settings")
            leaves[number] = stored
        return jax.tree.unflatten(structure, leaves)

    stacked = arrays("state", fresh.state, len(steps))
    *checkpoints, present = (
        Checkpoint(step, jax.device_put(jax.tree.map(itemgetter(index), stacked)))
        for index, step in enumerate(steps)
    )
    return replace(
        fresh,
        model=jax.device_put(arrays("model", fresh.model)),
        spacing=spacing,
        checkpoints=tuple(checkpoints),
        step=present.step,
        state=present.state,
    )
