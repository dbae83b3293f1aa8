"""The room: a class votes, competes and draws one chart together."""

import streamlit as st

from ntk_game.classroom.network import is_classroom
from ntk_game.ui.frame import browser
from ntk_game.ui.lessons.pinned_page import open_pinned_page
from ntk_game.ui.room.door import RoomLink, find_room
from ntk_game.ui.room.presence import refusals_shown, watch
from ntk_game.ui.room.student import show_student
from ntk_game.ui.room.teacher import show_teacher

page = open_pinned_page("", "", RoomLink)
me = browser.name_in_rooms()
if not is_classroom():
    st.info("This app has no rooms. To have them, start it with `ntk-game app --classroom`.")
elif not me:
    st.warning("A room knows your browser by a cookie. Allow cookies for this site, and reload.")
elif room := find_room(page):
    watch(room)
    if me == room.teacher:
        show_teacher(page, room.desk(me))
    else:
        with refusals_shown():
            show_student(page, room.join(me))
