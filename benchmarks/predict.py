"""Deciding on a million encoded rows with the uniform mixture, with and without screening them."""

import time
from typing import Any

import numpy as np

from ntk_game.evaluation.mixtures import uniform
from ntk_game.experiment import Experiment
from ntk_game.models.model import scores_of
from ntk_game.runner.runner import Runner

ROWS = 1_000_000
TIMED_MEMBERS = 10
"""Every member costs the same without screening, so only these are timed."""


def measure() -> list[dict[str, Any]]:
    mixture = uniform(Runner.of(Experiment()).run())
    test = mixture.run.dataset.test.x
    x = test[np.random.default_rng(0).integers(len(test), size=ROWS)]
    first, *others = mixture.thetas
    scores_of(mixture.run.model, first, x)

    began = time.process_time()
    for theta in others[:TIMED_MEMBERS]:
        scores_of(mixture.run.model, theta, x)
    plain = (time.process_time() - began) * len(mixture.members) / TIMED_MEMBERS
    began = time.process_time()
    mixture.chance_of_positive(x)
    return [{"every member on every row, CPU s": plain, "screened": time.process_time() - began}]
