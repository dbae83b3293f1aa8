"""What there is to look at while a long study is at work: one run, and then its first seeds."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ntk_game.errors import InputError
from ntk_game.export.study_result import StudyResult
from ntk_game.runner.runner import Runner
from ntk_game.studies.play.timeline import Timeline
from ntk_game.studies.study import Study
from ntk_game.ui.frame import server
from ntk_game.ui.frame.show import show_so_far
from ntk_game.ui.player.playback import Playback

ONE_RUN_SECONDS = 0.4

Working = Callable[[], AbstractContextManager[Runner]]


@contextmanager
def early_looks(study: Study, runner: Runner, working: Working) -> Iterator[None]:
    """They stand under the progress bar, which ``working`` draws, until the block ends."""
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
    run = playback.run
    if len(run.checkpoints) > 1:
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
