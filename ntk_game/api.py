"""The Python interface: DataFrames in; DataFrames and Plotly figures out."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from ntk_game.data.dataset import Dataset, data_file
from ntk_game.data.read.contents import Reading
from ntk_game.data.read.reading import file_bytes, table_from_frame
from ntk_game.data.schema.new_rows import NewRows, rows_from_file, rows_from_frame
from ntk_game.data.schema.overview import remarks
from ntk_game.data.schema.schema import Schema
from ntk_game.errors import InputError
from ntk_game.evaluation import mixtures
from ntk_game.evaluation.history import measured_run
from ntk_game.evaluation.picking import pick
from ntk_game.evaluation.results import classifier_table, history_table, results
from ntk_game.evaluation.verdict.verdict import Verdict, diagnose, judge
from ntk_game.experiment import FILE_SETTINGS, OWN_DATA, Experiment
from ntk_game.export.files import check_outputs, read_bytes, write_file
from ntk_game.export.run_file import read_run, run_bytes
from ntk_game.export.shipping.decider import beside_their_rows
from ntk_game.export.shipping.model_file import Shipment, read_shipment
from ntk_game.export.study_result import StudyResult
from ntk_game.problems.levels import check_levels
from ntk_game.problems.rates import Constraint
from ntk_game.progress import progress_bar
from ntk_game.runner.cache import cache
from ntk_game.runner.runner import Runner
from ntk_game.settings import unknown_setting
from ntk_game.studies.play.one_run import OneRun
from ntk_game.studies.registry import configure, find_study
from ntk_game.studies.selection.candidates import Candidates
from ntk_game.training.idle_settings import idle_settings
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
    """A finished run and its classifiers: uniform, shrunk, last, best and averaged.

    It is a plain value, which can be sent to another process.
    """

    run: Run

    @property
    def experiment(self) -> Experiment:
        """The settings that it was trained with."""
        return self.run.experiment

    @property
    def dataset(self) -> Dataset:
        """The rows that it was trained and tested on: ``dataset.train`` and ``dataset.test``."""
        return self.run.dataset

    def table(self) -> pd.DataFrame:
        """Each classifier's exact expected figures on the training and the test rows.

        Example:
            >>> trained.table()["classifier"].unique().tolist()
            ['uniform', 'shrunk', 'last', 'best', 'averaged']
        """
        return classifier_table(self.run)

    def results(self) -> dict[str, Any]:
        """What ``ntk-game train --json`` prints, less the timings and the record.

        Example:
            >>> trained.results()["classifiers"]["last"]["members"]
            1
        """
        return results(self.run)

    def history(self) -> pd.DataFrame:
        """One row a checkpoint, measured on the training rows.

        Example:
            >>> loss = trained.history()["loss"]
            >>> bool(loss.iloc[-1] < loss.iloc[0])
            True
        """
        return history_table(self.run)

    def verdict(self, classifier: str = "uniform") -> Verdict:
        """Whether the constraint was met and, if not, why. That takes a few trial runs.

        Args:
            classifier: ``uniform``, ``shrunk``, ``last``, ``best`` or ``averaged``.

        Example:
            >>> trained.verdict("shrunk").met
            True
        """
        return diagnose(self.run, classifier)

    def figure(self, name: str = "rates") -> "Figure":
        """One of the Play page's charts, as a Plotly figure.

        Args:
            name: Such as ``rates``, ``loss``, ``multipliers``, ``distance`` or ``error``.

        Example:
            >>> trained.figure("loss").layout.title.text
            'Loss'
        """
        runner = Runner.of_run(self.run)
        runner.keep(self.run)
        return StudyResult.compute(OneRun(), runner).figure(name)

    def predict(
        self, rows: Data, classifier: str = "shrunk", seed: int = 0, **reading: Any
    ) -> pd.DataFrame:
        """A decision for each row of a DataFrame, on its index, or of a file, beside its cells.

        ``prediction`` is +1 or −1, and ``outcome`` names it. A mixture draws one of its members
        for each row, from the seed and the row's inputs, and ``chance_of_positive`` says how often
        that draw gives +1. It describes the coin, not the person: it is no score, and thresholding
        it undoes the constraint.

        Args:
            rows: A DataFrame or a file's path. It is read as the training table was.
            classifier: ``uniform``, ``shrunk``, ``last``, ``best``, ``averaged``, or a step.
            seed: Decides a mixture's draws.
            **reading: ``sheet``, ``header``, ``encoding`` or ``decimal``, for another kind of file.

        Example:
            >>> list(trained.predict(trained.dataset.test.rows))
            ['prediction', 'outcome', 'chance_of_positive']
        """
        return self.ship(classifier).predict(rows, seed, **reading)

    def ship(self, classifier: str | int | None = None, epsilon: float = 0.0) -> "Shipped":
        """One classifier on its own, with its report and without the data.

        Args:
            classifier: Its name, or a checkpoint's step. By default it is ``averaged``, or
                ``shrunk`` if averaging failed or ``epsilon`` is given.
            epsilon: How far past its limit the shrunk mixture may go.

        Example:
            >>> trained.ship(1000).classifier
            '1000'
        """
        epsilon = Candidates(epsilon=epsilon).epsilon
        picked = pick(self.run, classifier, epsilon)
        if epsilon and picked.name != "shrunk":
            raise InputError(
                f"epsilon is only for the classifier shrunk, and this is {picked.name}."
            )
        return Shipped(Shipment.of(picked, epsilon), data_file(self.experiment))

    def save(self, path: str | Path) -> None:
        """Write one file with the settings, every checkpoint and the columns that the run uses.

        Args:
            path: Where to. `load` opens it again.

        Example:
            >>> trained.save("run.ntk")
        """
        check_outputs({"the run": path}, {"the data": data_file(self.experiment)})
        write_file(path, run_bytes(self.run))

    def __repr__(self) -> str:
        verdict = judge(mixtures.uniform(self.run), explained=False)
        return f"{verdict.headline}\n{self.table().round(4).to_string(index=False)}"


@dataclass(frozen=True, eq=False)
class Shipped:
    """One classifier that is ready for use. Its file holds no row of the training table."""

    shipment: Shipment
    data_file: str | None = None
    """What it was trained on, if that is known, so that `save` never writes over it."""

    @property
    def classifier(self) -> str:
        """Which of its run's it is: a name, or a checkpoint's step."""
        return self.shipment.classifier

    @property
    def report(self) -> str:
        """One page of HTML: the data, the constraint, each group's rates, and the limits."""
        return self.shipment.report()

    @property
    def warnings(self) -> list[str]:
        """What someone who is about to use it must know, such as that it missed its constraint."""
        return self.shipment.warnings

    def predict(self, rows: Data, seed: int = 0, **reading: Any) -> pd.DataFrame:
        """A decision for each row, as from `Trained.predict`.

        Args:
            rows: A DataFrame or a file's path.
            seed: Decides a mixture's draws.
            **reading: ``sheet``, ``header``, ``encoding`` or ``decimal``, for another kind of file.

        Example:
            >>> set(trained.ship().predict(trained.dataset.test.rows)["chance_of_positive"])
            {0.0, 1.0}
        """
        for name in reading.keys() - FILE_SETTINGS:
            raise InputError(unknown_setting(name, list(FILE_SETTINGS)))
        settings = Experiment(seed=seed, **reading)
        decider = self.shipment.decider
        new = _new_rows(rows, decider.schema, Reading.of(settings))
        used = f"Decided by the classifier {self.classifier}, with seed {settings.seed}."
        _notify([*new.notes, " ".join([used, *self.warnings])])
        decisions = decider.decisions(new, settings.seed)
        if isinstance(rows, pd.DataFrame):
            return decisions.set_axis(rows.index)
        return beside_their_rows(decisions, new)

    def save(self, path: str | Path) -> None:
        """Write one file, with the report inside. `load_model` opens it again.

        Args:
            path: Where to.

        Example:
            >>> trained.ship().save("loans.ntkm")
        """
        check_outputs({"the model": path}, {"the data": self.data_file})
        write_file(path, self.shipment.as_bytes())

    def __repr__(self) -> str:
        return f"<Shipped classifier {self.classifier}, for {self.shipment.decider.schema.label}>"


def _path(data: object) -> str:
    if not isinstance(data, str | os.PathLike):
        way_out = "Turn it into a DataFrame."
        if isinstance(data, np.ndarray):
            way_out = "An array has no column names: pass pd.DataFrame(array, columns=[...])."
        raise InputError(
            f"The data must be a pandas DataFrame or a path, not {type(data).__name__}. {way_out}"
        )
    return os.fspath(data)


def _new_rows(rows: Data, schema: Schema, reading: Reading) -> NewRows:
    if isinstance(rows, pd.DataFrame):
        return rows_from_frame(rows, schema, reading)
    path = Path(_path(rows))
    return rows_from_file(file_bytes(path), path.name, schema, reading)


def _values(
    data: Data | None, constraints: Sequence[Constraint], given: dict[str, Any]
) -> dict[str, Any]:
    """The settings that were given, with those that the other arguments imply."""
    values = dict(given)
    if constraints:
        values.setdefault("constraint", "none")
    if data is not None:
        values["data"] = OWN_DATA if isinstance(data, pd.DataFrame) else _path(data)
    return values


@contextmanager
def _runner(
    data: Data | None, experiment: Experiment, constraints: Sequence[Constraint], progress: bool
) -> Iterator[Runner]:
    """No later call can ask about a DataFrame's copy, so its results leave the cache at the end."""
    with progress_bar(progress) as bar, ExitStack() as stack:
        table = None
        if isinstance(data, pd.DataFrame):
            table = table_from_frame(data, Reading.of(experiment))
            stack.callback(cache.forget, table)
        runner = Runner.of(experiment, table, progress=bar, own_constraints=tuple(constraints))
        _notify(remarks(runner.dataset))
        yield runner


def train(
    data: Data | Experiment | None = None,
    *,
    constraints: Sequence[Constraint] = (),
    progress: bool = True,
    **settings: Any,
) -> Trained:
    """Train a network under a constraint.

    Args:
        data: The name of a built-in data set, a file's path, a DataFrame or a whole `Experiment`.
        constraints: Your own. They replace the default constraint, unless you also name one.
        progress: Whether to show a bar on standard error once the work has lasted a second.
        **settings: Any of `Experiment`'s.

    Example:
        >>> import ntk_game as ntk
        >>> trained = ntk.train("loans", constraint="recall", target=0.9)
        >>> trained.verdict().met
        True
    """
    if isinstance(data, Experiment):
        settings = data.model_dump() | settings
        data = None
    values = _values(data, constraints, settings)
    experiment = Experiment(**values)
    check_levels(experiment, values)
    _notify(idle_settings(experiment))
    with _runner(data, experiment, constraints, progress) as runner:
        return Trained(measured_run(runner))


def load(path: str | Path, constraints: Sequence[Constraint] = ()) -> Trained:
    """Reopen a saved run.

    Args:
        path: A file from `Trained.save`, from ``ntk-game train --out`` or from the app.
        constraints: Those of your own that it was trained with. A file holds no code.

    Example:
        >>> import ntk_game as ntk
        >>> ntk.train("loans", width=32, steps=100).save("run.ntk")
        >>> ntk.load("run.ntk").experiment.width
        32
    """
    return Trained(read_run(read_bytes(path), constraints))


def load_model(path: str | Path) -> Shipped:
    """Open a shipped model.

    Args:
        path: A file from `Shipped.save`, from ``ntk-game ship`` or from the app.

    Example:
        >>> import ntk_game as ntk
        >>> ntk.train("loans").ship("last").save("loans.ntkm")
        >>> ntk.load_model("loans.ntkm").classifier
        'last'
    """
    return Shipped(read_shipment(read_bytes(path)))


def study(
    name: str,
    data: Data | None = None,
    *,
    constraints: Sequence[Constraint] = (),
    progress: bool = True,
    **values: Any,
) -> StudyResult:
    """Compute the charts and tables of one section of the app.

    Args:
        name: One of those that ``ntk-game study --help`` lists.
        data: As for `train`.
        constraints: As for `train`.
        progress: As for `train`.
        **values: The study's own options, and any of `Experiment`'s settings.

    Example:
        >>> import ntk_game as ntk
        >>> result = ntk.study("held-out", "loans", splits=3, steps=1000)
        >>> len(result.tables["splits"])
        3
    """
    options, experiment = configure(find_study(name), _values(data, constraints, values))
    _notify(list(options.idle_settings(experiment).values()))
    with _runner(data, experiment, constraints, progress) as runner:
        return StudyResult.compute(options, runner)


def sweep(data: Data | None = None, **values: Any) -> StudyResult:
    """Measure the linearization error against width and radius.

    Args:
        data: As for `train`.
        **values: As for `study`, such as ``widths``, ``radii``, ``seeds`` and ``directions``.

    Example:
        >>> import ntk_game as ntk
        >>> result = ntk.sweep("loans", widths=[16, 256], seeds=1, directions="random")
        >>> result.tables["cells"]["width"].tolist()
        [16, 256]
    """
    return study("sweep", data, **values)
