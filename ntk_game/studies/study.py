"""A study is a recipe for figures. With an experiment, it is all that is needed to redo them."""

import re
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd

from ntk_game.analysis.bench import Bench
from ntk_game.figures.chart import Chart
from ntk_game.settings import Settings


@dataclass(frozen=True, eq=False)
class Report:
    """What a study found. Keys are short, stable names, which exports refer to."""

    charts: dict[str, Chart] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    """Findings as plain sentences, with this study's numbers."""
    numbers: dict[str, Any] = field(default_factory=dict)
    """Headline values, for lessons and tests."""


class Study(Settings):
    """Its fields are its options: declare them with `setting`, and bound every one.

    Their names are link parameters and flags, so they must differ from the experiment's.
    """

    name: ClassVar[str]
    """What ``ntk-game study`` and `ntk_game.study` call it."""
    chart_names: ClassVar[tuple[str, ...]] = ()
    table_names: ClassVar[tuple[str, ...]] = ()
    """All that its report may hold, so that a slip is refused before the work. N is any number."""
    experiment_defaults: ClassVar[dict[str, Any]] = {}
    """Where its experiment's defaults differ from `Experiment`'s."""

    @classmethod
    def may_draw(cls, name: str) -> bool:
        return name in cls.chart_names or re.sub(r"-\d+$", "-N", name) in cls.chart_names

    def report(self, bench: Bench) -> Report:
        raise NotImplementedError
