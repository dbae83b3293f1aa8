"""Computes the runs of an experiment and of its variations: cached, in slices, within a limit."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self, TypeVar

from ntk_game.data.dataset import Dataset, find_table, load_dataset
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.problems.rates import Constraint
from ntk_game.progress import Progress, silent
from ntk_game.runner.cache import Key, cache
from ntk_game.runner.cost import duration, estimated_seconds
from ntk_game.training.driver import advance
from ntk_game.training.run import Run, start

T = TypeVar("T")

SLICE_SECONDS = 0.1
"""Training stops this often, to report progress and to let itself be stopped."""


@dataclass(frozen=True, eq=False)
class Runner:
    """An experiment on its table, with a progress bar and a limit on the work."""

    experiment: Experiment
    table: Table
    progress: Progress = silent
    limit_seconds: float = 24 * 3600
    """Work estimated to take longer is refused. The app sets a much lower limit."""
    own_constraints: tuple[Constraint, ...] = ()
    asker: str = ""
    """The visitor whose request this is. If there is one, long work goes to a worker process."""

    PORTABLE: ClassVar = ("experiment", "limit_seconds", "own_constraints")
    """What a worker that has the table needs to make a runner like this one."""

    @classmethod
    def of(cls, experiment: Experiment, table: Table | None = None, **options: Any) -> Self:
        """On the table that the experiment names, unless one is given."""
        return cls(experiment, table or find_table(experiment), **options)

    @classmethod
    def of_run(cls, run: Run, **options: Any) -> Self:
        """For variations of a run that exists."""
        return cls(
            run.experiment, run.dataset.table, own_constraints=run.own_constraints, **options
        )

    def using(self, **settings: Any) -> Self:
        """The same runner with other settings. Giving ``data`` also changes the table."""
        if settings.get("data", self.experiment.data) == self.experiment.data:
            return replace(self, experiment=self.experiment.replace(**settings))
        experiment = self.experiment.with_defaults(TABLE_SETTINGS).replace(**settings)
        return replace(self, experiment=experiment, table=find_table(experiment))

    def unconstrained(self) -> Self:
        """The same at κ = 0."""
        return replace(self, experiment=self.experiment.unconstrained())

    def seeds(self, count: int) -> list[int]:
        """The experiment's seed and those after it."""
        return [(self.experiment.seed + offset) % 2**32 for offset in range(count)]

    def each(self, items: Sequence[T], text: str = "") -> Iterator[tuple[T, Self]]:
        """Pair each item with a runner whose progress fills that item's part of the bar."""

        def report(index: int, share: float, inner_text: str) -> None:
            label = f"{text} {index + 1} of {len(items)}" if text else inner_text
            self.progress((index + share) / len(items), label)

        for index, item in enumerate(items):
            report(index, 0, "")
            yield item, replace(self, progress=partial(report, index))

    @cached_property
    def dataset(self) -> Dataset:
        """The table, labelled, split and encoded as the experiment says."""
        return load_dataset(self.experiment, self.table)

    def refuse_if_longer(self, seconds: float, way_out: str) -> None:
        """Raise if this estimate is past the limit. ``way_out`` is a sentence on what to lower."""
        if seconds > self.limit_seconds:
            raise InputError(
                f"This would take about {duration(seconds)}, and the limit here is "
                f"{duration(self.limit_seconds)}. {way_out}"
            )

    def fetch(self, name: Hashable, compute: Callable[[], T]) -> T:
        """Something that follows from this experiment and table, computed once for everyone."""
        return cache.fetch(self._key(name), compute, waiting=lambda: self.progress(0, "Working"))

    def peek(self, name: Hashable) -> Any:
        """What `fetch` has under this name already, or None."""
        return cache.get(self._key(name))

    def begin(self) -> Run:
        """The experiment's run, as far as anyone has taken it on this table."""
        run = self.fetch("run", partial(start, self.experiment, self.table, self.own_constraints))
        self.refuse_if_longer(estimated_seconds(run), "Lower steps, width or batch_size.")
        return run

    def keep(self, run: Run) -> None:
        """Make this the experiment's run, for everyone who has its table."""
        cache.put(self._key("run"), run)

    def advance(self, run: Run, steps: int | None = None, seconds: float = SLICE_SECONDS) -> Run:
        """One slice of the experiment's run. If another thread is ahead or at work, its result."""
        key = self._key("run")
        with cache.turn(key) as is_ours:
            shared = cache.get(key)
            if shared and shared.step > run.step:
                return shared
            if is_ours:
                run = advance(run, steps, seconds=seconds)
                self.keep(run)
        return run

    def run(self, after_slice: Callable[[Run], object] = lambda run: None) -> Run:
        """The experiment's finished run. Interrupted work is picked up again."""

        def take_slice(run: Run) -> Run:
            run = self.advance(run)
            after_slice(run)
            return run

        return self._in_slices(self.begin(), take_slice, "Training")

    def finish(self, run: Run, text: str = "Training") -> Run:
        """Take any other run to its end. It is not cached."""
        return self._in_slices(run, partial(advance, seconds=SLICE_SECONDS), text)

    def _in_slices(self, run: Run, take_slice: Callable[[Run], Run], text: str) -> Run:
        while not run.finished:
            self.progress(run.step / run.experiment.steps, text)
            run = take_slice(run)
        return run

    def _key(self, name: Hashable) -> Key:
        return self.table, name, self.experiment, self.own_constraints
