"""The settings that make the most accurate single network that we know how to train."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ntk_game.data.dataset import Dataset
from ntk_game.errors import InputError
from ntk_game.evaluation.mixtures import Mixture, averaged
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.problems.levels import check_levels
from ntk_game.problems.task import build_task
from ntk_game.training.driver import advance
from ntk_game.training.run import start_on

BEST_KNOWN: dict[str, Any] = {
    "optimizer": "adam",
    "schedule": "falling",
    "batch_size": 32,
    "checkpoints": 32,
}
RADIUS_PER_ROOT_ROW = 0.7
FEWEST_STEPS = 500
MOST_STEPS = 8000
STEPS_PER_ROW = 5
JITTERED_ROWS = 1_000_000
"""The random tries for a mean of weights that meets the constraint score this many rows at most."""
MOST_JITTERS = 300

_GIVEN_TO_FIT = {"data", *TABLE_SETTINGS} - {"drop", "keep", "categorical", "flips"}


@dataclass(frozen=True)
class Recipe:
    """The classifier's parameters, as the engine's settings."""

    base: Experiment
    given: frozenset[str]
    """The settings that were chosen. Some of the others are suited to the table."""

    @classmethod
    def of(cls, parameters: dict[str, Any]) -> Self:
        """From ``get_params``, with a whole number for ``random_state``."""
        own = dict(parameters)
        others = dict(own.pop("settings") or {})
        own["seed"] = own.pop("random_state")
        for name in sorted(others.keys() & {*own, *_GIVEN_TO_FIT}):
            raise InputError(
                f"settings cannot hold {name}: the classifier's own parameters and the arguments "
                "of fit decide that."
            )
        given = {name: value for name, value in own.items() if value is not None} | others
        base = Experiment(**BEST_KNOWN | given)
        check_levels(base)
        return cls(base, frozenset(given))

    def train(self, experiment: Experiment, dataset: Dataset) -> Mixture:
        """The averaged network of ``experiment``, which is `base` with the usable constraints."""
        rows = len(dataset.train.z)
        suited = {
            "radius": RADIUS_PER_ROOT_ROW * rows**0.5,
            "steps": int(np.clip(STEPS_PER_ROW * rows, FEWEST_STEPS, MOST_STEPS)),
            "eliminate_xi": build_task(experiment, dataset).problem.is_linear,
        }
        unset = {name: value for name, value in suited.items() if name not in self.given}
        run = advance(start_on(experiment.replace(**unset), dataset))
        return averaged(run, min(JITTERED_ROWS // rows, MOST_JITTERS))
