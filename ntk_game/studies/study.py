"""A study is a recipe for figures. With an experiment, it is all that is needed to redo them."""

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
    """What ``ntk-game figure`` and `ntk_game.study` call it."""
    experiment_defaults: ClassVar[dict[str, Any]] = {}
    """Where its experiment's defaults differ from `Experiment`'s."""

    def report(self, bench: Bench) -> Report:
        raise NotImplementedError
