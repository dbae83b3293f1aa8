import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

# Tests leave the user's own cache alone.
os.environ["XDG_CACHE_HOME"] = str(Path(tempfile.gettempdir()) / "ntk-game-tests")
# With a limit, every compilation locks and scans that cache, and the test processes queue for it.
os.environ["JAX_COMPILATION_CACHE_MAX_SIZE"] = "-1"
# A server would otherwise compute for minutes beside the tests.
os.environ["NTK_GAME_PREPARE"] = "0"
# Two test processes share the cores, and idle BLAS threads spin.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
import pytest

from ntk_game.runtime import configure_jax, spare_the_collector

configure_jax()
spare_the_collector()

from ntk_game.cli.main import main
from ntk_game.data.table import Story, Table
from ntk_game.experiment import OWN_DATA, Experiment
from ntk_game.runner.runner import Runner


@pytest.fixture
def cli(capsys):
    """Run a command in this process: ``code, out, err = cli("train", "--json")``."""

    def call(*words):
        capsys.readouterr()
        code = main([str(word) for word in words])
        return code, *capsys.readouterr()

    return call


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def fresh():
    """A runner on a copy of its table, on which nothing has been computed yet."""

    def runner(**settings):
        shared = Runner.of(Experiment(**settings))
        return replace(shared, table=replace(shared.table))

    return runner


@pytest.fixture(scope="session")
def people():
    """Many equal rows, and an outcome that depends on both protected columns."""
    random, count = np.random.default_rng(0), 600
    frame = pd.DataFrame(
        {
            "sex": random.choice(["f", "m"], count),
            "town": random.choice(["a", "b", "c", "d"], count, p=[0.4, 0.3, 0.2, 0.1]),
            "years": random.integers(0, 30, count),
        }
    )
    odds = 1.5 * (frame["sex"] == "m") - 1.2 * (frame["town"] == "a") + frame["years"] / 10 - 1.7
    frame["hired"] = np.where(random.logistic(size=count) < odds, "yes", "no")
    return Table(frame, Story("People"))


@pytest.fixture(scope="session")
def hiring(people):
    experiment = Experiment(
        data=OWN_DATA,
        label="hired",
        positive="yes",
        group="sex",
        flips="sex,town",
        algorithm="dual-ascent",
        constraint="counterfactual",
        width=8,
        steps=200,
        inner_steps=20,
    )
    return Runner(experiment, people)


@pytest.fixture
def clock(monkeypatch):
    """``clock(seconds)`` lets that much time pass for the cache, and for nothing else."""
    passed = []
    later = SimpleNamespace(monotonic=lambda: time.monotonic() + sum(passed))
    monkeypatch.setattr("ntk_game.runner.cache.time", later)
    return passed.append
