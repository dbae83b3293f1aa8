"""The room's pages, off the usual path."""

import pytest
import streamlit as st

from ntk_game.classroom.network import SWITCH
from ntk_game.classroom.rooms import rooms
from ntk_game.ui.frame import browser, reach
from tests.ui.tab import Tab


@pytest.fixture
def teacher(monkeypatch):
    monkeypatch.setenv(SWITCH, "1")
    monkeypatch.setattr(browser, "name_in_rooms", lambda: Tab.now.browser)
    monkeypatch.setattr(rooms, "_rooms", {})
    return Tab("room", "teacher").press("Open a room")


def steer(teacher, **values):
    for name, value in values.items():
        key = next(key for key in teacher.controls if key.startswith(name))
        teacher.set(**{key: value})
    return teacher


def test_without_the_flag_there_is_no_room():
    tab = Tab("room")
    assert "--classroom" in tab.said() and not tab.app.button


def test_the_teachers_own_link_gives_another_browser_no_power(teacher):
    teacher.press("A prediction")
    student = teacher.copy("student")
    labels = {button.label for button in student.app.button}
    assert labels.isdisjoint(["The challenge", "Reveal the votes"])
    student.press("Halve it").copy().press("Close it")
    assert "**1 of 1** have answered" in teacher.reload().said()
    assert "Your vote is counted" in Tab("room", "student").said()


def test_a_wrong_code_or_no_cookie_gets_a_message(teacher):
    assert "No room with the code “**x**”" in Tab("room?room=**x**", "student").said("warning")
    assert "Allow cookies" in Tab("room", browser="").said("warning")


def test_a_student_on_another_seed_is_led_to_the_rooms_problem(teacher):
    steer(teacher.press("The challenge"), data="compas", seed=4)
    teacher.copy("student")
    student = Tab("play?panel=challenge&width=32", "student")
    assert "the room plays on COMPAS, seed 4" in student.said("info")
    student.press("Use the room's problem").press("Enter this run")
    assert student.link == {"data": "compas", "width": "32", "seed": "4", "panel": "challenge"}
    assert teacher.reload().app.table[0].value["Player"].tolist() == ["Player 1"]
    assert "No entry yet" in steer(teacher, seed=5).said()
    assert steer(teacher, seed=4).app.table


def test_on_localhost_the_invitation_has_the_networks_address_or_says_that_there_is_none(
    teacher, monkeypatch
):
    assert "no QR code" in teacher.said("warning")
    options = {"server.address": "0.0.0.0", "server.port": 8600, "server.baseUrlPath": "course"}
    monkeypatch.setattr(st, "get_option", options.__getitem__)
    monkeypatch.setattr(reach, "network_addresses", lambda: {"192.168.1.20": "wlan0"})
    assert "192.168.1.20:8600/course/room" in teacher.reload().said("markdown")
