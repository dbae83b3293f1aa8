"""The story, with every stop of every slider."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from ntk_game.charts.to_plotly import Json
from ntk_game.lessons.story import Step, story
from ntk_game.runner.pool import Job
from ntk_game.runner.runner import Runner
from ntk_game.site.options import SiteOptions
from ntk_game.site.recorder import WIDTHS, Recorder, still_cards
from ntk_game.site.tree import Choice, Control, fork, link_text, number_labels
from ntk_game.web.markup import render
from ntk_game.web.titles import PAGE_TITLES

Tried = tuple[int, ...]


def _stops(step: Step) -> tuple[float | None, ...]:
    return step.slider.stops if step.slider else (None,)


def _every_tried() -> list[Tried]:
    """Each set of widths that a reader can have left behind, in rising order."""
    turning = (step for step in story().steps if step.turns_width)
    widths = sorted({int(stop or 0) for step in turning for stop in _stops(step)})
    return [some for count in range(len(widths) + 1) for some in combinations(widths, count)]


@dataclass(frozen=True)
class StoryPage:
    """One job for each step."""

    options: SiteOptions
    recorder: Recorder

    def tree(self) -> Json:
        """Seed and step. The slider's stops fork inside each job."""
        seeds = self.options.play_seeds
        numbers = range(1, len(story().steps) + 1)
        return fork(
            "seed", seeds, seeds[0], lambda seed: fork("step", numbers, 1, partial(self._job, seed))
        )

    def _job(self, seed: int, number: int) -> Job:
        step = story().steps[number - 1]
        runners = {stop: Runner.of(story().experiment(step, stop, seed)) for stop in _stops(step)}

        def work(own: Runner) -> Json:
            branches = {
                stop: self._screens(number, replace(runners[stop], progress=part.progress), stop)
                for stop, part in own.each(list(runners))
            }
            start = step.slider.start if step.slider else None
            return fork("value", branches, start, branches.__getitem__)

        return Job(work, sum(map(self.recorder.seconds, runners.values())), "The story")

    def _screens(self, number: int, runner: Runner, stop: float | None) -> Json:
        step = story().steps[number - 1]
        recording = self.recorder.record(runner, step.stage())
        outcome = step.outcome(runner)

        def screen(tried: Tried) -> Json:
            # A width that the reader leaves behind leaves a dot.
            leaving = {"tried": tuple(sorted({*tried, runner.experiment.width}))}

            def move(**values: object) -> dict[str, str | None]:
                return link_text(values | leaving if step.turns_width else values)

            slider = None
            if step.slider:
                labels = number_labels(step.slider.stops).items()
                choices = [Choice(label, move(value=each), each == stop) for each, label in labels]
                slider = Control("value", step.slider.label, "", choices)
            count = len(story().steps)
            others = [page for page in self.options.pages if page != "story"]
            html = render(
                "story",
                step=step,
                number=number,
                count=count,
                slider=slider,
                outcome=outcome,
                back=move(step=number - 1, value=None),
                forward=move(step=number % count + 1, value=None),
                ways_on={page: PAGE_TITLES[page] for page in others if number == count},
            )
            stills = still_cards(runner, step.stage(tried))
            return {"html": html, "player": {"recording": recording, "stills": stills}}

        if step.turns_width or WIDTHS in step.cards:
            return fork("tried", _every_tried(), (), screen)
        return screen(())
