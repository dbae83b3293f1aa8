"""The live player. The browser asks for the frames it is about to show, and a fragment answers.

Nothing runs between requests, so a closed tab costs nothing and a dropped connection resumes.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import streamlit as st
from pydantic import BaseModel, Field

from ntk_game.experiment import LIVE_SETTINGS
from ntk_game.resources import web_file
from ntk_game.studies.play.deck import Deck, Stage
from ntk_game.studies.play.one_run import OneRun
from ntk_game.ui.frame.choices import in_words
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.preparing import preparer
from ntk_game.ui.frame.show import chart_scale
from ntk_game.ui.frame.visitor import visitor
from ntk_game.ui.player.cores import cores
from ntk_game.ui.player.frames import message
from ntk_game.ui.player.neighbours import neighbours
from ntk_game.ui.player.newer_request import watch_for_newer_request
from ntk_game.ui.player.playback import Playback
from ntk_game.ui.player.scripts import card_component, start_loading_plotly
from ntk_game.ui.player.to_lab import open_lab

REQUEST_SECONDS = 0.15
FULLER_SECONDS = 0.4
"""Each answer has a fixed cost, here and in the browser. So there are fewer and fuller ones if the
server cannot keep up, or if someone waits for the end of a run."""
OPENING_SECONDS = 0.5
ANSWER_SECONDS = 0.04
"""How long a new page, and a control, may compute before showing a run that is still filling in."""
CHORE_SECONDS = 0.08

_component = card_component("player", web_file("player.html"), "player.js", "live-player.js")


class Request(BaseModel):
    """What the player's script sends: where it is, and the frames that it wants next."""

    number: int
    token: str
    cursor: int
    playing: bool
    rate: float = Field(ge=0, le=1000)
    wanted: list[int] = Field(max_length=40)
    action: Literal["new seed", "refresh page", "choose", "open lab"] | None = None
    values: dict[Literal["width", "across", "up", "person"], float | None] = {}
    """What to choose."""


def playback_of(page: Page) -> Playback:
    """The visitor's playback on this page, brought in line with the page's settings."""
    runner = page.runner
    me = visitor()
    if me.playback is None:
        me.playback = Playback.open(runner, page.options(OneRun).at)
    playback = me.playback
    if (playback.runner.experiment, playback.runner.table) != (runner.experiment, runner.table):
        playback.switch(runner)
    return playback


def steer(page: Page, **values: Any) -> None:
    """Like ``page.choose``, but in mid-run D, κ and step sizes fork from the frame on screen."""
    playback = visitor().playback
    live = all(name in LIVE_SETTINGS and value is not None for name, value in values.items())
    if not (live and playback and playback.is_mid_run):
        page.choose(**values)
        return
    trunk = playback.run.rewound(playback.shown)
    changes = trunk.experiment.changed_at(trunk.step, **values).changes
    later = [change for change in trunk.experiment.changes if change.step > trunk.step]
    page.choose(changes=changes)
    if page.experiment.changes == changes:
        playback.switch(page.runner, fork=trunk.changed(**values))
        for change in later:
            visitor().tell(f"{in_words(change)} is gone: the run now forks before that.")


def show_player(page: Page, stage: Stage, choose: Callable[..., Any] | None = None) -> Playback:
    """``choose`` is told what a click on a card chooses. Pass `OneRun` to `open_page` to have the
    timeline's position in the link, and the page run again when that changes."""
    start_loading_plotly()
    page.offered.add("seed")
    arriving = not visitor().playback
    playback = playback_of(page)
    playback.leaves_trace = "previous run" in stage.extras
    playback.work(playback.cursor, OPENING_SECONDS if arriving else ANSWER_SECONDS)
    page_shows = None
    if OneRun in page.page_settings.option_classes:
        page.show_step(playback.paused_step)
        page.write_address()
        page_shows = playback.standing
    _player(page, stage, choose or page.choose, page_shows)
    return playback


def _act(page: Page, stage: Stage, choose: Callable[..., Any], request: Request) -> None:
    """Do what a button or a click asks for, and run the whole page again."""
    if request.action == "open lab":
        open_lab(page, stage.tried)
    elif request.action == "new seed":
        page.choose(seed=(page.experiment.seed + 1) % 2**32)
    elif request.action == "choose":
        choose(**request.values)
    visitor().has_acted = True
    st.rerun()


def _has_chores_left(deck: Deck, seconds: float) -> bool:
    deadline = time.perf_counter() + seconds
    return any(time.perf_counter() >= deadline for _ in deck.chores())


def _work_for_request(playback: Playback, frame: int) -> None:
    if playback.playing or playback.run.finished:
        playback.work(frame, FULLER_SECONDS if cores.is_crowded else REQUEST_SECONDS)
    else:
        playback.catch_up(frame, FULLER_SECONDS)  # the curves do not wait for the summary
    playback.served = time.monotonic()


def _answer(
    playback: Playback, stage: Stage, request: Request | None, page_shows: object, wanted: list[int]
) -> bytes:
    deck = Deck(playback.runner, playback.run, stage)
    is_busy = _has_chores_left(deck, CHORE_SECONDS if request else 0)
    return message(
        playback,
        deck,
        wanted,
        chart_scale(),
        answers=request.number if request else None,
        hidden=visitor().view.hide,
        busy=is_busy,
        # Running the page here would delay or drop this answer, so the browser asks for it.
        page_is_stale=not playback.playing and page_shows not in (None, playback.standing),
    )


def _answer_in_turn(
    playback: Playback, wanted: list[int], answer: Callable[[list[int]], bytes]
) -> bytes | None:
    """None if a newer request has overtaken this one."""
    has_moved_on = watch_for_newer_request()
    with cores.turn(playback.served, has_moved_on) as is_ours:
        if is_ours:
            _work_for_request(playback, max(wanted))
            return answer(wanted)
    return None if has_moved_on() else answer([playback.shown])


@st.fragment
def _player(page: Page, stage: Stage, choose: Callable[..., Any], page_shows: object) -> None:
    preparer.note_visitor()
    sent = visitor().player_request
    if sent and visitor().has_acted:
        # A control that moved in the same instant came along, and would redraw only this fragment.
        st.rerun()
    playback = playback_of(page)
    request = Request.model_validate(sent) if sent else None
    wanted = [playback.cursor]
    if request and request.token == playback.token:
        playback.report(request.cursor, request.playing, request.rate)
        if request.action:
            _act(page, stage, choose, request)
        wanted = [max(index, 0) for index in request.wanted] or [playback.cursor]
    answer = partial(_answer, playback, stage, request, page_shows)
    if request and request.wanted:
        content = _answer_in_turn(playback, wanted, answer)
    else:  # a request for no frames, such as Pause, skips the queue
        if request:
            _work_for_request(playback, max(wanted))
        content = answer(wanted)
    preparer.note_visitor(browser_is_busy=playback.playing)
    if stage.suggests_widths and playback.summary and playback.prepared != playback.token:
        playback.prepared = playback.token
        preparer.add(neighbours(playback, stage))
    _component(key=visitor().player_key, data=content, on_pull_change=lambda: None)
