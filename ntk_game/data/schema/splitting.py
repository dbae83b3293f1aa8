"""Which rows are for training, validation and testing: as a column says, or drawn at random."""

import numpy as np
import pandas as pd

from ntk_game.data.read import cells
from ntk_game.data.row_hashes import row_fractions
from ntk_game.data.schema.columns import MISSING
from ntk_game.data.schema.plan import Plan
from ntk_game.data.split import SPLIT_WORDS, SPLITS, Members, SplitName
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.randomness import stream
from ntk_game.wording import counted, in_rows, listed, quoted

SPELLINGS: dict[SplitName, tuple[str, ...]] = {
    "train": ("train", "training"),
    "validation": ("validation", "valid", "val", "dev"),
    "test": ("test", "testing"),
}

Positions = dict[SplitName, np.ndarray]


def draw_splits(plan: Plan, experiment: Experiment) -> dict[SplitName, Members]:
    """The rows of each split, shuffled. There are validation rows only if they were asked for."""
    if plan.split_column:
        splits = _as_the_column_says(plan, plan.split_column, experiment.seed)
    else:
        splits = _at_random(plan, experiment)
    z = np.where(plan.outcome.is_positive, 1, -1).astype(np.float32)
    group = plan.grouping.index
    weight = plan.weights.values
    return {
        name: Members(rows, z[rows], group[rows], weight[rows]) for name, rows in splits.items()
    }


def _at_random(plan: Plan, experiment: Experiment) -> Positions:
    outcome = plan.outcome
    pool = len(plan.table.frame) - plan.table.test_only
    known = np.flatnonzero(outcome.known)
    order = known[stream(experiment.seed, "split").permutation(np.count_nonzero(known < pool))]

    # Each group and outcome is split on its own, so that every seed gives the same sizes.
    strata = (2 * plan.grouping.index + outcome.is_positive)[order]
    is_test = np.zeros(len(order), bool)
    is_validation = np.zeros(len(order), bool)
    for stratum in np.unique(strata):
        places = np.flatnonzero(strata == stratum)
        tested = _held_out(experiment.test_share, len(places), len(places))
        validated = _held_out(experiment.validation_share, len(places), len(places) - tested)
        is_test[places[:tested]] = True
        is_validation[places[tested : tested + validated]] = True

    splits: Positions = {"train": order[~(is_test | is_validation)]}
    if experiment.validation_share:
        splits["validation"] = order[is_validation]
    splits["test"] = order[is_test]
    _refuse_rare_outcome(plan, splits)
    return splits | {"test": np.concatenate([splits["test"], known[known >= pool]])}


def _held_out(share: float, rows: int, left: int) -> int:
    """That share of ``rows``, and at least one, so long as one is ``left`` to train on."""
    return min(max(round(share * rows), 1), left - 1) if share else 0


def _refuse_rare_outcome(plan: Plan, splits: Positions) -> None:
    is_positive = plan.outcome.is_positive
    uses = "train, validate and test" if "validation" in splits else "both train and test"
    for kind, name in zip((True, False), plan.outcome.names, strict=True):
        counts = [int((is_positive[rows] == kind).sum()) for rows in splits.values()]
        if not all(counts):
            raise InputError(
                f"label: the outcome {quoted(name)} has only {counted(sum(counts), 'row')}, too "
                f"few to {uses} on. Add rows, or change positive, threshold or the shares held out."
            )


def _as_the_column_says(plan: Plan, column: str, seed: int) -> Positions:
    known = plan.outcome.known
    codes, text = cells.distinct_text(plan.table.frame[column])
    keys = cells.match_keys(text)
    is_in = {name: keys.isin(words)[codes] & known for name, words in SPELLINGS.items()}
    if len(strays := np.flatnonzero(known & ~np.any(list(is_in.values()), axis=0))):
        values = text.fill_null(MISSING).take(pd.unique(codes[strays])).to_pylist()
        raise InputError(
            f"split {quoted(column)} says {listed(values, 4)} {in_rows(strays)}. Each row needs "
            "train, validation or test."
        )

    order = _in_order_of_contents(plan, seed)
    splits = {name: order[own[order]] for name, own in is_in.items() if name in SPLITS or own.any()}
    for name, rows in splits.items():
        for kind, outcome in zip((True, False), plan.outcome.names, strict=True):
            if kind not in plan.outcome.is_positive[rows]:
                raise InputError(
                    f"split {quoted(column)} gives no {SPLIT_WORDS[name]} rows with the outcome "
                    f"{quoted(outcome)}. Write {name} in some rows of each outcome."
                )
    return splits


def _in_order_of_contents(plan: Plan, seed: int) -> np.ndarray:
    """A shuffle that keeps equal rows together, so that they are drawn as one heavier row is."""
    inputs = plan.inputs
    fractions = row_fractions(inputs.rows[[*inputs.numeric, *inputs.categorical]], seed, "order")
    return np.lexsort([plan.grouping.index, plan.outcome.is_positive, fractions])
