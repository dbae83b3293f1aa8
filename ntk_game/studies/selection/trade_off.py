"""What one constraint costs in accuracy, as it is tightened or as its price cap rises."""

from typing import Any

import numpy as np

from ntk_game.data.dataset import SPLITS
from ntk_game.errors import InputError
from ntk_game.evaluation.mixtures import Mixture, last, uniform
from ntk_game.problems.catalogue import chosen_levels
from ntk_game.runner.runner import Runner

CAPS = (0, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
LEVELS = 6
LEAST_STRETCH = 0.1
"""A floor that the unconstrained model nearly meets is raised at least this far."""


def standing(mixture: Mixture) -> dict[str, float]:
    """The first constraint's metric and the accuracy, on both splits."""
    task, found = mixture.run.task, {}
    for split in SPLITS:
        figures = mixture.performance(split)
        found[f"{split}_metric"] = float(task.metrics[0].read(task.values(figures.rates, split)))
        found[f"{split}_accuracy"] = float(figures.accuracy)
    return found


def uniform_standing(runner: Runner) -> dict[str, float]:
    return standing(uniform(runner.run(measured=False)))


def cap_settings(runner: Runner) -> dict[float, dict[str, Any]]:
    """The settings for each κ, up to the experiment's own if that is higher."""
    if runner.experiment.algorithm != "game":
        raise InputError("Dual ascent has no cap κ to vary. Vary the slack, or choose the game.")
    changes = runner.experiment.unconstrained().changes
    caps = sorted({*CAPS, max(runner.experiment.kappa, 1)})
    return {cap: {"kappa": cap, "changes": changes} for cap in caps}


def level_settings(runner: Runner) -> dict[float, dict[str, Any]]:
    """The settings for each level of the first constraint, from no demand to a strict one."""
    levels = chosen_levels(runner.experiment)
    if not levels:
        raise InputError("A constraint written in Python has no slack to vary. Set vary to kappa.")
    baseline = last(runner.unconstrained().run(measured=False))
    metric, free = baseline.run.task.metrics[0], standing(baseline)["train_metric"]
    strict = max(metric.limit, free + LEAST_STRETCH) if metric.kind == "floor" else 0
    spaced = np.linspace(free, strict, LEVELS).clip(0, 1)
    settings = {}
    for level in (float(f"{value:.{3 if metric.kind == 'floor' else 2}g}") for value in spaced):
        chosen = levels | {next(iter(levels)): level}
        settings[level] = {"constraint": ",".join(f"{n}:{value}" for n, value in chosen.items())}
    return settings
