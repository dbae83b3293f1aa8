"""What there is to look at while a study is at work: one run, and then its first seeds."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ntk_game.errors import InputError
from ntk_game.export.study_result import StudyResult
from ntk_game.runner.runner import Runner
from ntk_game.studies.play.one_run import OneRun
from ntk_game.studies.play.timeline import Timeline
from ntk_game.studies.study import Study
from ntk_game.training.run import Run
from ntk_game.ui.frame import server
from ntk_game.ui.frame.show import show_so_far
from ntk_game.ui.player.playback import Playback

ONE_RUN_SECONDS = 0.4
FIRST_SECONDS = 0.8
"""Shorter work is over before a chart could be read."""
LEAST_SECONDS = 2
GROWTH = 2

Working = Callable[[], AbstractContextManager[Runner]]


@dataclass
class RunSoFar:
    """Shows the experiment's run, if a study is training it in this process."""

    study: Study
    runner: Runner
    drawn: int = 0
    """The checkpoints in the chart on screen."""
    due: float = field(default_factory=lambda: time.monotonic() + FIRST_SECONDS)

    def __call__(self, place: DeltaGenerator) -> None:
        if self.study.is_long or isinstance(self.study, OneRun):
            return  # `early_looks` shows the first, and the player the second
        run = self.runner.peek("run")
        if not run or run.finished or time.monotonic() < self.due:
            return
        # Each drawing makes the chart blink, so it waits until there is much more to show.
        if len(run.checkpoints) > max(1, GROWTH * self.drawn):
            self.drawn = len(run.checkpoints)
            self.due = time.monotonic() + LEAST_SECONDS
            _show_run(place, run, key=f"so_far_{self.study.name}_{self.drawn}")


@contextmanager
def early_looks(study: Study, runner: Runner, working: Working) -> Iterator[None]:
    """For a long study. They stand under the progress bar, which ``working`` draws."""
    if not (study.is_long and server.is_serving()) or runner.peek(study):
        yield
        return
    above = st.container()
    below = st.empty()
    try:
        with suppress(InputError):  # the study may not use the setting that is refused
            _show_one_run(below, runner, key=f"one_run_{study.name}")
        with above:
            _show_first_seeds(below, study, runner, working)
            yield
    finally:
        below.empty()


def _show_one_run(place: DeltaGenerator, runner: Runner, key: str) -> None:
    playback = Playback.open(runner, None)
    playback.catch_up(1, ONE_RUN_SECONDS)  # which compiling may use up
    playback.catch_up(playback.end, ONE_RUN_SECONDS)
    if len(playback.run.checkpoints) > 1:
        _show_run(place, playback.run, key)


def _show_run(place: DeltaGenerator, run: Run, key: str) -> None:
    chart = Timeline(run).makers()["rates"]()
    extent = "one run" if run.finished else "the start of one run"
    title = f"Meanwhile, {extent}: the mixture so far (thick) and the current model (thin)"
    show_so_far(place, chart, title, key)


def _show_first_seeds(
    place: DeltaGenerator, study: Study, runner: Runner, working: Working
) -> None:
    early = study.first_look()
    if early == study:
        return
    with working() as with_bar:
        own = replace(runner, progress=with_bar.progress, asker=with_bar.asker)
        chart = StudyResult.compute(early, own).chart()
    title = f"{chart.title}, from {early.seed_count} of {study.seed_count} seeds so far"
    show_so_far(place, chart, title, key=f"first_look_{study.name}")
