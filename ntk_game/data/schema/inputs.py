"""Which columns the network sees, and with which categories."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ntk_game.data.limits import MAX_CATEGORIES, MAX_ENCODED, MAX_FEATURES
from ntk_game.data.read import cells
from ntk_game.data.schema.columns import (
    DATES,
    FEW_VALUES,
    IDENTIFIER,
    MISSING,
    OTHER,
    Column,
    columns_of,
    find_names,
)
from ntk_game.data.schema.groups import Grouping
from ntk_game.data.schema.schema import typed_rows
from ntk_game.data.schema.wild_cells import wild_cells
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.wording import counted, in_rows, listed, quoted

_CHOSEN_OUT = "you left it out"


@dataclass(frozen=True, eq=False)
class Inputs:
    """The columns that are inputs, and why the others are not."""

    rows: pd.DataFrame
    """The table, with each input holding numbers or exactly its categories."""
    numeric: list[str]
    categorical: dict[str, tuple[str, ...]]
    left_out: dict[str, str]
    """Column → why."""
    wild: dict[str, np.ndarray]
    """Column → the rows whose cells have no say in its scale."""
    flips: tuple[str, ...]
    warnings: list[str]


def choose_inputs(
    experiment: Experiment, table: Table, label: str, grouping: Grouping, taken: Mapping[str, str]
) -> Inputs:
    """Every column but the outcome, less those that are dropped or unfit.

    ``taken`` are the columns that have another job, each with why it is no input.
    """
    drop = find_names(table, "drop", experiment.drop)
    keep = find_names(table, "keep", experiment.keep)
    if both := set(drop) & set(keep):
        raise InputError(f"drop and keep both name {listed(sorted(both))}. Take it out of one.")
    insisted = {*keep, *find_names(table, "categorical", experiment.categorical)}.difference(drop)
    left_out = dict(table.saved.absent) if table.saved else {}
    used = []
    for name, column in columns_of(experiment, table).items():
        if name == label:
            continue
        reason = _CHOSEN_OUT if name in drop else usually_left_out(table, column)
        if name in taken:
            left_out[name] = taken[name]
        elif reason and not (name in insisted and column.distinct):
            left_out[name] = reason
        else:
            used.append(column)
    if not used:
        reasons = "; ".join(f"{quoted(name)}: {why}" for name, why in list(left_out.items())[:4])
        raise InputError(
            f"No column is left to predict from ({reasons or 'there is only the outcome'}). "
            "Add a column, name one in keep, or take one out of drop."
        )
    # Numbers that name groups, such as 0 and 1, are categories.
    codes = set(grouping.columns) - {grouping.cut_column}
    amounts = [column for column in used if _is_quantity(column, column.name in codes)]
    others = [column for column in used if column not in amounts]
    cap = _category_cap(len(table.frame), len(amounts), others)
    numeric = [column.name for column in amounts]
    categorical = {column.name: _categories(column, cap) for column in others}
    rows = typed_rows(table.frame, numeric, categorical, {})
    wild = {name: wild_cells(cells.finite(rows[name])) for name in numeric if name not in keep}
    wild = {name: positions for name, positions in wild.items() if len(positions)}
    warnings = [
        *(_wild_warning(rows[name], positions) for name, positions in wild.items()),
        *_left_out_warning(left_out),
        *_kind_warnings(amounts, others, cap),
    ]
    flips = _flips(experiment, table, grouping, used)
    return Inputs(rows, numeric, categorical, left_out, wild, flips, warnings)


def _flips(
    experiment: Experiment, table: Table, grouping: Grouping, used: list[Column]
) -> tuple[str, ...]:
    """Those that were named, else the table's own, else the group columns."""
    flips = find_names(table, "flips", experiment.flips)
    usual = table.defaults.get("flips", ())
    if not flips and set(grouping.columns) <= set(usual):
        flips = [name for name in usual if any(column.name == name for column in used)]
    return tuple(flips or grouping.columns)


def _left_out_warning(left_out: dict[str, str]) -> Iterator[str]:
    """For the columns that might have been of use, and that the user did not leave out."""
    for reason in (IDENTIFIER, DATES):
        if names := [name for name, why in left_out.items() if why == reason]:
            each = "" if len(names) == 1 else ", each"
            yield (
                f"The network does not see {listed(names)}{each} because {reason}. "
                "To use such a column, name it in keep, or take it off the columns to leave out."
            )


def _wild_warning(column: pd.Series, positions: np.ndarray) -> str:
    values = listed(f"{number:.15g}" for number in column.iloc[positions].unique())
    return (
        f"{quoted(column.name)} is {values} {in_rows(positions)}, far from the rest, and that "
        "has no say in the column's scale. Mend it if it is a slip or a code for “unknown”."
    )


def _kind_warnings(amounts: list[Column], others: list[Column], cap: int) -> Iterator[str]:
    for column in amounts:
        if len(words := column.stray_words):
            yield (
                f"{quoted(column.name)} is read as numbers, so {listed(words.index, 4)} counts as "
                f"missing in {counted(int(words.sum()), 'row')}."
            )
    for column in others:
        if len(words := column.stray_words):
            yield (
                f"{quoted(column.name)} is read as categories, because not all of it is numbers: "
                f"{listed(words.index, 4)}."
            )
        if (size := len(column.categories.categories)) > cap:
            yield (
                f"{quoted(column.name)} has {size:,} values. The {cap - 1} commonest have a "
                f"feature each, and the rest share {quoted(OTHER)}."
            )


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


def _categories(column: Column, cap: int) -> tuple[str, ...]:
    """In order. If there are too many, the rarer ones are `OTHER`."""
    names = column.categories.categories
    codes = column.categories.codes
    if len(names) > cap:
        rank = np.where(names == MISSING, len(codes), np.bincount(codes))
        commonest = np.argsort(-rank, kind="stable")[: cap - 1]
        names = names.where(np.isin(np.arange(len(names)), commonest), OTHER)
    return tuple(names.unique())
