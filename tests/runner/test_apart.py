"""Long work in worker processes, and the line for them."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest

from ntk_game.errors import InputError
from ntk_game.runner import apart
from ntk_game.runner.line import Line
from ntk_game.studies.linearization.sweep import store
from ntk_game.studies.linearization.sweep.study import Sweep
from ntk_game.studies.reports import report_of
from ntk_game.studies.selection.held_out import HeldOut


class Stopped(Exception):
    pass


@pytest.fixture
def runner(fresh):
    yield replace(fresh(data="loans", steps=100, width=8, checkpoints=5), asker="Ann")
    apart.close_idle(lambda worker: True)


def has_ended(pid):
    for _ in range(200):
        if not psutil.pid_exists(pid):
            return True
        time.sleep(0.05)
    return False


@pytest.mark.slow
def test_a_worker_gives_the_same_numbers_and_leaves_no_runs_here(runner, monkeypatch):
    monkeypatch.setattr(store, "LONG_SECONDS", 0)
    here = replace(runner, asker="", table=replace(runner.table))
    sweep = Sweep(widths=[8, 16], seeds=2, directions="random,worst", points=20)
    for study, table in ((HeldOut(splits=2), "splits"), (sweep, "cells")):
        there = report_of(study, runner).tables[table]
        pd.testing.assert_frame_equal(there, report_of(study, here).tables[table])
    assert here.peek("run") and not runner.peek("run")


@pytest.mark.slow
def test_stop_ends_deaf_work_and_a_crash_costs_one_request(runner):
    def deaf(own):
        own.progress(0.5, str(os.getpid()))
        time.sleep(600)

    def stop_once_begun(share, text):
        if share:
            raise Stopped(int(text))

    pid, priority = apart.run_apart(lambda _: (os.getpid(), psutil.Process().nice()), runner)
    assert pid != os.getpid() and priority > psutil.Process().nice()
    with pytest.raises(InputError, match="no such thing"):
        apart.run_apart(lambda own: own.refuse_if_longer(1e9, "There is no such thing."), runner)
    with pytest.raises(Stopped, match=str(pid)):
        apart.run_apart(deaf, replace(runner, progress=stop_once_begun))
    assert has_ended(pid)

    with pytest.raises(InputError, match="has ended"):
        apart.run_apart(lambda _: os._exit(9), runner)
    pid = apart.run_apart(lambda _: os.getpid(), runner)
    apart.close_idle(lambda worker: worker.table is runner.table)
    assert has_ended(pid)


@pytest.mark.slow
def test_a_worker_that_fills_its_cache_is_not_replaced(runner):
    def keep_much(own):
        own.fetch("much", lambda: np.ones(400_000_000, np.uint8))
        time.sleep(1.2)  # loky looks at a worker's memory once a second

    pid = apart.run_apart(lambda _: os.getpid(), runner)
    apart.run_apart(keep_much, runner)
    assert apart.run_apart(lambda _: os.getpid(), runner) == pid


def test_a_visitor_has_one_place_and_those_who_wait_are_told():
    line = Line(lanes=2)
    told = {}
    working = {name: threading.Event() for name in ("Ann 1", "Ann 2", "Bo 1", "Cy 1")}
    done = {name: threading.Event() for name in working}

    def ask(name):
        with line.turn(name.split()[0], lambda _, text: told.update({name: text})):
            working[name].set()
            done[name].wait(10)

    with ThreadPoolExecutor(4) as pool:
        for name in working:
            pool.submit(ask, name)
            while not (working[name].wait(0.01) or name in told):
                pass
        assert told == {
            "Ann 2": "Waiting for the work that you started in another tab",
            "Cy 1": "Waiting for your turn, behind 2 other visitors",
        }
        done["Bo 1"].set()
        assert working["Cy 1"].wait(10) and not working["Ann 2"].is_set()
        done["Ann 1"].set()
        assert working["Ann 2"].wait(10)
        for event in done.values():
            event.set()


def test_leaving_the_line_frees_the_place():
    def give_up(share, text):
        raise Stopped

    line = Line(lanes=1)
    with line.turn("Ann", give_up):
        with pytest.raises(Stopped), line.turn("Bo", give_up):
            pass
        assert not line.has_others_than("Ann")
