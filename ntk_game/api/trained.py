"""Train a run, or reopen one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ntk_game.api.arguments import Data, given_values, new_rows, notify, running
from ntk_game.api.shipped import Shipped
from ntk_game.api.snapshot import Snapshot
from ntk_game.data.dataset import Dataset, data_file
from ntk_game.errors import InputError
from ntk_game.evaluation import mixtures
from ntk_game.evaluation.history import measured_run
from ntk_game.evaluation.picking import pick
from ntk_game.evaluation.results import classifier_table, history_table, results
from ntk_game.evaluation.verdict.verdict import Verdict, diagnose, judge
from ntk_game.experiment import Experiment
from ntk_game.export.files import check_outputs, read_bytes, write_file
from ntk_game.export.run_file import read_run, run_bytes
from ntk_game.export.shipping.model_file import Shipment
from ntk_game.export.study_result import StudyResult
from ntk_game.problems.levels import check_levels
from ntk_game.problems.rates import Constraint
from ntk_game.runner.runner import Runner
from ntk_game.studies.play.one_run import OneRun
from ntk_game.studies.selection.candidates import Candidates
from ntk_game.training.idle_settings import idle_settings
from ntk_game.training.run import Run

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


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
        """Each classifier's exact expected figures on each split.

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
        """One row a checkpoint: its figures on the training rows, then ``test loss`` and so on.

        Example:
            >>> loss = trained.history()["loss"]
            >>> bool(loss.iloc[-1] < loss.iloc[0])
            True
        """
        return history_table(self.run)

    def network(self, which: str | int = "last") -> Snapshot:
        """One network's weights, with its outputs y and y⁰.

        Args:
            which: ``last``, ``best``, ``averaged``, or a step, for the last checkpoint up to it.

        Example:
            >>> trained.network(1000).weights.shape
            (3, 201)
        """
        picked = pick(self.run, which)
        mixture = picked.mixture
        if picked.name in ("uniform", "shrunk"):
            raise InputError(
                f"{picked.name} is a mixture of networks. Choose last, best, averaged or a step."
            )
        (member,) = mixture.members
        checkpoint = mixture.source.checkpoints[member]
        theta = checkpoint.state.theta
        return Snapshot(checkpoint.step, self.run.model, theta, self.dataset.features)

    def encode(self, rows: Data, **reading: Any) -> pd.DataFrame:
        """Rows as the network sees them: a column for each feature, and each row of length 1.

        Args:
            rows: As for `predict`.
            **reading: As for `predict`.

        Example:
            >>> list(trained.encode(trained.dataset.test.rows))[-1]
            'constant'
        """
        new = new_rows(rows, self.dataset.schema, reading)
        notify(new.notes)
        encoder = self.dataset.encoder
        index = rows.index if isinstance(rows, pd.DataFrame) else None
        return pd.DataFrame(encoder.encode(new.inputs), index, encoder.feature_names)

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

    def ship(self, classifier: str | int | None = None, epsilon: float = 0.0) -> Shipped:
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
    values = given_values(data, constraints, settings)
    experiment = Experiment(**values)
    check_levels(experiment, values)
    notify(idle_settings(experiment))
    with running(data, experiment, constraints, progress) as runner:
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
