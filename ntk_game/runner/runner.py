"""The workbench on which a family of runs is computed: one table, one cache, one progress bar."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ntk_game.data.dataset import Dataset, find_table, load_dataset
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.evaluation.history import history
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.problems.rates import Constraint
from ntk_game.training.driver import advance
from ntk_game.training.run import Run, start

T = TypeVar("T")

Progress = Callable[[float, str], None]
"""Told the share of the work that is done and what is going on. It may raise to stop the work."""

SLICE_SECONDS = 0.1
OPERATIONS_PER_SECOND = 5e10
SECONDS_PER_STEP = 8e-6
"""With the figure above, a rough model of one laptop core. It only decides what to refuse."""


def silent(share: float, text: str) -> None:
    """The `Progress` that shows nothing."""


def estimated_seconds(run: Run) -> float:
    """The time to train a run and measure its checkpoints."""
    scoring = len(run.task.rows("train").inputs) * run.row_operations
    operations = run.experiment.steps * run.step_operations + run.planned_checkpoints * scoring
    return operations / OPERATIONS_PER_SECOND + run.experiment.steps * SECONDS_PER_STEP


@dataclass(frozen=True, eq=False)
class Runner:
    experiment: Experiment
    table: Table
    progress: Progress = silent
    limit_seconds: float = 24 * 3600
    """Work estimated to take longer is refused. The app sets a much lower limit."""
    own_constraints: tuple[Constraint, ...] = ()

    @classmethod
    def of(cls, experiment: Experiment, table: Table | None = None, **options: Any) -> "Runner":
        return cls(experiment, table or find_table(experiment), **options)

    def using(self, **settings: Any) -> "Runner":
        """The same bench with other settings. Giving ``data`` also changes the table."""
        if settings.get("data", self.experiment.data) == self.experiment.data:
            return replace(self, experiment=self.experiment.replace(**settings))
        unset = {name: getattr(Experiment(), name) for name in TABLE_SETTINGS}
        experiment = self.experiment.replace(**unset | settings)
        return replace(self, experiment=experiment, table=find_table(experiment))

    def unconstrained(self) -> "Runner":
        return replace(self, experiment=self.experiment.unconstrained())

    def each(self, items: Sequence[T], text: str = "") -> Iterator[tuple[T, "Runner"]]:
        """Pair each item with a bench whose progress fills that item's part of the bar."""
        for index, item in enumerate(items):

            def progress(share: float, inner: str, index: int = index) -> None:
                label = f"{text} {index + 1} of {len(items)}" if text else inner
                self.progress((index + share) / len(items), label)

            progress(0, "")
            yield item, replace(self, progress=progress)

    @property
    def dataset(self) -> Dataset:
        return load_dataset(self.experiment, self.table)

    def refuse_if_longer(self, seconds: float, way_out: str) -> None:
        if seconds > self.limit_seconds:
            raise InputError(
                f"This would take about {seconds / 60:,.0f} minutes, and the limit here is "
                f"{self.limit_seconds / 60:,.0f}. {way_out}"
            )

    def begin(self) -> Run:
        """The experiment's run, as far as anyone has taken it on this table."""
        run = self.table.memo.get(self._key) or start(
            self.experiment, self.table, self.own_constraints
        )
        self.refuse_if_longer(estimated_seconds(run), "Lower steps, width or batch_size.")
        return run

    def keep(self, run: Run) -> None:
        self.table.memo.put(self._key, run, run.nbytes)

    def run(self, *, measured: bool = True, **settings: Any) -> Run:
        """The finished run with these settings changed. Interrupted work is picked up again.

        Pass ``measured=False`` if few of its checkpoints will be looked at.
        """
        if settings:
            return self.using(**settings).run(measured=measured)
        run = self.begin()
        while not run.finished:
            self.progress(run.step / run.experiment.steps, "Training")
            run = advance(run, seconds=SLICE_SECONDS)
            self.keep(run)
            if measured:
                history(run)
        return run

    @property
    def _key(self) -> tuple[Any, ...]:
        return "run", self.experiment, self.own_constraints
