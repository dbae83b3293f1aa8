import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ntk_game
from ntk_game.charts.chart import Series
from ntk_game.charts.to_matplotlib import picture
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.relu import bounds
from ntk_game.settings import setting
from ntk_game.studies.linearization.sweep import store
from ntk_game.studies.linearization.sweep.store import Cells
from ntk_game.studies.linearization.sweep.study import Lab, Sweep

SMALL = {"widths": "16,64", "radii": "0.5,1", "seeds": 2, "steps": 200}
FLAGS = [f"--{name}={value}" for name, value in SMALL.items()]


@pytest.fixture(scope="module")
def compas(fresh):
    """The page's default sweep at D = 1, measured here and now."""
    return Lab(radii=[1]).report(fresh(**Lab.experiment_defaults))


@pytest.fixture
def jobs(monkeypatch):
    """Every job that is measured in this process."""
    seen, measure = [], store.measure
    monkeypatch.setattr(store, "measure", lambda job, b: seen.append(job) or measure(job, b))
    return seen


@pytest.fixture
def anew(monkeypatch, fresh):
    """A command, up to its output's name. Each call finds nothing cached, as in a new process."""
    table = fresh().table
    monkeypatch.setattr("ntk_game.runner.runner.find_table", lambda _: replace(table))
    return ["sweep", *FLAGS, "--out"]


def test_the_slopes_on_compas_are_those_of_the_theory(compas):
    for kind in ("trained", "random"):
        assert compas.numbers[kind]["slope"]["mean_squared_error"] == pytest.approx(-1.5, abs=0.2)
        assert compas.numbers[kind]["slope"]["gradient_error"] == pytest.approx(-0.25, abs=0.05)
    assert compas.numbers["worst"]["slope"]["mean_squared_error"] == pytest.approx(-0.33, abs=0.05)
    assert set(compas.tables["slopes"]["fit_from"]) == {256}
    random = compas.tables["cells"].query("direction == 'random' and width >= 256")
    mean = random.groupby("width")["mean_squared_error"].mean()
    np.testing.assert_allclose(mean, 2 / (3 * np.pi * 19 * mean.index**1.5), rtol=0.15)
    assert set(compas.notes) == {"width", "above", "premise", "why-random", "why-worst"}


def test_an_interval_comes_from_one_line_for_each_seed(compas):
    cells = compas.tables["cells"].query("direction == 'trained' and width >= 256")
    slopes = [
        np.polyfit(np.log(own["width"]), np.log(own["mean_abs_error"]), 1)[0]
        for _, own in cells.groupby("seed")
    ]
    row = compas.tables["slopes"].query("direction == 'trained' and measure == 'mean_abs_error'")
    expected = stats.ttest_1samp(slopes, 0).confidence_interval()
    np.testing.assert_allclose(row[["low", "high"]].iloc[0], expected)


@pytest.mark.parametrize(
    ("chart", "line", "power"),
    [
        ("squared-error", "Prop. 8.2", -1 / 2),
        ("error", "Prop. 8.2", -1 / 4),
        ("gradient-error", "8.3 corrected", -1 / 4),
        ("gradient-error", "8.3 as printed", -1 / 2),
        ("flips", "8.3 corrected", -1 / 2),
    ],
)
def test_each_measure_meets_the_matching_power_of_the_bound(compas, chart, line, power):
    (bound,) = (layer for layer in compas.charts[chart].layers if layer.name.startswith(line))
    np.testing.assert_allclose(bound.y, bound.x**power)


def test_on_a_sphere_the_proven_constant_is_used_and_holds(fresh):
    report = Sweep(widths=[16, 64], seeds=2, inputs="sphere").report(fresh(radius=1, steps=200))
    constant = bounds.sphere_density(19) * (19 / 17) ** 0.5
    assert f"constant {constant:.3g}" in report.charts["squared-error"].summary
    cells = report.tables["cells"].query("direction != 'worst'")
    assert (cells["ratio"] < 1).all()
    assert (cells["flipped_share"] < constant / cells["width"] ** 0.5).all()


def test_it_says_when_the_ball_is_not_reached_or_the_network_is_narrow(fresh):
    report = Sweep(widths=[16, 64], radii=[1, 100], seeds=2).report(fresh(steps=200))
    assert "edge of the ball at D = 100" in report.notes["not-reached"]
    assert "width-too-narrow" in report.notes
    assert report.tables["slopes"].query("direction == 'trained' and against == 'radius'").empty
    trained = next(s for s in report.charts["error-by-radius"].layers if s.name == "Trained")
    assert trained.x[-1] < 10


@pytest.mark.parametrize(
    "options",
    [
        {"widths": "1", "radii": "0.001", "seeds": 1, "points": 1},
        {"widths": "16,1,1", "radii": "1000,0.001", "seeds": 2, "points": 20_000},
    ],
)
def test_the_ends_of_every_control_give_finite_charts(fresh, options):
    report = Sweep(**options).report(fresh(data="loans", steps=1))
    json.dumps(report.numbers, allow_nan=False)
    for chart in report.charts.values():
        assert " nan" not in chart.summary
        assert all((layer.y > 0).all() for layer in chart.layers if isinstance(layer, Series))
    assert picture(report.charts["squared-error"], "svg", "")


def test_finished_cells_are_reused_and_do_not_depend_on_their_grid(fresh, jobs):
    runner, wider = fresh(steps=200), Sweep(widths=[16, 64], radii=[0.5, 1], seeds=2)
    Sweep(widths=[16], radii=[1], seeds=2).report(runner)
    jobs.clear()
    grown = wider.report(runner).tables["cells"]
    assert sum(job.direction == "trained" for job in jobs) == 6
    at_once = wider.report(fresh(steps=200)).tables["cells"]
    pd.testing.assert_frame_equal(grown, at_once, rtol=1e-12, atol=0)
    jobs.clear()
    wider.report(runner.using(kappa=0))
    assert {job.direction for job in jobs} == {"trained"}


def test_stopping_ends_a_long_job_that_is_under_way(fresh, jobs):
    def stop(share, text):
        if jobs:
            raise KeyboardInterrupt

    runner = replace(fresh(steps=10_000_000), progress=stop)
    with pytest.raises(KeyboardInterrupt):
        Sweep(widths=[64], directions=["trained"]).report(runner)
    assert len(jobs) <= store.LOCAL_THREADS


def test_the_command_the_api_and_rerun_agree(cli, tmp_path):
    out, plot = tmp_path / "cells.csv", tmp_path / "figure.pdf"
    code, printed, _ = cli("sweep", *FLAGS, "--out", out, "--plot", plot, "--json")
    assert code == 0
    assert set(json.loads(printed)["seconds"]) == {"compile", "measure"}
    cells = ntk_game.sweep(**SMALL, progress=False).tables["cells"]
    assert len(cells) == 3 * 2 * 2 * 2
    pd.testing.assert_frame_equal(pd.read_csv(out)[cells.columns], cells)
    assert b"/FontFile2" in plot.read_bytes()
    assert cli("rerun", plot)[0] == 0
    assert sorted(tmp_path.iterdir()) == [out, plot]


def test_an_interrupted_command_resumes(cli, tmp_path, jobs, anew, monkeypatch):
    assert cli(*anew, tmp_path / "whole.csv")[0] == 0
    whole, out, measure = len(jobs), tmp_path / "cells.csv", store.measure

    def until_the_widest(job, runner):
        if job.widths == (64,):
            raise KeyboardInterrupt
        return measure(job, runner)

    with monkeypatch.context() as patch:
        patch.setattr(store, "measure", until_the_widest)
        assert cli(*anew, out)[0] == 130
    with (tmp_path / "cells.csv.partial").open("a") as journal:
        journal.write('["torn", ["ran')
    jobs.clear()
    code, _, message = cli(*anew, out)
    assert (code, "Resuming" in message) == (0, True)
    assert 0 < len(jobs) < whole
    assert out.read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_cells_measured_under_other_settings_are_not_loaded(fresh):
    sweep, runner = Sweep(widths=[16], seeds=1), fresh(steps=200)
    grid = sweep.grid(runner.experiment)
    text = Cells(grid, runner).fill().dump(grid.places())
    assert Cells(grid, fresh(steps=100)).load(text) == 2
    assert Cells(grid, fresh(data="loans")).load(text) == 0
    same_rows_as_a_file = replace(runner, table=replace(runner.table, defaults={}))
    assert Cells(grid, same_rows_as_a_file).load(text) == 0


@pytest.mark.parametrize(
    ("flags", "way_out"),
    [
        ("--widths=1000000000 --directions=random", "widths can go up to 1,766,022"),
        ("--seeds=1000000", "the limit is 100,000"),
        ("--widths=1048576", "leave trained out"),
        ("--widths=65536 --steps=10000000 --seeds=100", "the limit here is 24 hours"),
    ],
)
def test_too_large_a_sweep_is_refused_with_its_cost(cli, tmp_path, jobs, flags, way_out):
    code, printed, message = cli("sweep", *flags.split(), "--out", tmp_path / "cells.csv")
    assert (code, printed, jobs, list(tmp_path.iterdir())) == (2, "", [], [])
    assert "would take about" in message and way_out in message


@pytest.mark.parametrize(
    "flag", ["--widths=0", "--widths=", "--radii=-1", "--directions=up", "--plot=figure.gif"]
)
def test_bad_flags_are_named(cli, flag):
    code, _, message = cli("sweep", flag)
    assert code == 2 and flag[2:].partition("=")[0] in message


def test_a_scheduler_is_no_setting_so_no_link_can_hold_one():
    with pytest.raises(InputError, match="no setting called 'scheduler'"):
        ntk_game.sweep(scheduler="anything")


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_table(cli, tmp_path, jobs, anew):
    distributed = pytest.importorskip("distributed")
    local, remote = tmp_path / "local.csv", tmp_path / "remote.csv"
    with distributed.LocalCluster(
        n_workers=0, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        words = [*anew, remote, "--scheduler", cluster.scheduler_address]
        assert "no workers" in cli(*words)[2]
        cluster.scale(2)
        cluster.wait_for_workers(2)
        assert cli(*words)[0] == 0
    assert not jobs
    assert cli(*anew, local)[0] == 0
    assert jobs
    # A worker's matrix products use fewer threads, which can change their last float32 bit.
    pd.testing.assert_frame_equal(pd.read_csv(local), pd.read_csv(remote), rtol=1e-6, atol=0)


def test_saved_cells_are_keyed_by_the_settings_that_affect_them(fresh):
    class WithOneMoreSetting(Experiment):
        brand_new: int = setting(0, "New", "A setting that a later release adds.")

    sweep, runner = Sweep(widths=[16], seeds=1), fresh(steps=200)
    grid = sweep.grid(runner.experiment)
    text = Cells(grid, runner).fill().dump(grid.places())
    for experiment, loaded in (
        (WithOneMoreSetting(steps=200), 3),
        (Experiment(steps=200, checkpoints=5, inner_steps=7), 3),
        (WithOneMoreSetting(steps=200, brand_new=1), 2),
    ):
        assert Cells(grid, replace(runner, experiment=experiment)).load(text) == loaded
