"""The room on the teacher's screen, which is the projector."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ntk_game.classroom import shared_chart
from ntk_game.classroom.board import Board, board_chart
from ntk_game.classroom.poll import Poll
from ntk_game.classroom.room import Activity, Desk
from ntk_game.classroom.rooms import rooms
from ntk_game.classroom.shared_chart import SharedChart
from ntk_game.data.builtin import BUILT_IN, built_in_table
from ntk_game.experiment import Experiment
from ntk_game.export.spreadsheet import csv_bytes
from ntk_game.lessons.attempt import Attempt
from ntk_game.lessons.course import read_lesson, read_lessons
from ntk_game.resources import script
from ntk_game.studies.play import challenge
from ntk_game.studies.play.opening import LANDING
from ntk_game.ui.frame import browser
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.controls import control
from ntk_game.ui.frame.page import Page
from ntk_game.ui.lessons.place import lesson_titles
from ntk_game.ui.lessons.steps import say
from ntk_game.ui.room.door import LIMITS
from ntk_game.ui.room.invitation import show_invitation
from ntk_game.ui.room.presence import attempt, link_with, live
from ntk_game.ui.room.results import show_room_chart, show_standings, show_votes

COUNT_SECONDS = 0.5
CHART_SECONDS = 1
LEADERS = 8
KINDS: dict[str, type[Activity]] = {
    "A prediction": Poll,
    "The challenge": Board,
    "One chart, together": SharedChart,
}


def show_teacher(page: Page, desk: Desk) -> None:
    """The invitation stays in view, for whoever comes late."""
    room = desk.room
    door, stage = st.columns([2, 7] if room.open else [2, 3], gap="medium")
    with door:
        show_invitation(room)
        live(lambda: st.markdown(f"Joined: **{len(room.seats)}**"), CHART_SECONDS)
    with stage:
        with st.container(horizontal=True, gap="xsmall"):
            for name, kind in KINDS.items():
                _kind_button(desk, name, kind)
            st.space("stretch")
            _manage(page, desk)
        match room.open:
            case Poll() as poll:
                _poll(desk, poll)
            case Board() as board:
                _board(desk, board)
            case SharedChart() as chart:
                st.markdown(shared_chart.TASK)
                live(lambda: show_room_chart(chart.chart(), 440), CHART_SECONDS)
            case None:
                with st.container(key="room_heading"):
                    st.title("Scan the code to join", anchor=False)
                    st.markdown("Whatever the teacher chooses above appears on every phone.")
                    st.caption(LIMITS)


def _key(name: str, activity: Activity) -> str:
    """Each activity has widgets of its own, or a look at the room could bring back an old value."""
    return f"{name}_{id(activity)}"


def _kind_button(desk: Desk, name: str, kind: type[Activity]) -> None:
    is_open = isinstance(desk.room.open, kind)
    st.button(
        name,
        type="primary" if is_open else "secondary",
        icon=":material/check:" if is_open else None,
        on_click=None if is_open else partial(attempt, _begin, desk, kind),
    )


def _begin(desk: Desk, kind: type[Activity]) -> None:
    """Go back to the room's latest activity of this kind, or start its first."""
    earlier = [each for each in desk.room.activities if type(each) is kind]
    if earlier:
        desk.show(earlier[-1])
    elif kind is Poll:
        desk.show(Poll(*next(iter(read_lessons((), []).items()))))
    elif kind is Board:
        desk.show(Board(LANDING["data"], seed=0))
    else:
        desk.show(SharedChart())


def _poll(desk: Desk, poll: Poll) -> None:
    def ask(name: str) -> None:
        desk.show(Poll(name, read_lesson(name)))

    def count() -> None:
        st.markdown(f"**{poll.size} of {len(desk.room.seats)}** have answered")

    titles = lesson_titles()
    titles.setdefault(poll.name, poll.lesson.title)  # its file may be gone
    story, question = st.columns(2, gap="medium")
    story.selectbox(
        "Lesson",
        titles,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        **bound(_key("lesson", poll), poll.name, partial(attempt, ask)),
    )
    story.markdown(poll.lesson.story)
    with question, st.container(border=True, key="card_poll"):
        say(Attempt(poll.lesson).question)
        if poll.is_revealed:
            show_votes(poll)
            link = link_with(lesson=poll.name, hide="guess")
            with st.container(horizontal=True, vertical_alignment="center"):
                st.page_link(script("lessons"), label="Run the experiment →", query_params=link)
                st.button("Ask again", on_click=attempt, args=(desk.ask_again, poll))
        else:
            st.markdown("\n".join(f"- {choice}" for choice in poll.lesson.prediction.choices))
            with st.container(key="answered"):
                live(count, COUNT_SECONDS)
            st.button("Reveal the votes", type="primary", on_click=desk.reveal, args=(poll,))


def _board(desk: Desk, board: Board) -> None:
    def choose(data: str = board.data, seed: int = board.seed) -> None:
        attempt(lambda: desk.show(Board(data, Experiment(seed=seed).seed)))

    def results() -> None:
        standings = desk.room.standings(board)
        if not standings:
            st.info("No entry yet. Students tap “Play the challenge” on their phones.")
            return
        names, chart = st.columns([4, 5], gap="small")
        with names:
            show_standings(standings[:LEADERS])
        with chart:
            show_room_chart(board_chart(standings), 390)

    task, data, seed = st.columns([4, 2, 2], vertical_alignment="bottom")
    task.markdown(f"**{challenge.TASK}**")
    data.selectbox(
        "Data",
        BUILT_IN,
        format_func=lambda name: built_in_table(name).story.title,
        **bound(_key("data", board), board.data, choose),
    )
    with seed:
        control(Experiment, "seed", board.seed, choose, key=_key("seed", board))
    live(results, CHART_SECONDS)


def _manage(page: Page, desk: Desk) -> None:
    def close() -> None:
        rooms.close(desk.room, browser.name_in_rooms())
        page.choose(room=None)

    popover = st.popover("Manage", icon=":material/settings:", key="manage", on_change="rerun")
    if not popover.open:
        return
    with popover, st.container(width=340):
        st.download_button(
            "Download the CSV", lambda: csv_bytes(desk.table()), "room.csv", on_click="ignore"
        )
        _nickname_control(desk)
        key = "is_sure"
        is_sure = st.checkbox("Let me erase the room's answers", key=key)

        def erase(how: Callable[[], None]) -> None:
            st.session_state.update({key: False, "manage": False})
            how()

        with st.container(horizontal=True):
            st.button("Reset the room", disabled=not is_sure, on_click=erase, args=(desk.reset,))
            st.button("Close the room", disabled=not is_sure, on_click=erase, args=(close,))


def _nickname_control(desk: Desk) -> None:
    named = {
        seat.number: seat.nickname for seat in desk.room.seats.copy().values() if seat.nickname
    }
    st.selectbox(
        "Remove a nickname",
        named,
        index=None,
        format_func=named.__getitem__,
        placeholder="Its entry stays, under a number",
        disabled=not named,
        **bound("nickname_to_remove", None, desk.remove_nickname),
    )
