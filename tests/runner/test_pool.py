"""Jobs keep their order, stop when told, and leave room for other requests."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.runner.pool import THREADS, map_parallel
from ntk_game.runner.runner import Runner

SMALL = {"data": "loans", "steps": 200, "width": 8}


def test_work_in_threads_keeps_its_order_and_stops_when_told():
    runner, cells = Runner.of(Experiment(**SMALL)), [{"seed": seed} for seed in range(6)]
    assert map_parallel(runner, lambda part: part.run().experiment.seed, cells) == list(range(6))

    def stop(share, text):
        raise KeyboardInterrupt

    endless = Runner.of(Experiment(data="loans", steps=10_000_000), progress=stop)
    with pytest.raises(KeyboardInterrupt):
        map_parallel(endless, lambda part: part.run(), cells)
    assert not endless.begin().finished


def test_a_long_request_does_not_hold_up_another():
    runner, release = Runner.of(Experiment(**SMALL)), threading.Event()
    seeds = [{"seed": seed} for seed in range(50)]
    with ThreadPoolExecutor(1) as visitor:
        held = visitor.submit(map_parallel, runner, lambda part: release.wait(60), seeds)
        assert map_parallel(runner, lambda part: part.experiment.seed, seeds[:3]) == [0, 1, 2]
        assert not held.done()
        release.set()
        assert all(held.result())


def test_a_job_that_fails_ends_its_request():
    started = []

    def work(part):
        started.append(part.experiment.seed)
        raise InputError("no")

    with pytest.raises(InputError):
        map_parallel(Runner.of(Experiment(**SMALL)), work, [{"seed": seed} for seed in range(50)])
    assert len(started) <= THREADS
