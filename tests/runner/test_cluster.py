"""A sweep on a Dask cluster that the test starts on loopback."""

from dataclasses import replace

import pandas as pd
import pytest

from ntk_game.errors import InputError
from ntk_game.runner.cluster import cluster_workers
from ntk_game.studies.linearization.sweep.store import Cells
from ntk_game.studies.linearization.sweep.study import Sweep

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster


def cells(runner, cluster=None, finished=lambda places: None):
    runner = replace(runner, table=replace(runner.table))
    grid = Sweep(widths=[16], seeds=8, directions=["random"]).grid(runner.experiment)
    if not cluster:
        return Cells(grid, runner).fill().table()
    with cluster_workers(runner, cluster.scheduler_address) as workers:
        return Cells(grid, runner).fill(workers, finished).table()


def test_workers_never_answer_with_an_earlier_tables_cells(cluster, fresh):
    built_in = fresh(data="loans")
    copy = replace(built_in, table=replace(built_in.table, defaults={}))
    first, second = cells(built_in, cluster), cells(copy, cluster)
    assert first["features"][0] != second["features"][0]
    pd.testing.assert_frame_equal(second, cells(copy), rtol=1e-5)


def test_a_sweep_outlives_its_only_worker(cluster, fresh):
    runner, restarts = fresh(data="loans"), []

    def restart_once(places):
        if not restarts:
            with distributed.Client(cluster, set_as_default=False) as client:
                restarts.append(client.restart_workers(list(client.nthreads())))

    pd.testing.assert_frame_equal(cells(runner, cluster, restart_once), cells(runner), rtol=1e-5)
    assert restarts


def test_a_worker_with_other_versions_is_refused(cluster, fresh, monkeypatch):
    from ntk_game.runtime import versions

    monkeypatch.setitem(versions(), "jax", "0.0.1")
    with pytest.raises(InputError, match=r"worker has jax .* this computer has 0\.0\.1"):
        cells(fresh(), cluster)
