"""What a room adds to a lesson and to the challenge."""

import streamlit as st

from ntk_game.classroom.board import Board
from ntk_game.classroom.poll import Poll
from ntk_game.classroom.room import LONGEST_NICKNAME, Seat
from ntk_game.experiment import TABLE_SETTINGS
from ntk_game.lessons.lesson import Lesson
from ntk_game.resources import script
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.text import plain
from ntk_game.ui.room.presence import link_with, my_desk, my_room, my_seat, refusals_shown
from ntk_game.ui.room.results import standing_in_words


def revealed_poll(name: str, lesson: Lesson) -> Poll | None:
    """The room's votes on this lesson, once they may be seen."""
    room = my_room()
    poll = room.latest_poll(name) if room else None
    is_shown = poll and poll.is_revealed and poll.size
    return poll if poll and is_shown and poll.lesson.prediction == lesson.prediction else None


def offer_to_ask(name: str, lesson: Lesson) -> None:
    """For the teacher: put this lesson's question on every phone."""
    if (desk := my_desk()) and st.button("Ask the room", icon=":material/groups:"):
        with refusals_shown():
            desk.show(Poll(name, lesson))
            st.switch_page(script("room"), query_params=link_with(room=desk.room.code))


def open_board() -> tuple[Seat, Board] | None:
    """If the visitor is a student in a room that is playing the challenge."""
    seat = my_seat()
    board = seat and seat.room.open
    return (seat, board) if seat and isinstance(board, Board) else None


def show_entry_form(page: Page, seat: Seat, board: Board) -> None:
    """Enter the settings that are on screen."""
    if not board.admits(page.experiment):
        st.info(plain(f"This run cannot be entered: the room plays on {board.title}."))
        usual = dict.fromkeys(TABLE_SETTINGS)
        page.offer("Use the room's problem", data=board.data, seed=board.seed, **usual)
        return
    with st.form("entry", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        nickname = st.text_input(
            "Nickname, if you like",
            seat.nickname,
            max_chars=LONGEST_NICKNAME,
            disabled=not seat.may_choose_nickname,
            key=f"nickname_{seat.may_choose_nickname}",
        )
        is_sent = st.form_submit_button("Enter this run", type="primary")
    if is_sent:
        with refusals_shown(), page.working() as runner:
            seat.enter(board, runner, nickname)
    for standing in seat.room.standings(board):
        if standing.seat == seat.number:
            st.markdown(f"Your best on the board: {standing_in_words(standing)}.")
