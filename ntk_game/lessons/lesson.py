"""The format of a lesson file. docs/teaching.md describes it for teachers."""

from functools import partial
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ntk_game.data.builtin import BUILT_IN
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.lessons.formula import evaluate, fill
from ntk_game.lessons.readings import check_name
from ntk_game.lessons.text_file import Part, Value
from ntk_game.settings import as_text
from ntk_game.studies.registry import configure, find_study
from ntk_game.studies.study import Study
from ntk_game.wording import typed

LiveChart = Literal["boundary", "orbit", "rates", "multipliers", "loss", "distance", "error"]


class Scene(Part):
    """Settings, and the charts of one study to show under them."""

    study: str = "run"
    settings: dict[str, Value] = Field(default_factory=dict)
    charts: tuple[str, ...] = ()

    def set_up(self, **values: Any) -> tuple[Study, Experiment]:
        """The study and the experiment, with these settings changed."""
        study, experiment = configure(find_study(self.study), self.settings | values)
        if experiment.data not in BUILT_IN:
            raise InputError(
                f"data cannot be {typed(experiment.data)}. Choose from {', '.join(BUILT_IN)}."
            )
        return study, experiment


class Prediction(Part):
    """The question that a student answers before anything is turned."""

    question: str
    choices: tuple[str, ...] = Field(min_length=2)
    answer: int
    """The number of the choice that is usually right, counted from 1."""
    claims: tuple[int, ...] = Field((1,), min_length=1)
    """The numbers of the claims that must hold for it to be right."""

    @model_validator(mode="after")
    def _answer_is_a_choice(self) -> Self:
        if not 1 <= self.answer <= len(self.choices):
            raise ValueError(f"answer must be a choice's number, from 1 to {len(self.choices)}")
        return self


class Control(Part):
    """The one setting that a student turns, from ``before`` to ``after``."""

    setting: str
    instruction: str
    stops: tuple[Value, ...] = Field(min_length=2, max_length=12)
    labels: tuple[str, ...] = ()
    before: Value
    after: Value

    @model_validator(mode="after")
    def _stops_agree(self) -> Self:
        # As text, since to Python true is 1, while to a link it is not.
        ends = {as_text(self.before), as_text(self.after)}
        if len(ends) < 2 or not ends <= set(map(as_text, self.stops)):
            raise ValueError("before and after must be two different stops")
        if self.labels and len(self.labels) != len(self.stops):
            raise ValueError("Give as many labels as stops, or none")
        if self.setting == "seed":
            raise ValueError("The seed is the student's to choose. Turn another setting")
        return self

    @property
    def positions(self) -> dict[str, str]:
        """Each stop as a link writes it, with its label."""
        texts = [as_text(stop) for stop in self.stops]
        return dict(zip(texts, self.labels or texts, strict=True))


class Claim(Part):
    """A conclusion, with the test that a run must pass for it to be stated."""

    measured: str
    """Only reports numbers, so it is true on any seed."""
    holds: str
    so: str
    """The conclusion. It is stated only on a seed where ``holds`` does."""


class Homework(Part):
    """A question whose answer depends on the student's seed."""

    question: str
    answer: str
    holds: str = "1"
    """What must be true for the answer's reasoning to fit its numbers."""


class Lesson(Scene):
    """One file. Reading it checks every setting and formula, and trains nothing."""

    title: str
    story: str
    live: tuple[LiveChart, ...] = ()
    gauges: dict[str, str] = Field(default_factory=dict, max_length=4)
    prediction: Prediction
    control: Control
    also: dict[str, dict[str, Value]] = Field(default_factory=dict)
    """More runs for the text to name, each by how it differs from ``after``."""
    claims: tuple[Claim, ...] = Field(min_length=1)
    idea: str
    homework: Homework | None = None

    @property
    def runs(self) -> dict[str, dict[str, Value]]:
        """The name of each run in formulas, with what it changes in the settings."""
        setting = self.control.setting
        after = {setting: self.control.after}
        more = {name: after | changes for name, changes in self.also.items()}
        return more | {"before": {setting: self.control.before}, "after": after}

    @property
    def differences(self) -> dict[str, Any]:
        """Each setting in which it departs from the defaults, but for the one that is turned."""
        _, experiment = self.set_up(**self.runs["before"])
        fixed = experiment.differences()
        return {name: value for name, value in fixed.items() if name != self.control.setting}

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if not (self.live or self.charts):
            raise ValueError("There is nothing to show. Name some charts in live or in charts")
        if not set(self.prediction.claims) <= set(range(1, len(self.claims) + 1)):
            raise ValueError(f"prediction claims must be numbers from 1 to {len(self.claims)}")
        if "seed" in self.settings:
            raise ValueError("The seed is the student's to choose. Take it out of settings")
        stops = [{self.control.setting: stop} for stop in self.control.stops]
        for changes in (*stops, *self.runs.values()):
            self.set_up(**changes)

        look_up = partial(_stand_in, list(self.runs))
        for claim in self.claims:
            evaluate(claim.holds, look_up)
            fill(claim.measured + claim.so, look_up)
        if self.homework:
            evaluate(self.homework.holds, look_up)
            fill(self.homework.answer, look_up)
        fill(self.idea, look_up)
        fill("".join(self.gauges.values()), partial(_stand_in, ["now"]))
        return self


def _stand_in(runs: list[str], name: str) -> float:
    """Check a formula's name without running anything."""
    run, _, reading = name.partition(".")
    if run not in runs:
        raise InputError(f"Here the name {typed(name)} must begin with {'. or '.join(runs)}.")
    check_name(reading)
    return 1.0
