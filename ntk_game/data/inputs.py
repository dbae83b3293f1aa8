"""Which columns the network sees, and with which categories."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ntk_game.data.columns import FEW_VALUES, MISSING, OTHER, Column, columns_of, find_column
from ntk_game.data.groups import Grouping
from ntk_game.data.limits import MAX_CATEGORIES, MAX_ENCODED, MAX_FEATURES
from ntk_game.data.table import Table
from ntk_game.data.wording import counted, listed, quoted
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment

_CHOSEN_OUT = "you left it out"


@dataclass(frozen=True, eq=False)
class Inputs:
    rows: pd.DataFrame
    """The table, with each input holding numbers or exactly its categories."""
    numeric: list[str]
    categorical: dict[str, tuple[str, ...]]
    left_out: dict[str, str]
    """Column → why."""
    flips: tuple[str, ...]
    warnings: list[str]


def choose_inputs(experiment: Experiment, table: Table, label: str, grouping: Grouping) -> Inputs:
    drop, keep, flips = (
        [find_column(table, setting, name).name for name in getattr(experiment, setting)]
        for setting in ("drop", "keep", "flips")
    )
    if both := set(drop) & set(keep):
        raise InputError(f"drop and keep both name {listed(sorted(both))}. Take it out of one.")
    left_out, used = {}, []
    for name, column in columns_of(table).items():
        if name == label:
            continue
        reason = _CHOSEN_OUT if name in drop else usually_left_out(table, column)
        if reason and not (name in keep and column.distinct):
            left_out[name] = reason
        else:
            used.append(column)
    if not used:
        reasons = "; ".join(f"{quoted(name)}: {why}" for name, why in list(left_out.items())[:4])
        raise InputError(
            f"No column is left to predict from ({reasons or 'there is only the outcome'}). "
            "Add a column, name one in keep, or take one out of drop."
        )
    if not flips and grouping.column in (None, *table.defaults.get("flips", ())):
        flips = [name for name in table.defaults.get("flips", ()) if name in {c.name for c in used}]
    if not flips and grouping.column:
        flips = [grouping.column]
    # Numbers that name groups, such as 0 and 1, are categories.
    codes = grouping.column if grouping.threshold is None else None
    numeric = [c for c in used if _is_quantity(c, c.name == codes)]
    categorical = [c for c in used if c not in numeric]
    cap = _category_cap(len(table.frame), len(numeric), categorical)

    rows, categories, warnings = table.frame.copy(deep=False), {}, []
    for column in numeric:
        rows[column.name] = column.numbers
        if len(words := column.stray_words):
            warnings.append(
                f"{quoted(column.name)} is read as numbers, so {listed(words.index, 4)} counts as "
                f"missing in {counted(int(words.sum()), 'row')}."
            )
    for column in categorical:
        rows[column.name], categories[column.name] = _capped(column, cap)
        if len(words := column.stray_words):
            warnings.append(
                f"{quoted(column.name)} is read as categories, because not all of it is numbers: "
                f"{listed(words.index, 4)}."
            )
        if (size := len(column.categories.categories)) > cap:
            warnings.append(
                f"{quoted(column.name)} has {size:,} values. The {cap - 1} commonest have a "
                f"feature each, and the rest share {quoted(OTHER)}."
            )
    return Inputs(rows, [c.name for c in numeric], categories, left_out, tuple(flips), warnings)


def usually_left_out(table: Table, column: Column) -> str | None:
    """Why a column is no input unless ``keep`` names it."""
    if column.name in table.defaults.get("drop", ()):
        return "hidden from the network"
    return column.unfit


def _is_quantity(column: Column, may_be_codes: bool) -> bool:
    # One number and gaps, as in a ticked column, would be constant once the gaps were filled.
    most_as_codes = FEW_VALUES if may_be_codes else 1
    return column.numbers is not None and column.distinct > most_as_codes


def _category_cap(rows: int, numeric: int, categorical: list[Column]) -> int:
    """The most categories a column may have, so that the encoded table fits in memory."""
    sizes = np.array([len(column.categories.categories) for column in categorical])
    room = min(MAX_FEATURES, MAX_ENCODED // rows)
    for cap in range(MAX_CATEGORIES, 2, -1):
        if numeric + np.minimum(sizes, cap).sum() + 1 <= room:
            return cap
    raise InputError(
        f"The columns would make more than {room:,} features, the limit for {rows:,} rows. "
        "Leave some out with drop."
    )


def _capped(column: Column, cap: int) -> tuple[pd.Series, tuple[str, ...]]:
    """Each row's category, and the categories in order."""
    names, codes = column.categories.categories, column.categories.codes
    if len(names) > cap:
        rank = np.where(names == MISSING, len(codes), np.bincount(codes))
        commonest = np.argsort(-rank, kind="stable")[: cap - 1]
        names = names.where(np.isin(np.arange(len(names)), commonest), OTHER)
    elif column.raw.dtype == "str" and not column.missing:
        return column.raw, tuple(names)
    return pd.Series(names.take(codes), column.raw.index), tuple(names.unique())
