"""The format of a lesson file. docs/teaching.md describes it for teachers."""

from functools import cached_property, partial
from typing import Any, Literal, Self

from pydantic import Field, model_validator
from pydantic.fields import FieldInfo

from ntk_game.data.builtin import BUILT_IN
from ntk_game.data.table import Story
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.lessons.formula import evaluate, fill, measure
from ntk_game.lessons.readings import check_name
from ntk_game.lessons.text_file import Part, Value
from ntk_game.settings import as_text
from ntk_game.studies.play.deck import USUAL_EXTRAS, Stage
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


class Figure(Part):
    """A number that a student reports, and that can be marked."""

    ask: str
    """What follows the word "Report"."""
    value: str
    """One blank, such as ``{{after.gap | points}}``."""
    leeway: float = Field(0, ge=0, le=1)
    """The share by which a student may be off, if that is more than the last digit shown."""


class Homework(Part):
    """Numbers that depend on the student's seed, and a question that asks for a reason."""

    figures: tuple[Figure, ...] = ()
    question: str
    answer: str
    holds: str = "1"
    """What must be true for the answer's reasoning to fit its numbers."""

    @property
    def in_full(self) -> str:
        """The figures to report and the question, as one paragraph."""
        asks = "; ".join(figure.ask for figure in self.figures)
        return f"Report {asks}. {self.question}" if asks else self.question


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

    def on_seed(self, seed: int, **changes: Any) -> tuple[Study, Experiment]:
        """Like `set_up`. In a study over ten seeds, a student's 3 stands for 30 to 39."""
        count = self._seed_count
        return self.set_up(**{"seed": seed % (2**32 // count) * count} | changes)

    @cached_property
    def _seed_count(self) -> int:
        return max(self.set_up(**changes)[0].seed_count for changes in self._variations)

    @property
    def _variations(self) -> list[dict[str, Value]]:
        stops = [{self.control.setting: stop} for stop in self.control.stops]
        return [*stops, *self.runs.values()]

    @property
    def turned(self) -> FieldInfo:
        """The declaration of the control's setting."""
        declared = find_study(self.study).model_fields | Experiment.model_fields
        return declared[self.control.setting]

    @property
    def stage(self) -> Stage:
        """The map has the twin's boundary only in a lesson that is about the twin."""
        if {"error", "distance"}.isdisjoint(self.live):
            return Stage(self.live)
        return Stage(self.live, extras=(*USUAL_EXTRAS, "twin"))

    def captions(self, story: Story) -> list[str]:
        """Its data, and each departure from the defaults but for the setting that is turned."""
        study, experiment = self.set_up(**self.runs["before"])
        uses_data = "data" not in study.unused(experiment)
        parts = [f"Data: {story.title}"] if uses_data else []
        for name, value in experiment.differences().items():
            if name not in ("data", self.control.setting):
                shown = Experiment.choices(name).get(value, as_text(value))
                parts.append(f"{Experiment.title_of(name)}: {shown}")
        settings = ". ".join(["This lesson sets its own run", *parts]) + "."
        return [story.text, settings] if uses_data else [settings]

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if not (self.live or self.charts):
            raise ValueError("There is nothing to show. Name some charts in live or in charts")
        if not set(self.prediction.claims) <= set(range(1, len(self.claims) + 1)):
            raise ValueError(f"prediction claims must be numbers from 1 to {len(self.claims)}")
        if "seed" in self.settings:
            raise ValueError("The seed is the student's to choose. Take it out of settings")
        for changes in self._variations:
            self.set_up(**changes)

        look_up = partial(_stand_in, list(self.runs))
        for claim in self.claims:
            evaluate(claim.holds, look_up)
            fill(claim.measured + claim.so, look_up)
        if self.homework:
            evaluate(self.homework.holds, look_up)
            fill(self.homework.answer, look_up)
            for figure in self.homework.figures:
                measure(figure.value, look_up)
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
