import numpy as np
import pandas as pd
import pytest

from ntk_game.analysis.bench import Bench
from ntk_game.data.table import Story, Table
from ntk_game.experiment import OWN_DATA, Experiment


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
def bench(people):
    experiment = Experiment(
        data=OWN_DATA, label="hired", positive="yes", group="sex", flips="sex,town",
        algorithm="dual-ascent", constraint="counterfactual", width=8, steps=200, inner_steps=20,
    )  # fmt: skip
    return Bench(experiment, people)
