"""Turns on the cores, and what an idle server prepares."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from streamlit.runtime.scriptrunner_utils.script_requests import RerunData, ScriptRequests

from ntk_game.studies.play.deck import Stage
from ntk_game.ui.frame import preparing
from ntk_game.ui.player import newer_request
from ntk_game.ui.player.cores import Cores
from ntk_game.ui.player.neighbours import neighbours
from ntk_game.ui.player.playback import Playback


def stays():
    return False


def test_the_viewer_who_was_served_longest_ago_goes_first():
    cores = Cores(1)
    served = []

    def ask(last_served):
        with cores.turn(last_served, stays, seconds=30):
            served.append(last_served)

    viewers = [threading.Thread(target=ask, args=[last]) for last in (3, 1, 2)]
    with cores.turn(0, stays):
        with cores.turn(0, stays, seconds=0) as is_ours:
            assert not is_ours
        for viewer in viewers:
            viewer.start()
        while len(cores._waiting) < len(viewers):
            time.sleep(0.01)
    for viewer in viewers:
        viewer.join()
    assert served == [1, 2, 3]


def test_a_viewer_whose_tab_has_sent_a_newer_request_leaves_the_queue(monkeypatch):
    requests = ScriptRequests()
    context = SimpleNamespace(script_requests=requests)
    monkeypatch.setattr(newer_request, "get_script_run_ctx", lambda: context)
    has_moved_on = newer_request.watch_for_newer_request()
    cores = Cores(1)

    def ask():
        with cores.turn(0, has_moved_on, seconds=60) as is_ours:
            return is_ours

    with ThreadPoolExecutor() as threads, cores.turn(0, stays):
        asking = threads.submit(ask)
        while not cores.is_crowded:
            time.sleep(0.01)
        requests.request_rerun(RerunData(fragment_id="player"))
        with cores.turn(0, stays, seconds=0):  # the queue is looked over whenever it moves
            assert asking.result(30) is False
    with cores.turn(0, stays, seconds=0) as is_ours:
        assert is_ours


def test_the_next_stops_are_prepared_unless_the_visitor_has_moved_on(fresh):
    runner = fresh(data="loans", steps=100, width=8, checkpoints=5)
    playback = Playback.open(runner, None)
    wider, narrower, higher_cap, *others = neighbours(playback, Stage(["loss"]))
    for chore in (wider, narrower, higher_cap):
        chore(lambda: None)
    for settings in ({"width": 16}, {"width": 4}, {"kappa": 3}):
        assert runner.using(**settings).peek("run").finished

    lower_cap, *others = others
    lower_cap(lambda: playback.switch(runner.using(seed=1)))
    assert runner.using(kappa=0.3).peek("run").step == 0
    for chore in others:
        chore(lambda: None)
    assert runner.using(radius=20).peek("run") is None


def test_chores_wait_for_a_quiet_moment(monkeypatch):
    monkeypatch.setenv(preparing.SWITCH, "1")
    monkeypatch.setattr(preparing, "all_studies", dict)
    monkeypatch.setattr(preparing, "QUIET_SECONDS", 0.2)
    preparer = preparing.Preparer()
    preparer.start()
    done = threading.Event()
    times = []
    before = time.monotonic()
    preparer.note_visitor()
    preparer.add([lambda _: times.append(time.monotonic()), lambda _: done.set()])
    assert done.wait(10)
    preparer.stop()
    assert times[0] >= before + 0.2
