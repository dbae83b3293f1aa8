"""Which room the visitor is in, and the ways between it and the other pages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from ntk_game.classroom.poll import Poll
from ntk_game.classroom.room import Desk, Room, Seat
from ntk_game.classroom.rooms import rooms
from ntk_game.errors import InputError
from ntk_game.resources import script
from ntk_game.ui.frame import browser
from ntk_game.ui.frame.text import plain
from ntk_game.ui.frame.visitor import Link, visitor

WATCH_SECONDS = 1.5
STUDENTS_A_STEP = 75


def my_room() -> Room | None:
    """The one that this browser was last in."""
    return rooms.of(browser.name_in_rooms())


def my_desk() -> Desk | None:
    """If this browser teaches `my_room`."""
    room = my_room()
    name = browser.name_in_rooms()
    return room.desk(name) if room and room.teacher == name else None


def my_seat() -> Seat | None:
    """If this browser is a student in `my_room`."""
    room = my_room()
    return room.seats.get(browser.name_in_rooms()) if room else None


def link_with(**settings: Any) -> Link:
    """A link to another page. A projector stays a projector."""
    link = {name: str(value) for name, value in settings.items() if value is not None}
    return link | ({"projector": "true"} if visitor().view.projector else {})


def way_to_the_room() -> None:
    """For the header of every other page."""
    room = my_room()
    link = link_with(room=room and room.code)
    st.page_link(script("room"), label="Room", icon=":material/groups:", query_params=link)


def pace(room: Room) -> float:
    """The seconds between a page's looks at the room. A larger class looks less often."""
    return WATCH_SECONDS * (1 + len(room.seats) // STUDENTS_A_STEP)


def watch(room: Room) -> None:
    """Draw the page again when the teacher moves on. Call it before reading the room."""

    def state() -> tuple[Any, ...]:
        is_revealed = isinstance(room.open, Poll) and room.open.is_revealed
        return rooms.is_open(room), room.open, is_revealed, pace(room)

    drawn = state()

    @st.fragment(run_every=pace(room))
    def look() -> None:
        if state() != drawn:
            st.rerun()

    with st.container(key="unseen_watch"):
        look()


def live(draw: Callable[[], object], seconds: float) -> None:
    """Draw this part of the page now, and again every so often."""
    st.fragment(draw, run_every=seconds)()


@contextmanager
def refusals_shown() -> Iterator[None]:
    """Say why something was refused, right here, and go on with the page."""
    try:
        yield
    except InputError as error:
        st.warning(plain(error))


def attempt(act: Callable[..., object], *arguments: object) -> None:
    """For a callback. A refusal is shown at the top of the page when that is next drawn."""
    try:
        act(*arguments)
    except InputError as error:
        visitor().messages.append(("warning", str(error)))
