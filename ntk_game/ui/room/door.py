"""The way in: join a room by its code, or open one."""

import streamlit as st

from ntk_game.classroom.room import MOST_STUDENTS, Room
from ntk_game.classroom.rooms import KEPT_HOURS, rooms
from ntk_game.errors import InputError
from ntk_game.settings import Settings, setting
from ntk_game.ui.frame import browser
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.text import plain
from ntk_game.ui.room.presence import my_room, refusals_shown

LIMITS = (
    f"A room takes {MOST_STUDENTS} students, and is kept for {KEPT_HOURS} hours after its teacher "
    "leaves, in memory alone. Votes are anonymous, and each browser has one."
)


class RoomLink(Settings):
    """The link that the QR code holds."""

    room: str | None = setting(None, "Room code", "As the projector shows it.", max_length=40)


def find_room(page: Page) -> Room | None:
    """The one that the link names, or else the visitor's own. If there is none, the way to one."""
    code = page.options(RoomLink).room
    try:
        room = rooms.find(code) if code else my_room()
    except InputError as error:
        _show_door(page, str(error))
        return None
    if not room:
        _show_door(page)
    return room


def _show_door(page: Page, refusal: str = "") -> None:
    with st.container(key="room_heading"):
        st.title("The room", anchor=False)
        st.markdown("Vote on predictions, compete in the challenge, and draw one chart together.")
    if refusal:
        st.warning(plain(refusal))
    show_ways_in(page)


def show_ways_in(page: Page) -> None:
    """One for students, and one for teachers."""
    student, teacher = st.columns(2, gap="medium")
    with student, st.form("join"):
        code = st.text_input("**Students:** type the code on the projector", max_chars=40)
        if st.form_submit_button("Join", type="primary"):
            page.choose(room=code.strip() or None)
            st.rerun()
    with teacher, st.container(border=True):
        st.markdown("**Teachers:** only this browser will be able to steer your room.")
        if st.button("Open a room"):
            with refusals_shown():
                page.choose(room=rooms.open(browser.name_in_rooms()).code)
                st.rerun()
        st.caption(LIMITS)
