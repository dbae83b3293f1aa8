"""For a study that compares on one seed: the same comparison on several."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import pandas as pd

from ntk_game.evaluation.intervals import interval
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.study import Report, Study

SEED_TABLES = ("seeds", "over-seeds")


class RepeatableStudy(Study):
    """A subclass gives `one_seed`, and lists `SEED_TABLES` among its tables."""

    seeds: int = setting(
        1,
        "Seeds",
        "With more than one, two tables give each figure for each seed, and its mean and interval.",
        ge=1,
        le=100,
    )

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """A page shows one seed. In its link, ``seeds`` belongs to another of its sections."""
        return super().of({**values, "seeds": 1})

    def one_seed(self, runner: Runner) -> Report:
        """Its ``numbers`` are the figures that are compared over seeds."""
        raise NotImplementedError

    def report(self, runner: Runner) -> Report:
        if self.seeds == 1:
            return self.one_seed(runner)
        seeds = runner.seeds(self.seeds)
        parts = runner.each(seeds, "Seed")
        reports = [self.one_seed(part.using(seed=seed)) for seed, part in parts]
        figures = pd.DataFrame([report.flat_numbers() for report in reports])
        means = pd.DataFrame({"figure": figures.columns, **interval(figures)._asdict()})
        figures.insert(0, "seed", seeds)

        first = reports[0]
        note = (
            f"The table over-seeds has the means of {self.seeds} seeds, with 95% intervals. The "
            f"charts and the other notes are of seed {seeds[0]} alone."
        )
        return replace(
            first,
            tables=first.tables | {"seeds": figures, "over-seeds": means},
            notes=first.notes | {"seeds": note},
        )
