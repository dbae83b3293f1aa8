"""The lessons, with every prediction and every stop. Nothing of the homework's key is in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ntk_game.charts.to_plotly import Json
from ntk_game.errors import InputError
from ntk_game.lessons import attempt as wording
from ntk_game.lessons.attempt import AT_THE_START, Attempt
from ntk_game.lessons.course import find_file
from ntk_game.lessons.lesson import Lesson
from ntk_game.lessons.seeded_lesson import (
    SeededLesson,
    refuse_missing_charts,
    refuse_missing_live_charts,
)
from ntk_game.runner.pool import Job
from ntk_game.runner.runner import Runner
from ntk_game.site.recorder import Recorder, figure_json
from ntk_game.site.tree import Choice, Control, fork, fork_on_hidden, link_text
from ntk_game.web.markup import render


@dataclass(frozen=True)
class LessonsPage:
    """One job for each lesson on each seed."""

    lessons: Mapping[str, Lesson]
    recorder: Recorder

    def tree(self, seeds: Mapping[str, Sequence[int]]) -> Json:
        """Lesson and seed, given each lesson's seeds."""

        def by_seed(name: str) -> Json:
            return fork("seed", seeds[name], seeds[name][0], partial(self.job, name))

        return fork("lesson", self.lessons, next(iter(self.lessons)), by_seed)

    def job(self, name: str, seed: int) -> Job:
        """Gives the forks for all that a student can do."""
        lesson = self.lessons[name]

        def work(runner: Runner) -> Json:
            try:
                return self._screens(name, SeededLesson(lesson, seed, runner))
            except InputError as error:
                raise InputError(f"{find_file(name).name} has a fault. {error}") from None

        usual = Runner.of(lesson.set_up(**lesson.runs["after"])[1])
        return Job(work, len(lesson.control.stops) * self.recorder.seconds(usual), "Lessons")

    def _screens(self, name: str, seeded: SeededLesson) -> Json:
        lesson = seeded.lesson
        views = {stop: self._view(name, seeded, stop) for stop in lesson.control.positions}
        guesses = [None, *range(1, len(lesson.prediction.choices) + 1)]

        def screen(hides_guess: bool, guess: int | None, value: str | None, open_: bool) -> Json:
            attempt = Attempt(lesson, guess, value, open_, must_predict=not hides_guess)
            words, drawn = views[attempt.position]
            return drawn | {"html": render("lesson", **words, **self._steps(name, seeded, attempt))}

        def by_guess(hides_guess: bool) -> Json:
            return fork("guess", guesses, None, partial(by_value, hides_guess))

        def by_value(hides_guess: bool, guess: int | None) -> Json:
            return fork("value", [None, *views], None, partial(by_explained, hides_guess, guess))

        def by_explained(*state: Any) -> Json:
            return fork("explained", (False, True), False, partial(screen, *state))

        return fork_on_hidden("guess", by_guess)

    def _view(self, name: str, seeded: SeededLesson, stop: str) -> tuple[Json, Json]:
        """The words and the drawings that depend only on the control's position."""
        lesson = seeded.lesson
        readings = seeded.readings(**{lesson.control.setting: stop})
        story = readings.runner.dataset.story
        drawn: Json = {}
        charts = []
        if lesson.live:
            refuse_missing_live_charts(lesson, readings.runner.begin())
            recording = self.recorder.record(readings.runner, lesson.stage)
            drawn["player"] = {"recording": recording, "family": f"{name} {seeded.seed}"}
        if lesson.charts:
            refuse_missing_charts(lesson, readings.report)
            charts = [readings.report.charts[chart] for chart in lesson.charts]
            drawn["figures"] = self.recorder.folder.add_json(list(map(figure_json, charts)))
        words = {
            "charts": charts,
            "gauges": seeded.gauges(stop),
            "captions": lesson.captions(story),
        }
        return words, drawn

    def _steps(self, name: str, seeded: SeededLesson, attempt: Attempt) -> Json:
        lesson = seeded.lesson
        menu = {
            each: Choice(
                f"{number}. {other.title}", link_text({"lesson": each} | AT_THE_START), each == name
            )
            for number, (each, other) in enumerate(self.lessons.items(), 1)
        }
        later = list(menu)[list(menu).index(name) + 1 :]
        guesses = [
            Choice(text, link_text({"guess": number}), number == attempt.guess)
            for number, text in enumerate(lesson.prediction.choices, 1)
        ]
        stops = [
            Choice(label, link_text(attempt.turning_to(stop)), stop == attempt.position)
            for stop, label in lesson.control.positions.items()
        ]
        field = lesson.turned
        return {
            "wording": wording,
            "lesson": lesson,
            "attempt": attempt,
            "seed": seeded.seed,
            "menu": list(menu.values()),
            "here": menu[name],
            "following": menu[later[0]] if later else None,
            "guesses": guesses,
            "control": Control("value", field.title or "", field.description or "", stops),
            "explanation": attempt.explanation(seeded) if attempt.has_acted else None,
        }
