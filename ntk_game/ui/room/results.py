"""What a room has answered, for the projector and for phones alike."""

import streamlit as st

from ntk_game.charts.chart import Chart
from ntk_game.classroom.board import Standing
from ntk_game.classroom.poll import Poll
from ntk_game.ui.frame.show import draw
from ntk_game.ui.frame.text import plain


def show_votes(poll: Poll, own: int | None = None) -> None:
    """A bar for each choice. ``own`` is the number of the visitor's."""
    pairs = zip(poll.lesson.prediction.choices, poll.counts(), strict=True)
    with st.container(key="votes"):
        for number, (choice, count) in enumerate(pairs, 1):
            share = count / max(poll.size, 1)
            mark = " (your vote)" if number == own else ""
            st.progress(share, f"{choice}{mark}: **{count} of {poll.size}** ({share:.0%})")


def standing_in_words(standing: Standing) -> str:
    """One line of the board."""
    score = standing.entry.score
    rank = f"in place {standing.rank}" if standing.rank else "which is too wide for a place"
    return f"{score.accuracy:.2%}, with a gap of {100 * score.gap:.2f} points, {rank}"


def show_standings(standings: list[Standing], own: int | None = None) -> None:
    """``own`` is the number of the visitor's seat."""
    rows = [
        {
            "Place": str(rank or "–"),
            "Player": f"**{plain(name)}** (you)" if seat == own else plain(name),
            "Accuracy": f"{entry.score.accuracy:.2%}",
            "Gap (points)": f"{100 * entry.score.gap:.2f}",
        }
        for rank, seat, name, entry in standings
    ]
    with st.container(key="board"):
        st.table(rows, border="horizontal", hide_index=True)


def show_room_chart(chart: Chart, height: int) -> None:
    """With its title and its caption."""
    with st.container(border=True, key="card_room"):
        st.markdown(f"**{plain(chart.title)}**")
        draw(chart, "room", height)
        st.caption(plain(chart.summary))
