"""From the arguments of ``fit`` to a data set whose every row is a training row."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ntk_game.data.dataset import Dataset, assemble, describe, fit_encoder
from ntk_game.data.limits import MAX_GROUPS
from ntk_game.data.read import cells
from ntk_game.data.read.names import titles, unused
from ntk_game.data.read.reading import table_from_frame
from ntk_game.data.row_hashes import row_fractions
from ntk_game.data.schema.groups import NO_GROUP
from ntk_game.data.schema.plan import Plan, plan_table
from ntk_game.data.split import Members
from ntk_game.errors import InputError
from ntk_game.estimator.ramps import RampEncoder
from ntk_game.experiment import Experiment
from ntk_game.problems.rates import NEGATIVES, POSITIVES, Slice
from ntk_game.runner.cache import cache
from ntk_game.wording import listed


def as_inputs(x: Any) -> pd.DataFrame:
    """An array or a DataFrame, with distinct names for its columns and without its index."""
    frame = pd.DataFrame(x).reset_index(drop=True).infer_objects()
    return frame.set_axis(titles(frame.columns), axis=1)


def group_of_rows(sensitive_features: Any) -> pd.Categorical:
    """Each distinct value is a group, or each combination if there are several columns."""
    if np.ndim(sensitive_features) not in (1, 2) and not isinstance(sensitive_features, dict):
        raise InputError("sensitive_features must hold a value, or a row of values, for each row.")
    frame = pd.DataFrame(sensitive_features).reset_index(drop=True)
    first, *others = (column.astype(cells.TEXT) for _, column in frame.items())
    return pd.Categorical(first.str.cat(others, sep=" & ") if others else first)


def comparable(
    group: pd.Categorical, is_positive: np.ndarray, measured_on: Sequence[Slice]
) -> pd.Categorical:
    """Without the groups that have no row on which a constraint would measure their rate."""
    group = group.remove_unused_categories()
    if len(group.categories) > MAX_GROUPS:
        raise InputError(
            f"sensitive_features has {len(group.categories):,} groups, and at most {MAX_GROUPS} "
            "can be compared. Merge some, or cut a number such as age into bands."
        )
    for part, rows in ((POSITIVES, is_positive), (NEGATIVES, ~is_positive)):
        lacking = group.categories.difference(group[rows].dropna())
        if part in measured_on and len(lacking):
            message = f"Not constrained, for want of a row with a {part.name}: {listed(lacking)}."
            warnings.warn(message, stacklevel=4)
            group = group.remove_categories(lacking)
    if len(group.categories) < 2:
        raise InputError("sensitive_features has fewer than two groups that can be compared.")
    return group


def training_set(
    experiment: Experiment,
    inputs: pd.DataFrame,
    is_positive: np.ndarray,
    group: pd.Categorical,
    weight: np.ndarray,
) -> Dataset:
    """Text is read as any table's is. A column of numbers is always used as it is."""
    label = unused("outcome", inputs.columns)
    outcome = pd.Series(is_positive.astype(int), inputs.index, name=label)
    table = table_from_frame(pd.concat([inputs, outcome], axis=1).reset_index(drop=True))
    table = replace(table, defaults={"label": label, "positive": "1"})
    numeric = [name for name, column in inputs.items() if cells.holds_numbers(column)]
    kept = [name for name in numeric if name not in experiment.drop]
    try:
        plan = plan_table(experiment.replace(group=NO_GROUP, keep=(*experiment.keep, *kept)), table)
    finally:
        cache.forget(table)

    members = _merged(plan, np.asarray(group.codes, int), weight)
    rows = plan.inputs.rows
    encoder = RampEncoder.extending(fit_encoder(plan, members), rows, members)
    description = replace(describe(plan, encoder), groups=tuple(group.categories))
    return assemble(table, rows, description, {"train": members})


def _merged(plan: Plan, group: np.ndarray, weight: np.ndarray) -> Members:
    """Equal rows as one heavier row. Neither their order nor their repeats then change a bit."""
    inputs = plan.inputs
    contents = row_fractions(inputs.rows[[*inputs.numeric, *inputs.categorical]], 0, "order")
    z = np.where(plan.outcome.is_positive, 1, -1).astype(np.float32)
    keys = pd.DataFrame({"contents": contents, "z": z, "group": group})
    merged_of_row = keys.groupby(list(keys)).ngroup().to_numpy()
    _, firsts = np.unique(merged_of_row, return_index=True)
    return Members(firsts, z[firsts], group[firsts], np.bincount(merged_of_row, weight))
