"""All that training guessed about a table. Applying it to other rows guesses nothing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ntk_game.data.read import cells
from ntk_game.data.read.layout import Layout
from ntk_game.data.read.notation import MARKS, Notation
from ntk_game.data.schema.columns import MISSING, OTHER
from ntk_game.data.schema.encoding import Encoder


@dataclass(frozen=True)
class Schema:
    """It is saved with a run, and new rows are read by it."""

    layout: Layout
    label: str
    notations: dict[str, Notation]
    """Of each input that is mostly numbers, be they amounts or codes."""
    encoder: Encoder
    """Which inputs are amounts and which categories, and how each becomes features."""

    def with_decimal(self, decimal: str | None) -> Self:
        """For rows whose decimal mark the user has named."""
        if not decimal:
            return self
        notations = {
            name: replace(notation, decimal_marks=MARKS[decimal])
            for name, notation in self.notations.items()
        }
        return replace(self, notations=notations)

    def apply(self, rows: pd.DataFrame) -> pd.DataFrame:
        """New rows, as numbers or text under the inputs' names, made ready for the encoder."""
        return typed_rows(rows, self.encoder.numeric, self.encoder.categorical, self.notations)


def typed_rows(
    rows: pd.DataFrame,
    numeric: Iterable[str],
    categorical: Mapping[str, tuple[str, ...]],
    notations: Mapping[str, Notation],
) -> pd.DataFrame:
    """The rows, with each input holding numbers or exactly its categories.

    A tidy table needs no ``notations``, since its numbers are all written one way.
    """
    result = rows.copy(deep=False)
    for name in numeric:
        if not cells.holds_numbers(rows[name]):
            result[name] = notations.get(name, Notation()).read_column(rows[name])
    for name, values in categorical.items():
        if rows[name].dtype != cells.TEXT or not rows[name].isin(values).all():
            result[name] = _categories(rows[name], values, notations.get(name))
    return result


def _categories(column: pd.Series, values: tuple[str, ...], notation: Notation | None) -> pd.Series:
    """A value that training never saw joins `OTHER` if there is one, and is otherwise null."""
    codes, text = cells.distinct_text(column)
    if notation and not cells.holds_numbers(column):
        numbers = notation.read(text)
        text = pc.if_else(np.isfinite(numbers), cells.number_text(numbers), text)
    known = cells.words(values)
    found = cells.positions(text.fill_null(MISSING), known)
    # Unless training knew NA as a category, it is a gap.
    is_gap = (found < 0) & (cells.match_keys(text) == "na")
    if MISSING in values:
        found[is_gap] = values.index(MISSING)
    if OTHER in values:
        found[found < 0] = values.index(OTHER)
    chosen = pd.array(values, dtype=cells.TEXT).take(found[codes], allow_fill=True)
    return pd.Series(chosen, column.index)
