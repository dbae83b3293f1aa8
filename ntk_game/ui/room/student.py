"""The room on a student's phone."""

import streamlit as st

from ntk_game.classroom import shared_chart
from ntk_game.classroom.board import Board, board_chart
from ntk_game.classroom.poll import Poll
from ntk_game.classroom.room import Seat
from ntk_game.classroom.shared_chart import WIDTHS, SharedChart, suggested_width
from ntk_game.resources import script
from ntk_game.studies.play import challenge
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.text import plain
from ntk_game.ui.room.door import show_ways_in
from ntk_game.ui.room.presence import attempt, link_with, live, pace, refusals_shown
from ntk_game.ui.room.results import show_room_chart, show_standings, show_votes

LEADERS = 5


def show_student(page: Page, seat: Seat) -> None:
    """Whatever the teacher has open."""
    with st.container(key="student"):
        st.caption(f"You are in room {seat.room.code}.")
        match seat.room.open:
            case Poll() as poll:
                _poll(seat, poll)
            case Board() as board:
                _board(seat, board)
            case SharedChart() as chart:
                _shared_chart(page, seat, chart)
            case None:
                st.title("You have joined", anchor=False)
                st.markdown(
                    "Your teacher's next question will appear here. Meanwhile you can look "
                    "around: **Room**, at the top of every page, brings you back."
                )
        with st.expander("Join another room, or open one"):
            show_ways_in(page)


def _poll(seat: Seat, poll: Poll) -> None:
    st.title(plain(poll.lesson.title), anchor=False)
    st.markdown(poll.lesson.prediction.question)
    if poll.is_revealed:
        own = poll.vote_of(seat.number)
        show_votes(poll, own)
        link = link_with(lesson=poll.name, guess=own)
        st.page_link(script("lessons"), label="Run the experiment yourself →", query_params=link)
    else:
        _ballot(seat, poll)
    st.expander("What is this about?").markdown(poll.lesson.story)


@st.fragment
def _ballot(seat: Seat, poll: Poll) -> None:
    """A fragment, so that a whole class can vote at once."""
    own = poll.vote_of(seat.number)
    for number, choice in enumerate(poll.lesson.prediction.choices, 1):
        is_own = number == own
        st.button(
            choice,
            key=f"vote_{number}_{id(poll)}",
            on_click=attempt,
            args=(seat.vote, poll, number),
            type="primary" if is_own else "secondary",
            icon=":material/check:" if is_own else None,
            width="stretch",
        )
    if own:
        st.caption("Your vote is counted. You can change it until the votes are revealed.")
    else:
        st.caption("Tap your prediction. Nobody sees who chose what.")


def _board(seat: Seat, board: Board) -> None:
    def standings() -> None:
        everyone = seat.room.standings(board)
        if everyone:
            own = [each for each in everyone[LEADERS:] if each.seat == seat.number]
            show_standings(everyone[:LEADERS] + own, seat.number)
            show_room_chart(board_chart(everyone), 300)

    st.title("The challenge", anchor=False)
    st.markdown(f"{challenge.TASK} The room plays on {plain(board.title)}.")
    link = link_with(panel="challenge", data=board.data, seed=board.seed, hide="data,seed")
    st.page_link(script("play"), label="Play the challenge →", query_params=link)
    live(standings, 3 * pace(seat.room))


def _shared_chart(page: Page, seat: Seat, chart: SharedChart) -> None:
    st.title("One chart, together", anchor=False)
    st.markdown(shared_chart.TASK)
    own = chart.dot_of(seat.number)
    with st.form("dot"):
        width = st.pills(
            "Width m, the number of neurons",
            WIDTHS,
            default=own.width if own else suggested_width(seat.number),
            format_func="{:,}".format,
            required=True,
            key="dot_width",
        )
        seed = st.number_input(
            "Seed", 0, 2**32 - 1, own.seed if own else seat.number, key="dot_seed"
        )
        is_sent = st.form_submit_button("Train it and add my dot", type="primary")
    if is_sent:
        with refusals_shown(), page.working() as runner:
            seat.contribute(chart, width, seed, runner.progress)
    if own := chart.dot_of(seat.number):
        st.success(
            f"Your dot is on the chart. At width {own.width:,} and seed {own.seed}, the mean "
            f"squared error is {own.mean_squared_error:.2g}, and the bound {own.bound:.2g}. "
            "Another dot would replace it."
        )
