"""A room's rules, without any page."""

import io
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest

import ntk_game as ntk
from ntk_game.classroom.board import Board, board_chart
from ntk_game.classroom.network import is_this_computer, network_addresses
from ntk_game.classroom.poll import Poll
from ntk_game.classroom.room import MOST_ACTIVITIES, MOST_STUDENTS
from ntk_game.classroom.rooms import KEPT_HOURS, MOST_ROOMS, Rooms
from ntk_game.classroom.shared_chart import SharedChart
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.export.spreadsheet import csv_bytes
from ntk_game.lessons.course import read_lesson
from ntk_game.progress import silent
from ntk_game.runner.runner import Runner


@pytest.fixture
def rooms():
    return Rooms()


@pytest.fixture
def room(rooms):
    return rooms.open("teacher")


@pytest.fixture
def desk(room):
    return room.desk("teacher")


def poll_on(desk, name):
    desk.show(Poll(name, read_lesson(name)))
    return desk.room.open


@pytest.fixture
def board(desk):
    desk.show(Board("loans", seed=0))
    return desk.room.open


def entry(**settings):
    return Runner.of(Experiment(**{"data": "loans"} | settings))


def test_only_the_teacher_steers_or_closes(rooms, room):
    room.join("student")
    for act in (room.desk, lambda browser: rooms.close(room, browser)):
        with pytest.raises(InputError, match="Only the browser that opened"):
            act("student")
    assert rooms.find(f" {room.code.lower()} ") is rooms.of("student") is rooms.open("teacher")
    rooms.close(room, "teacher")
    assert rooms.of("student") is None and not rooms.is_open(room)


def test_each_browser_has_one_vote_however_fast_they_come(room, desk):
    poll = poll_on(desk, "kappa")

    def vote_twice(number):
        room.join(str(number % 60)).vote(poll, 1)
        room.join(str(number % 60)).vote(poll, 2 + number % 2)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(vote_twice, range(240)))
    assert poll.counts() == [0, 30, 30] and len(room.seats) == 60


def test_votes_end_with_the_reveal_and_every_round_is_kept_as_counts(room, desk):
    seat, first = room.join("student"), poll_on(desk, "kappa")
    seat.vote(first, 1)
    desk.reveal(first)
    with pytest.raises(InputError, match="revealed"):
        seat.vote(first, 3)
    desk.ask_again(first)
    second = room.open
    seat.vote(second, 3)
    poll_on(desk, "radius")
    with pytest.raises(InputError, match="moved on"):
        seat.vote(second, 2)
    assert poll_on(desk, "kappa") is second
    table = desk.table()
    assert table["votes"].tolist() == [1, 0, 0, 0, 0, 1]
    assert set(table) == {"activity", "subject", "round", "choice", "votes"}
    desk.reset()
    assert desk.table().empty and poll_on(desk, "kappa").size == 0 and room.join("student") is seat


def test_the_board_ranks_each_players_best_by_what_the_api_finds(room, desk, board):
    for browser, kappa in [("a", 0), ("b", 1), ("b", 0), ("c", 1), ("d", 0.03)]:
        room.join(browser).enter(board, entry(kappa=kappa), f"={browser}")
    standings = room.standings(board)
    assert [(each.rank, each.name) for each in standings] == [
        (1, "=b"),
        (1, "=c"),
        (None, "=d"),
        (None, "=a"),
    ]
    first = pd.read_csv(io.BytesIO(csv_bytes(desk.table()))).iloc[0]
    assert (first["nickname"], first["settings"]) == ("'=b", "data=loans")
    figures = ntk.study("run", data="loans").tables["classifiers"]
    train, test = figures[figures["classifier"] == "uniform"].to_dict("records")
    assert first["test_accuracy"] == pytest.approx(test["accuracy"])
    gap = abs(train["recall, Locals"] - train["recall, Newcomers"])
    assert first["training_gap"] == pytest.approx(gap, abs=1e-6)
    assert board_chart(standings).layers[0].x == pytest.approx([100 * gap] * 2, abs=1e-4)


@pytest.mark.parametrize("settings", [{"seed": 1}, {"data": "compas"}, {"keep": "group"}], ids=str)
def test_an_entry_on_another_problem_is_refused(room, board, settings):
    with pytest.raises(InputError, match="The room plays on Loan applicants, seed 0"):
        room.join("a").enter(board, entry(**settings))
    assert board.size == 0


def test_one_answer_for_everyone_is_refused(room, desk):
    desk.show(Board("screening", seed=0))
    lazy = entry(data="screening", constraint="demographic-parity", radius=5, steps=2000)
    with pytest.raises(InputError, match="the same answer"):
        room.join("a").enter(room.open, lazy)


def test_an_entry_is_trained_on_the_servers_own_table(room, board):
    honest = entry()
    other_rows = replace(honest.table, frame=honest.table.frame.iloc[::2])
    room.join("a").enter(board, honest)
    room.join("b").enter(board, replace(honest, table=other_rows))
    assert [each.rank for each in room.standings(board)] == [1, 1]


def test_nicknames_are_short_distinct_and_stay_removed(room, desk, board):
    first, second = room.join("a"), room.join("b")
    first.enter(board, entry(), " Zo\u202ee\n K ")
    for nickname, why in [("zoe k", "has this nickname"), ("x" * 21, "at most 20")]:
        with pytest.raises(InputError, match=why):
            second.enter(board, entry(), nickname)
    assert [each.name for each in room.standings(board)] == ["Zoe K"]
    desk.remove_nickname(first.number)
    first.enter(board, entry(), "Again")
    assert [each.name for each in room.standings(board)] == ["Player 1"]


def test_the_shared_chart_has_the_labs_cells_and_one_dot_a_student(room, desk):
    chart = SharedChart()
    desk.show(chart)
    assert [layer.name for layer in chart.chart().layers] == ["Prop. 8.2: D³/√m"]
    for browser, width, seed in [("a", 256, 1), ("a", 16, 1), ("b", 64, 1)]:
        room.join(browser).contribute(chart, width, seed, silent)
    with pytest.raises(InputError, match="this very network"):
        room.join("c").contribute(chart, 16, 1, silent)
    lab = {"widths": [16, 64], "radii": [1], "seeds": 1, "seed": 1, "directions": "trained"}
    errors = ntk.study("lab", **lab).tables["cells"]["mean_squared_error"]
    bound, _, dots = chart.chart().layers
    assert list(dots.y) == list(errors) and bound.y == pytest.approx(np.array(bound.x) ** -0.5)
    assert f"slope −{np.log(errors[0] / errors[1]) / np.log(4):.2f}" in chart.chart().summary


def test_limits_are_refused_in_words_and_old_rooms_go(rooms, room, desk):
    for number in range(MOST_STUDENTS):
        seat = room.join(str(number))
    with pytest.raises(InputError, match="full"):
        room.join("late")
    poll_on(desk, "kappa")
    with pytest.raises(InputError, match="Download its CSV"):
        for _ in range(MOST_ACTIVITIES):
            seat.vote(room.open, 1)
            desk.ask_again(room.open)
    for number in range(1, MOST_ROOMS):
        rooms.open(f"teacher {number}")
    with pytest.raises(InputError, match="its limit"):
        rooms.open("late")
    room.taught_at = time.time() - KEPT_HOURS * 3600 - 1
    assert rooms.open("late") and not rooms.is_open(room)


def test_the_likeliest_address_is_on_a_real_network(monkeypatch):
    cards = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "eth0": "169.254.3.4",
        "eth1": "10.0.0.9",
        "wlan0": "192.168.1.20",
    }
    addresses = {n: [SimpleNamespace(family=socket.AF_INET, address=a)] for n, a in cards.items()}
    states = {name: SimpleNamespace(isup=name != "eth1") for name in cards}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    assert list(network_addresses().values()) == ["wlan0", "eth0", "docker0"]
    assert all(map(is_this_computer, ["localhost", "a.localhost", "127.0.0.2", "::1", "0.0.0.0"]))
    assert not any(map(is_this_computer, ["laptop", "example.org", "192.168.1.20"]))
