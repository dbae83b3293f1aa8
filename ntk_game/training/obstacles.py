"""Which built-in constraints a table or an algorithm rules out, and what can stand in for them."""

from functools import partial

import numpy as np

from ntk_game.data.dataset import Dataset
from ntk_game.data.schema.plan import table_key
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.parts import ALGORITHMS
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.problems.levels import LEVELS, own_levels, settings_for
from ntk_game.problems.rates import Convex, slices_of
from ntk_game.runner.cache import cache
from ntk_game.training.algorithm import algorithm_class

STAND_INS = ("equal-opportunity", "recall")


def obstacle(name: str, experiment: Experiment, dataset: Dataset) -> str:
    """Why this constraint cannot be used, as a clause. Empty if it can."""
    key = dataset.table, "obstacle", name, experiment.algorithm, table_key(experiment)
    return cache.fetch(key, partial(_find, name, experiment, dataset))


def _find(name: str, experiment: Experiment, dataset: Dataset) -> str:
    entry = CATALOGUE[name]
    try:
        inequalities = entry.build(dataset, entry.default_level or 0).inequalities
    except InputError:
        if entry.in_groups:
            return "it compares groups, and this table has none"
        return "the network sees no protected column of this table that could be flipped"
    is_curved = any(isinstance(inequality, Convex) for inequality in inequalities)
    if is_curved and not algorithm_class(experiment).takes_curves:
        title = ALGORITHMS[experiment.algorithm].title.lower()
        return f"{title} takes only constraints that are linear in their rates"
    for part in slices_of(inequalities):
        if not all(np.any(part.select(split)) for split in dataset.splits.values()):
            return f"it needs rows with: {part.name}, and this table has too few"
    return ""


def workable(experiment: Experiment, dataset: Dataset) -> tuple[Experiment, list[str]]:
    """The experiment without the constraints that cannot be used, and a sentence on each."""
    levels = own_levels(experiment)
    reasons = {name: why for name in levels if (why := obstacle(name, experiment, dataset))}
    if not reasons:
        return experiment, []
    kept = {name: level for name, level in levels.items() if name not in reasons}
    if not kept:
        usable = (name for name in STAND_INS if not obstacle(name, experiment, dataset))
        kept = {next(usable, STAND_INS[-1]): None}
    now = " and ".join(CATALOGUE[name].title for name in kept)
    notes = [
        f"{CATALOGUE[name].title} cannot be used here: {why}. So the constraint is now {now}."
        for name, why in reasons.items()
    ]
    settings = {name: value for name, value in settings_for(kept).items() if value is not None}
    return experiment.with_defaults(LEVELS).replace(**settings), notes
