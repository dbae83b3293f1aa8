"""How each column is read: as numbers, as categories, or not at all."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ntk_game.data.limits import MAX_CATEGORIES
from ntk_game.data.read import cells
from ntk_game.data.read.names import column_position
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.runner.cache import cache
from ntk_game.wording import listed, quoted

MISSING = "(missing)"
OTHER = "(other)"
EMPTY = "it is empty"
DATES = "it holds dates"
IDENTIFIER = "it looks like an identifier"
FEW_VALUES = 12
"""With no more values than this, numbers may be codes or steps, such as 0, 1, 2 and “3+”."""

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|index|no|nr|number))\.?$|[a-z]I[dD]$|^(?i:id)[\W_]"
)
_PLAIN_NUMBER = r"^-?\d+(\.\d+)?(e[+-]?\d+)?$"
_PLACE_NAME = re.compile(r"(?i)region|country|continent|market|territory|zone")
_PLACE_CODE = re.compile(r"(?i)(?!no|ja|si|ok)[a-z]{2}|emea|apac|latam")
_DATE_NAME = re.compile(r"(?i)(?<![a-z])(date|datum|when|dt)(?![a-z])")
_MONTH = r"[^\W\d_]{3,9}\.?"
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?"
    rf"|\d\d?[ -]{_MONTH}[ -]\d\d(\d\d)?|{_MONTH} \d\d?, \d{{4}})([ T].*)?"
)


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a tidy frame. What is asked of it is worked out once."""

    name: str
    raw: pd.Series
    is_declared: bool = False
    """Whether the user or the file says that it holds categories."""

    @cached_property
    def counts(self) -> pd.Series:
        """Rows for each value as it is, commonest first, without the missing."""
        return self.raw.value_counts()

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """The column as numbers, with NaN for a stray word. None if it is not made of numbers."""
        if self.is_declared:
            return None
        if cells.holds_numbers(self.raw):
            return self.raw.to_numpy()
        numeric = self.counts[~self._is_word]
        least_share = 0.8 if len(numeric) > FEW_VALUES else 0.98
        if len(numeric) < 2 or numeric.sum() < least_share * self.counts.sum():
            return None
        codes, text = cells.distinct_text(self.raw)
        return cells.parse_numbers(text)[codes]

    @cached_property
    def _is_word(self) -> np.ndarray:
        plain = pc.match_substring_regex(cells.as_arrow(self.counts.index), _PLAIN_NUMBER)
        return ~np.asarray(plain)

    @cached_property
    def stray_words(self) -> pd.Series:
        """Rows for each word in a column that is mostly numbers."""
        if self.is_declared or cells.holds_numbers(self.raw):
            return pd.Series([], dtype=int)
        words = self.counts[self._is_word]
        return words if 2 * words.sum() < self.counts.sum() else words[:0]

    @cached_property
    def missing(self) -> int:
        """How many cells are empty."""
        return int(self.raw.isna().sum())

    @cached_property
    def categories(self) -> pd.Categorical:
        """Each row's value as text, or `MISSING`. The categories are sorted."""
        codes, values = pd.factorize(self.raw, sort=True)
        names = cells.number_text(values.to_numpy()) if values.dtype.kind == "f" else values
        text = pd.Index(names, dtype=cells.TEXT)
        if self.missing:
            if MISSING not in text:
                text = text.insert(0, MISSING)
            shift = len(text) - len(values)
            codes = np.where(codes < 0, text.get_loc(MISSING), codes + shift)
        return pd.Categorical.from_codes(codes, text, validate=False)

    @cached_property
    def values(self) -> pd.Series:
        """Rows for each of `categories`, commonest first, without the missing."""
        counts = pd.Series(np.bincount(self.categories.codes), self.categories.categories)
        return counts.drop(MISSING, errors="ignore").sort_values(ascending=False, kind="stable")

    @cached_property
    def distinct(self) -> int:
        """How many different values it has, not counting the missing."""
        return int(self.raw.nunique()) if cells.holds_numbers(self.raw) else len(self.counts)

    @cached_property
    def unfit(self) -> str | None:
        """Why the column should not be an input, if there is a reason."""
        if not self.distinct:
            return EMPTY
        if self.distinct == 1 and not self.missing:
            return "it is the same in every row"
        if self._is_dates():
            return DATES
        return IDENTIFIER if self._is_identifier() else None

    def _is_dates(self) -> bool:
        if self.numbers is not None:  # a spreadsheet counts days from 1900
            days = np.nanmin(self.numbers) > 10_000 and np.nanmax(self.numbers) < 70_000
            return bool(days and _DATE_NAME.search(self.name))
        dates = [bool(_DATE.fullmatch(str(value))) for value in self.counts.index[:200]]
        return bool(np.mean(dates) > 0.8)

    def _is_identifier(self) -> bool:
        filled = len(self.raw) - self.missing
        named = bool(_ID_NAME.search(self.name))
        if self.numbers is None:
            least_share = 0.5 if self.distinct > MAX_CATEGORIES or named else 0.9
            return self.distinct > max(least_share * filled, 4)
        numbers = self.numbers[np.isfinite(self.numbers)]
        if (numbers != np.rint(numbers)).any() or self.distinct < 0.5 * filled:
            return False
        counts_rows = self.distinct == filled >= 20 and np.ptp(numbers) < 1.1 * filled
        return bool(counts_rows or (named and self.distinct > 4))


def columns_of(experiment: Experiment, table: Table) -> dict[str, Column]:
    """Each column by its name, with those in ``categorical`` read as categories."""

    def make() -> dict[str, Column]:
        chosen = find_names(table, "categorical", experiment.categorical)
        declared = {*table.origin.categorical, *chosen}
        return {
            name: Column(name, raw, True) if name in declared else Column(name, _gaps(name, raw))
            for name, raw in table.frame.items()
        }

    return cache.fetch((table, "columns", experiment.categorical), make)


def free_columns(experiment: Experiment, table: Table) -> list[Column]:
    """Those whose role may be guessed: all but the weights and the split."""
    settings = (name for name in ("weight", "split") if getattr(experiment, name))
    taken = [_find_name(table, name, getattr(experiment, name)) for name in settings]
    return [column for name, column in columns_of(experiment, table).items() if name not in taken]


def is_na(column: pd.Series) -> pd.Series:
    """Which cells of a column of text say NA."""
    return column.isin(["NA", "na", "Na", "nA"])


def _gaps(name: str, raw: pd.Series) -> pd.Series:
    """NA is how R writes a gap. Among codes such as EU, or in a column of places, it is a place."""
    if cells.holds_numbers(raw) or not (says_na := is_na(raw)).any():
        return raw
    others = raw[~says_na].dropna().unique()[:100]
    codes = sum(bool(_PLACE_CODE.fullmatch(value)) for value in others)
    is_place = len(others) and (_PLACE_NAME.search(name) or 2 * codes > len(others))
    return raw if is_place else raw.mask(says_na)


def find_column(experiment: Experiment, table: Table, setting: str, name: str) -> Column:
    """The column that a setting names."""
    return columns_of(experiment, table)[_find_name(table, setting, name)]


def find_names(table: Table, setting: str, names: Iterable[str]) -> list[str]:
    """The table's own spelling of these names, less the columns that a saved run left behind."""
    absent = table.saved.absent if table.saved and setting != "keep" else {}
    return [_find_name(table, setting, name) for name in names if column_position(name, absent) < 0]


def _find_name(table: Table, setting: str, name: str) -> str:
    position = column_position(name, table.frame.columns)
    if position < 0:
        raise InputError(
            f"{setting} cannot be {quoted(name)}: there is no such column. "
            f"Choose from {listed(table.frame.columns, 40)}."
        )
    return table.frame.columns[position]
