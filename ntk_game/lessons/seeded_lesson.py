"""A lesson on one seed: its runs, and its text with their numbers filled in."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ntk_game.errors import InputError
from ntk_game.lessons.formula import evaluate, fill
from ntk_game.lessons.lesson import Lesson, Scene
from ntk_game.lessons.readings import Readings
from ntk_game.runner.runner import Runner
from ntk_game.studies.study import Report
from ntk_game.training.run import Run
from ntk_game.wording import capitalised, typed

EXCEPTION = "**This seed is an exception.** It does not bear out the usual conclusion: “{}”"
UNUSUAL_ANSWER = " **This seed is an exception:** its numbers do not fit that reasoning."


class Conclusion(NamedTuple):
    """A claim's or an answer's text, and whether this seed bears it out."""

    holds: bool
    text: str


def refuse_missing_charts(scene: Scene, report: Report) -> None:
    """Raise if a lesson names a chart that its study did not draw."""
    for name in set(scene.charts) - report.charts.keys():
        raise InputError(
            f"The study {scene.study} has no chart {typed(name)}. "
            f"It has: {', '.join(report.charts)}."
        )


def refuse_missing_live_charts(lesson: Lesson, run: Run) -> None:
    """Raise if a lesson names a live chart that this run cannot have."""
    if "boundary" in lesson.live and not run.dataset.axes_2d:
        raise InputError("live: the chart boundary needs data with just two inputs.")
    if "multipliers" in lesson.live and not run.task.rates:
        raise InputError("live: the chart multipliers needs a constraint.")


@dataclass(frozen=True, eq=False)
class SeededLesson:
    """Each run is trained when a formula first names it."""

    lesson: Lesson
    seed: int
    runner: Runner
    """Gives its progress bar and its limit. None of its settings is used."""
    _readings: dict[Any, Readings] = field(default_factory=dict)
    _numbers: dict[str, float] = field(default_factory=dict)

    def readings(self, **changes: Any) -> Readings:
        """The numbers of the lesson's run with these settings changed."""
        study, experiment = self.lesson.on_seed(self.seed, **changes)
        fresh = Readings(study, self.runner.using(**dict(experiment)))
        return self._readings.setdefault((study, experiment), fresh)

    def look_up(self, name: str) -> float:
        """The number that a name such as ``after.gap`` stands for."""
        run, _, reading = name.partition(".")
        if name not in self._numbers:
            self._numbers[name] = self.readings(**self.lesson.runs[run])(reading)
        return self._numbers[name]

    def gauges(self, position: Any) -> dict[str, str]:
        """The lesson's headline figures with its control at ``position``."""
        now = self.readings(**{self.lesson.control.setting: position})
        return {
            title: fill(text, lambda name: now(name.removeprefix("now.")))
            for title, text in self.lesson.gauges.items()
        }

    def conclusions(self) -> list[Conclusion]:
        """Each claim's numbers, with its conclusion only if they bear it out."""
        conclusions = []
        for claim in self.lesson.claims:
            holds = evaluate(claim.holds, self.look_up) > 0
            conclusion = claim.so if holds else EXCEPTION.format(claim.so)
            conclusions.append(Conclusion(holds, self.fill(f"{claim.measured} {conclusion}")))
        return conclusions

    def answers(self) -> list[Conclusion]:
        """The homework's answer, if there is homework."""
        if not (homework := self.lesson.homework):
            return []
        holds = evaluate(homework.holds, self.look_up) > 0
        figures = [
            f"{capitalised(each.ask)}: {self.fill(each.value)}." for each in homework.figures
        ]
        text = " ".join([*figures, self.fill(homework.answer)])
        return [Conclusion(holds, text if holds else text + UNUSUAL_ANSWER)]

    def fill(self, text: str) -> str:
        """The text with this seed's numbers in its blanks."""
        return fill(text, self.look_up)

    def rehearse(self) -> None:
        """Work out all that the lesson shows besides its claims, to find faults before a class."""
        lesson = self.lesson
        self.gauges(lesson.control.before)
        self.fill(lesson.idea)
        if lesson.live:
            for stop in lesson.control.stops:
                run = self.readings(**{lesson.control.setting: stop}).runner.begin()
                refuse_missing_live_charts(lesson, run)
        if lesson.charts:
            refuse_missing_charts(lesson, self.readings(**lesson.runs["after"]).report)
