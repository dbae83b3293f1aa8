"""The Python interface: DataFrames in; DataFrames and Plotly figures out."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from ntk_game.analysis import mixtures
from ntk_game.analysis.bench import Bench
from ntk_game.analysis.diagnosis import Verdict, diagnose
from ntk_game.analysis.results import classifier_table, remarks, results
from ntk_game.data.reading import read_file as read_table_file
from ntk_game.data.reading import table_from_frame
from ntk_game.data.table import Table
from ntk_game.experiment import OWN_DATA, Experiment
from ntk_game.export.files import read_file, write_file
from ntk_game.export.findings import Findings
from ntk_game.export.run_file import read_run, run_bytes
from ntk_game.problems.rates import Constraint
from ntk_game.progress import progress_bar
from ntk_game.studies.registry import configure, find_study
from ntk_game.studies.run import OneRun, history_table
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
        """Whether the constraint was met and, if not, why."""
        return diagnose(self.run, classifier)

    def figure(self, name: str = "rates") -> "Figure":
        """One of the Play page's charts, such as rates, loss, multipliers, distance or error."""
        run = self.run
        bench = Bench(run.experiment, run.dataset.table, own_constraints=run.own_constraints)
        bench.keep(run)
        return Findings.compute(OneRun(), bench).figure(name)

    def predict(self, rows: Data, classifier: str = "shrunk", seed: int = 0) -> pd.DataFrame:
        """A decision for each row of a DataFrame or a file.

        ``prediction`` is +1 or −1, and ``outcome`` names it. A mixture draws one of its members
        for each row, and ``chance_of_positive`` says how often that draw gives +1. It describes
        the coin, not the person: it is no score, and thresholding it undoes the constraint.
        """
        if isinstance(rows, pd.DataFrame):
            frame = rows
        else:
            table = read_table_file(Path(rows))
            frame = table.frame
            _notify(table.story.notes)
        mixture, dataset = mixtures.classifier(self.run, classifier), self.run.dataset
        x = dataset.encoder.encode(frame)
        _notify(dataset.encoder.surprises(frame))
        decisions = mixture.predict(x, Experiment(seed=seed).seed)
        positive, negative = (
            name.removeprefix(f"{dataset.summary['label']}: ")
            for name in (dataset.story.positive, dataset.story.negative)
        )
        columns = {
            "prediction": decisions,
            "outcome": np.where(decisions > 0, positive, negative),
            "chance_of_positive": mixture.chance_of_positive(x),
        }
        return pd.DataFrame(columns, index=frame.index)

    def save(self, path: str | Path) -> None:
        """One file with the settings, every checkpoint and the table's rows."""
        write_file(path, run_bytes(self.run))

    def __repr__(self) -> str:
        return f"{self.verdict().headline}\n{self.table().round(4).to_string(index=False)}"


def _with_data(data: Data | None, values: dict[str, Any]) -> tuple[dict[str, Any], Table | None]:
    if isinstance(data, pd.DataFrame):
        return values | {"data": OWN_DATA}, table_from_frame(data)
    return values if data is None else values | {"data": str(data)}, None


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
    values, table = _with_data(data, ({"constraint": "none"} if constraints else {}) | settings)
    with progress_bar(progress) as bar:
        bench = Bench.of(
            Experiment(**values), table, progress=bar, own_constraints=tuple(constraints)
        )
        _notify(remarks(bench.dataset))
        return Trained(bench.run())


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
) -> Findings:
    """Compute one of the app's figures, given its options and any `Experiment` settings."""
    values, table = _with_data(data, ({"constraint": "none"} if constraints else {}) | values)
    options, experiment = configure(find_study(name), values)
    with progress_bar(progress) as bar:
        bench = Bench.of(experiment, table, progress=bar, own_constraints=tuple(constraints))
        return Findings.compute(options, bench)


def sweep(data: Data | None = None, **values: Any) -> Findings:
    """The linearization error against width and radius. ``tables["cells"]`` has a row a seed."""
    return study("sweep", data, **values)
