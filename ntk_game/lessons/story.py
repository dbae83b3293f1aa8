"""The story: a few steps, each with one picture, at most one control, and claims that are tests."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ntk_game.experiment import Experiment
from ntk_game.lessons.formula import evaluate, fill
from ntk_game.lessons.readings import Readings
from ntk_game.lessons.text_file import Part, Value, read_toml
from ntk_game.resources import ASSETS
from ntk_game.runner.runner import Runner
from ntk_game.studies.play.card import Extra
from ntk_game.studies.play.deck import Stage
from ntk_game.studies.play.one_run import OneRun

RUN_SECONDS = 5


class Slider(Part):
    """The one setting that the reader turns."""

    setting: Literal["start_price", "kappa", "radius", "width"]
    label: str
    stops: tuple[float, ...]
    start: float

    @model_validator(mode="after")
    def _starts_on_a_stop(self) -> Self:
        if self.start not in self.stops:
            raise ValueError("start must be one of the stops")
        return self


class Finding(Part):
    """A conclusion, which is stated only of a run that bears it out."""

    holds: str
    so: str
    usual_at: tuple[float, ...] = ()
    """The stops at which it is the first to hold, on every seed that the tests try."""


class Step(Part):
    """One screen. Formulas name the readings of the run on it, without a prefix."""

    title: str
    text: str
    settings: dict[str, Value] = Field(default_factory=dict)
    cards: tuple[str, ...]
    extras: tuple[Extra, ...] = ()
    plays: bool = False
    """Whether each run is played from its start, or shown finished."""
    slider: Slider | None = None
    measured: str = ""
    """Only reports numbers, so it is true of any run."""
    findings: tuple[Finding, ...] = ()

    @property
    def turns_width(self) -> bool:
        """Then each width that the reader leaves behind leaves a dot."""
        return self.slider is not None and self.slider.setting == "width"

    def stage(self, tried: Sequence[int] = ()) -> Stage:
        """Its cards, for a reader who has tried these widths."""
        return Stage(
            self.cards,
            layout="story",
            extras=self.extras,
            tried=tried,
            starts_itself=self.plays,
            seconds=RUN_SECONDS,
        )

    def finding(self, runner: Runner) -> Finding | None:
        """The first that the runner's run bears out."""
        readings = _readings(runner)
        return next((each for each in self.findings if evaluate(each.holds, readings) > 0), None)

    def outcome(self, runner: Runner) -> str:
        """What happened in the runner's run, in a sentence or two."""
        finding = self.finding(runner)
        return fill(f"{self.measured} {finding.so if finding else ''}", _readings(runner)).strip()


class Story(Part):
    """The whole of ``assets/story.toml``."""

    settings: dict[str, Value]
    steps: tuple[Step, ...]

    def experiment(self, step: Step, value: float | None = None, seed: int = 0) -> Experiment:
        """The run of one step, with its slider at ``value``, or else at its start."""
        settings: dict[str, Any] = self.settings | step.settings | {"seed": seed}
        if slider := step.slider:
            settings[slider.setting] = slider.start if value is None else value
        return Experiment(**settings)


def _readings(runner: Runner) -> Readings:
    return Readings(OneRun(), runner)


@cache
def story() -> Story:
    """The file, read once."""
    return read_toml(Story, ASSETS / "story.toml")
