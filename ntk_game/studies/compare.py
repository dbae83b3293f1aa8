"""Up to four pinned runs on one table, overlaid and side by side."""

from typing import Any
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pandas as pd
from pydantic import field_validator

from ntk_game.analysis.bench import Bench
from ntk_game.analysis.drift import drift
from ntk_game.analysis.history import Performance
from ntk_game.analysis.mixtures import uniform
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.figures.chart import Axis, Chart, Series
from ntk_game.figures.live import Timeline
from ntk_game.figures.style import look
from ntk_game.problems.unused import without_ignored_levels
from ntk_game.settings import CommaList, as_text, setting
from ntk_game.studies.study import Report, Study
from ntk_game.training.run import Run

MOST_PINS = 4
_OF_THE_TABLE = ("data", *TABLE_SETTINGS)


def pin_of(experiment: Experiment) -> str:
    """An experiment apart from its data, as text such as ``kappa=0.1&width=64``."""
    values = experiment.differences() | {"kappa": experiment.kappa}
    kept = {name: as_text(value) for name, value in values.items() if name not in _OF_THE_TABLE}
    return urlencode(kept, safe=",:")


def pinned_settings(pin: str) -> dict[str, Any]:
    values: dict[str, Any] = dict(parse_qsl(pin, strict_parsing=True))
    if values.keys() & set(_OF_THE_TABLE):
        raise ValueError("Pinned runs share their data, so a pin cannot choose data or columns")
    experiment = without_ignored_levels(Experiment(**values))
    return {name: value for name, value in experiment if name not in _OF_THE_TABLE}


def recall_gap(performance: Performance) -> np.ndarray:
    """The highest group's recall minus the lowest's, whatever the run's constraint."""
    # A group with no positive rows has no recall.
    groups = np.flatnonzero(performance.sizes[:-1, 1]).tolist()
    return np.ptp([performance.shares(g)["tpr"] for g in groups] or [0 * performance.loss], axis=0)


def _labels(runs: list[Run]) -> list[str]:
    """Name each run by the settings in which the runs differ."""
    names = [
        n for n in Experiment.model_fields if len({getattr(r.experiment, n) for r in runs}) > 1
    ]
    return [
        f"{'ABCD'[index]}: "
        + ", ".join(
            f"{n} {as_text(getattr(run.experiment, n)) or 'none'}" for n in names or ["kappa"]
        )
        for index, run in enumerate(runs)
    ]


class Comparison(Study):
    """Up to four runs overlaid, with their exact values."""

    name = "compare"
    chart_names = ("gap", "accuracy")
    table_names = ("values",)
    pins: CommaList[str] = setting(
        (), "Pinned runs", "Each is settings joined by &, such as kappa=0.1&width=64.",
        max_length=MOST_PINS,
    )  # fmt: skip

    @field_validator("pins")
    @classmethod
    def _readable(cls, pins: tuple[str, ...]) -> tuple[str, ...]:
        for pin in pins:
            pinned_settings(pin)
        return pins

    def report(self, bench: Bench) -> Report:
        pins = self.pins or (pin_of(bench.experiment),)
        runs = [part.run(**pinned_settings(pin)) for pin, part in bench.each(pins, "Run")]
        timelines = dict(zip(_labels(runs), map(Timeline, runs), strict=True))
        quantities = {
            "gap": ("Recall gap", recall_gap),
            "accuracy": ("Accuracy", lambda performance: performance.accuracy),
        }
        charts = {}
        for key, (title, read) in quantities.items():
            lines = [
                Series(label, timeline.steps[1:], read(timeline.mixture)[1:], **look(index))
                for index, (label, timeline) in enumerate(timelines.items())
            ]
            ends = "; ".join(f"{line.name[0]} {line.y[-1]:.1%}" for line in lines)
            summary = f"Each run's mixture so far, on the training rows. At the end: {ends}."
            charts[key] = Chart(title, Axis("Step t"), Axis(title, percent=True), lines, summary)
        rows = []
        for label, run in zip(timelines, runs, strict=True):
            row: dict[str, Any] = {"Run": label}
            for split in ("train", "test"):
                found = uniform(run).performance(split)
                row |= {
                    f"{t}, {split} (%)": 100 * float(read(found)) for t, read in quantities.values()
                }
            distance, error, _ = drift(run)
            rows.append(row | {"Distance": distance[-1], "Mean |y − y⁰|": error[-1]})
        return Report(charts, {"values": pd.DataFrame(rows)})
