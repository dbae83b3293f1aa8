"""The Python interface: DataFrames in; DataFrames and Plotly figures out."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from ntk_game.data.dataset import data_file
from ntk_game.data.read.contents import Reading
from ntk_game.data.read.names import titles
from ntk_game.data.read.reading import file_bytes, table_from_frame
from ntk_game.data.schema.new_rows import NewRows, rows_from_file, rows_from_frame
from ntk_game.data.schema.schema import Schema
from ntk_game.errors import InputError
from ntk_game.evaluation import mixtures
from ntk_game.evaluation.decisions import decide
from ntk_game.evaluation.results import classifier_table, remarks, results
from ntk_game.evaluation.verdict.verdict import Verdict, diagnose, judge, shortcomings
from ntk_game.experiment import FILE_SETTINGS, OWN_DATA, Experiment
from ntk_game.export.files import check_outputs, read_file, write_file
from ntk_game.export.run_file import read_run, run_bytes
from ntk_game.export.study_result import StudyResult
from ntk_game.problems.levels import check_levels, idle_settings
from ntk_game.problems.rates import Constraint
from ntk_game.progress import progress_bar
from ntk_game.runner.runner import Progress, Runner
from ntk_game.settings import unknown_setting
from ntk_game.studies.play.one_run import OneRun, history_table
from ntk_game.studies.registry import configure, find_study
from ntk_game.training.run import Run

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Data: TypeAlias = str | Path | pd.DataFrame


def _notify(sentences: Sequence[str]) -> None:
    """Say what was guessed, skipped or filled in. Python prints these to standard error."""
    for sentence in sentences:
        logging.getLogger("ntk_game").warning(sentence)


@dataclass(frozen=True, eq=False)
class Trained:
    """A finished run and its four classifiers: uniform, shrunk, last and best."""

    run: Run

    @property
    def experiment(self) -> Experiment:
        return self.run.experiment

    def table(self) -> pd.DataFrame:
        """Each classifier's exact expected figures on the training and the test rows."""
        return classifier_table(self.run)

    def results(self) -> dict[str, Any]:
        """What ``ntk-game train --json`` prints, less the timings and the record."""
        return results(self.run)

    def history(self) -> pd.DataFrame:
        """One row a checkpoint."""
        return history_table(self.run)

    def verdict(self, classifier: str = "uniform") -> Verdict:
        """Whether the constraint was met and, if not, why. That takes a few trial runs."""
        return diagnose(self.run, classifier)

    def figure(self, name: str = "rates") -> "Figure":
        """One of the Play page's charts, such as rates, loss, multipliers, distance or error."""
        run = self.run
        runner = Runner(run.experiment, run.dataset.table, own_constraints=run.own_constraints)
        runner.keep(run)
        return StudyResult.compute(OneRun(), runner).figure(name)

    def predict(
        self, rows: Data, classifier: str = "shrunk", seed: int = 0, **reading: Any
    ) -> pd.DataFrame:
        """A decision for each row of a DataFrame, on its index, or of a file, beside its cells.

        ``prediction`` is +1 or −1, and ``outcome`` names it. A mixture draws one of its members
        for each row, from the seed and the row's inputs, and ``chance_of_positive`` says how often
        that draw gives +1. It describes the coin, not the person: it is no score, and thresholding
        it undoes the constraint.

        The rows are read as the training table was. If theirs is another kind of file, ``reading``
        takes ``sheet``, ``header``, ``encoding`` and ``decimal``.
        """
        for name in reading.keys() - FILE_SETTINGS:
            raise InputError(unknown_setting(name, list(FILE_SETTINGS)))
        settings = Experiment(seed=seed, **reading)
        mixture, dataset = mixtures.classifier(self.run, classifier), self.run.dataset
        new = _new_rows(rows, dataset.schema, Reading.of(settings))
        used = f"Decided by the classifier {classifier}, with seed {settings.seed}."
        _notify([*new.notes, " ".join([used, *shortcomings(mixture)])])
        chance = mixture.chance_of_positive(dataset.encoder.encode(new.inputs))
        said = decide(chance, new.inputs, settings.seed)
        positive, negative = (
            name.removeprefix(f"{dataset.schema.label}: ")
            for name in (dataset.story.positive, dataset.story.negative)
        )
        columns = {
            "prediction": said,
            "outcome": np.where(said > 0, positive, negative),
            "chance_of_positive": chance,
        }
        if isinstance(rows, pd.DataFrame):
            return pd.DataFrame(columns, index=rows.index)
        names = titles([*columns, *titles(new.own.columns)])
        return pd.concat([pd.DataFrame(columns), new.own], axis=1).set_axis(names, axis=1)

    def save(self, path: str | Path) -> None:
        """One file with the settings, every checkpoint and the columns that the run uses."""
        check_outputs({"the run": path}, {"the data": data_file(self.experiment)})
        write_file(path, run_bytes(self.run))

    def __repr__(self) -> str:
        verdict = judge(mixtures.uniform(self.run), explained=False)
        return f"{verdict.headline}\n{self.table().round(4).to_string(index=False)}"


def _path(data: object) -> str:
    if not isinstance(data, str | os.PathLike):
        is_array = isinstance(data, np.ndarray)
        way_out = "An array has no column names: pass pd.DataFrame(array, columns=[...])."
        raise InputError(
            f"The data must be a pandas DataFrame or a path, not {type(data).__name__}. "
            + (way_out if is_array else "Turn it into a DataFrame.")
        )
    return os.fspath(data)


def _new_rows(rows: Data, schema: Schema, reading: Reading) -> NewRows:
    if isinstance(rows, pd.DataFrame):
        return rows_from_frame(rows, schema, reading)
    path = Path(_path(rows))
    return rows_from_file(file_bytes(path), path.name, schema, reading)


def _with_data(data: Data | None, values: dict[str, Any]) -> dict[str, Any]:
    if data is None:
        return values
    return values | {"data": OWN_DATA if isinstance(data, pd.DataFrame) else _path(data)}


def _runner(
    data: Data | None, experiment: Experiment, constraints: Sequence[Constraint], progress: Progress
) -> Runner:
    is_frame = isinstance(data, pd.DataFrame)
    table = table_from_frame(data, Reading.of(experiment)) if is_frame else None
    runner = Runner.of(experiment, table, progress=progress, own_constraints=tuple(constraints))
    _notify(remarks(runner.dataset))
    return runner


def train(
    data: Data | Experiment | None = None,
    *,
    constraints: Sequence[Constraint] = (),
    progress: bool = True,
    **settings: Any,
) -> Trained:
    """Train on a built-in data set, a file or a DataFrame, with any `Experiment` settings.

    ``constraints`` are your own. They replace the default constraint, unless you also name one.
    """
    if isinstance(data, Experiment):
        settings, data = data.model_dump() | settings, None
    values = _with_data(data, ({"constraint": "none"} if constraints else {}) | settings)
    experiment = Experiment(**values)
    check_levels(experiment, values)
    _notify(idle_settings(experiment))
    with progress_bar(progress) as bar:
        return Trained(_runner(data, experiment, constraints, bar).run())


def load(path: str | Path, constraints: Sequence[Constraint] = ()) -> Trained:
    """Reopen a saved run. Pass the same ``constraints`` if it was trained with your own."""
    return Trained(read_run(read_file(path), constraints))


def study(
    name: str,
    data: Data | None = None,
    *,
    constraints: Sequence[Constraint] = (),
    progress: bool = True,
    **values: Any,
) -> StudyResult:
    """Compute one of the app's figures, given its options and any `Experiment` settings."""
    values = _with_data(data, ({"constraint": "none"} if constraints else {}) | values)
    options, experiment = configure(find_study(name), values)
    with progress_bar(progress) as bar:
        _notify(list(options.idle_settings(experiment).values()))
        return StudyResult.compute(options, _runner(data, experiment, constraints, bar))


def sweep(data: Data | None = None, **values: Any) -> StudyResult:
    """The linearization error against width and radius. ``tables["cells"]`` has a row a seed."""
    return study("sweep", data, **values)
