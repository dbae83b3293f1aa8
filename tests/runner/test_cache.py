"""The cache: its bound is true, and threads that ask for one thing share one computation."""

import gc
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ntk_game as ntk
from ntk_game.evaluation.history import at_checkpoints
from ntk_game.runner import cache as cache_module
from ntk_game.runner import runner as runner_module
from ntk_game.runner.cache import Cache, cache, chosen_limit
from ntk_game.training.driver import advance
from tests.data.tables import people

MB = 1_000_000


def megabytes(count):
    return np.ones(count * MB, np.uint8)


def at_once(work, threads=20):
    barrier = threading.Barrier(threads)

    def start(index):
        barrier.wait()
        return work(index)

    with ThreadPoolExecutor(threads) as pool:
        return [pool.submit(start, index) for index in range(threads)]


def test_twenty_threads_share_one_computation():
    own, calls, waiting = Cache(MB), [], set()
    everyone_waits = threading.Event()

    def compute():
        calls.append(1)
        assert everyone_waits.wait(30)
        return object()

    def wait():
        waiting.add(threading.get_ident())
        if len(waiting) == 19:
            everyone_waits.set()

    results = at_once(lambda _: own.fetch(("key",), compute, wait))
    assert len(calls) == len({id(each.result()) for each in results}) == 1


def test_a_computation_that_is_stopped_passes_to_another_thread():
    own, calls = Cache(MB), []

    def compute():
        calls.append(1)
        if len(calls) == 1:
            raise TimeoutError
        return "done"

    results = at_once(lambda _: own.fetch(("key",), compute))
    assert sum(each.exception() is not None for each in results) == 1
    assert len(calls) == 2


def test_twenty_threads_train_and_measure_one_run_once(fresh, monkeypatch):
    taken, measured = [], []

    def counting(run, *more, **options):
        further = advance(run, *more, **options)
        taken.append(further.step - run.step)
        return further

    def measure(state):
        measured.append(state)
        return np.zeros(1)

    monkeypatch.setattr(runner_module, "advance", counting)
    runner = fresh(data="loans", steps=30_000)
    results = at_once(lambda _: at_checkpoints(runner.run(), "count", measure))
    assert {each.result().shape for each in results} == {(201, 1)}
    assert (sum(taken), len(measured)) == (30_000, 201)


def test_the_bound_holds_under_threads_for_entries_of_any_size():
    own, seen = Cache(30 * MB), []

    def fill(index):
        sizes = np.random.default_rng(index).integers(1, 40, 10)
        for number, size in enumerate(sizes):
            own.put((index % 3, number), {"part": [megabytes(size)]})
            with own._lock:
                seen.append(own.nbytes)

    tracemalloc.start()
    try:
        for each in at_once(fill, threads=6):
            each.result()
        really_held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert really_held - MB < own.nbytes <= max(seen) <= 30 * MB
    for owner in range(3):
        own.forget(owner)
    assert own.nbytes == 0


def test_real_runs_on_several_tables_stay_within_the_bound(fresh, monkeypatch):
    monkeypatch.setattr(cache, "limit", 20 * MB)
    runs = []
    for seed in range(6):
        runs.append(weakref.ref(fresh(width=512, steps=200, seed=seed).run()))
    gc.collect()
    alive = [run() for run in runs if run()]
    weights = sum(each.state.theta.nbytes for run in alive for each in run.checkpoints)
    assert alive[-1].experiment.seed == 5
    assert 7 * MB < weights < cache.nbytes <= 20 * MB


def test_what_entries_share_is_counted_once_and_a_view_counts_as_all_that_it_holds():
    own, rows = Cache(15 * MB), megabytes(10)
    own.put(("dataset",), [rows])
    own.put(("run",), [rows[:5], megabytes(1)])
    assert own.get(("dataset",)) and 11 * MB < own.nbytes < 11.1 * MB
    own.forget("dataset")
    assert own.nbytes > 11 * MB


def test_the_least_recently_used_result_goes_and_an_upload_stays():
    own = Cache(35 * MB)
    own.hold(("upload",), [megabytes(10)], seconds=60)
    for name in "abac":
        own.fetch((name,), lambda: [megabytes(10)])
    assert [name for name in ("upload", *"abc") if own.get((name,))] == ["upload", "a", "c"]


def test_a_result_too_large_to_keep_costs_no_other_and_is_found_while_in_use():
    own, large = Cache(5 * MB), megabytes(6)
    own.put(("small",), [megabytes(1)])
    own.put(("large",), large)
    assert own.get(("small",)) and own.get(("large",)) is large
    del large
    assert own.get(("large",)) is None


def test_an_entry_expires_only_if_it_lies_unused(clock):
    own = Cache(MB)
    for name in ("used", "unused"):
        own.put((name,), [name])
    for _ in range(2):
        clock(cache_module.UNUSED_SECONDS - 1)
        own.expire()
        assert own.get(("used",))
    assert own.get(("unused",)) is None


def test_a_dataframes_copy_goes_with_its_result():
    trained = ntk.train(people(), label="hired", group="sex", steps=100, width=8)
    table = weakref.ref(trained.dataset.table)
    del trained
    gc.collect()
    assert table() is None


def test_the_limit_can_be_chosen(monkeypatch):
    monkeypatch.setenv("NTK_GAME_CACHE_MB", "250")
    assert chosen_limit(1000) == 250 * MB
    monkeypatch.setenv("NTK_GAME_CACHE_MB", "2 GB")
    with pytest.raises(ntk.InputError, match="NTK_GAME_CACHE_MB cannot be '2 GB'"):
        chosen_limit(1000)
