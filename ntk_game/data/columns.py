"""How each column is read: as numbers, as categories, or not at all."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ntk_game.data import cells
from ntk_game.data.limits import MAX_CATEGORIES
from ntk_game.data.table import Table
from ntk_game.data.tidy import column_names
from ntk_game.data.wording import listed, quoted
from ntk_game.errors import InputError

MISSING = "(missing)"
OTHER = "(other)"
FEW_VALUES = 12
"""With no more values than this, numbers may be codes or steps, such as 0, 1, 2 and “3+”."""

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|index|no|nr|number))\.?$|[a-z]I[dD]$|^(?i:id)[\W_]"
)
_PLAIN_NUMBER = r"^-?\d+(\.\d+)?(e[+-]?\d+)?$"
_DATE_NAME = re.compile(r"(?i)(?<![a-z])(date|datum|when|dt)(?![a-z])")
_DATE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?"
    r"|\d\d?[ -]\pL{3,9}\.?[ -]\d\d(\d\d)?|\pL{3,9}\.? \d\d?, \d{4})([ T].*)?$"
)


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a tidy frame. What is asked of it is worked out once."""

    name: str
    raw: pd.Series

    @cached_property
    def counts(self) -> pd.Series:
        """Rows for each value as it is, commonest first, without the missing."""
        return self.raw.value_counts()

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """The column as numbers, with NaN for a stray word. None if it is not made of numbers."""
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
        if cells.holds_numbers(self.raw):
            return pd.Series([], dtype=int)
        words = self.counts[self._is_word]
        return words if 2 * words.sum() < self.counts.sum() else words[:0]

    @cached_property
    def missing(self) -> int:
        return int(self.raw.isna().sum())

    @cached_property
    def categories(self) -> pd.Categorical:
        """Each row's value as text, or `MISSING`. The categories are sorted."""
        codes, values = pd.factorize(self.raw, sort=True)
        names = cells.number_text(values.to_numpy()) if values.dtype.kind == "f" else values
        text = pd.Index(names, dtype="str")
        if self.missing:
            text = text if MISSING in text else text.insert(0, MISSING)
            codes = np.where(codes < 0, text.get_loc(MISSING), codes + len(text) - len(values))
        return pd.Categorical.from_codes(codes, text, validate=False)

    @cached_property
    def values(self) -> pd.Series:
        """Rows for each of `categories`, commonest first, without the missing."""
        counts = pd.Series(np.bincount(self.categories.codes), self.categories.categories)
        return counts.drop(MISSING, errors="ignore").sort_values(ascending=False, kind="stable")

    @cached_property
    def distinct(self) -> int:
        return int(self.raw.nunique()) if cells.holds_numbers(self.raw) else len(self.counts)

    @cached_property
    def unfit(self) -> str | None:
        """Why the column should not be an input, if there is a reason."""
        if not self.distinct:
            return "it is empty"
        if self.distinct == 1 and not self.missing:
            return "it is the same in every row"
        if self._is_dates():
            return "it holds dates"
        return "it looks like an identifier" if self._is_identifier() else None

    def _is_dates(self) -> bool:
        if self.numbers is not None:  # a spreadsheet counts days from 1900
            days = np.nanmin(self.numbers) > 10_000 and np.nanmax(self.numbers) < 70_000
            return bool(days and _DATE_NAME.search(self.name))
        dates = pc.match_substring_regex(cells.as_arrow(self.counts.index[:200]), _DATE)
        return bool(np.mean(np.asarray(dates)) > 0.8)

    def _is_identifier(self) -> bool:
        filled = len(self.raw) - self.missing
        named = bool(_ID_NAME.search(self.name))
        if self.numbers is None:
            many = self.distinct > MAX_CATEGORIES or named
            return self.distinct > (0.5 if many else 0.9) * filled and self.distinct > 4
        numbers = self.numbers[np.isfinite(self.numbers)]
        if (numbers != np.rint(numbers)).any() or self.distinct < 0.5 * filled:
            return False
        counts_rows = self.distinct == filled >= 20 and np.ptp(numbers) < 1.1 * filled
        return bool(counts_rows or (named and self.distinct > 4))


def columns_of(table: Table) -> dict[str, Column]:
    frame = table.frame
    return table.memo.fetch(
        "columns", lambda: {name: Column(name, frame[name]) for name in frame}, lambda _: 1
    )


def column_position(name: str, names: pd.Index | list[str]) -> int:
    """The column of that name, else the one that differs only in case or spacing, else −1."""
    if name in (names := list(names)):
        return names.index(name)
    wanted, *keys = (re.sub("[ _-]", "", n).casefold() for n in column_names([name, *names]))
    return keys.index(wanted) if wanted in keys else -1


def find_column(table: Table, setting: str, name: str) -> Column:
    columns = columns_of(table)
    position = column_position(name, list(columns))
    if position < 0:
        raise InputError(
            f"{setting} cannot be {quoted(name)}: there is no such column. "
            f"Choose from {listed(columns, 40)}."
        )
    return list(columns.values())[position]
