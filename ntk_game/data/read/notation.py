"""How a column writes its numbers. Training guesses this once, and new rows are read by it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ntk_game.data.read import cells
from ntk_game.data.read.cells import Mark

MARKS: dict[str, Mark] = {"point": ".", "comma": ","}
"""The values of the ``decimal`` setting."""
LARGEST_SHARE = 2
"""A column whose usual number is above this, or 200%, does not hold shares."""

_DOUBTFUL = r"^([^\d.,]*[1-9]\d{0,2})[%s](\d{3})([^\d.,]*)$"


@dataclass(frozen=True)
class Notation:
    """Settles the cells that have two readings. A cell that has only one is read that way."""

    decimal_marks: str = "."
    """Which of the marks in 1.234 and 1,234 start decimals: one, both or neither."""
    hundredths: bool = True
    """Whether 12% is 0.12. It is 12 in a column of plain numbers such as 12 and 40."""

    def read(self, text: pa.Array) -> np.ndarray:
        """Cleaned cells as numbers, or NaN. No cell affects another."""
        text = pc.utf8_normalize(text, "NFKC")
        for mark in MARKS.values():
            # A fourth decimal, or no mark at all, leaves one reading.
            settled = rf"\1{mark}\20\3" if mark in self.decimal_marks else r"\1\2\3"
            text = pc.replace_substring_regex(text, _DOUBTFUL % mark, settled)
        likelier: Mark = "," if self.decimal_marks == "," else "."
        return cells.either_number(text, likelier, hundredths=self.hundredths)

    def read_column(self, column: pd.Series) -> np.ndarray:
        """The same for a column that does not yet hold numbers."""
        for mark in MARKS.values():
            plain = cells.plain_numbers(column, mark) if mark in self.decimal_marks else None
            if plain is not None:
                return cells.finite(plain)
        codes, text = cells.distinct_text(column)
        return self.read(text)[codes]


def has_two_readings(text: pa.Array) -> np.ndarray:
    """Which cleaned cells are like 1,234."""
    doubtful = pc.match_substring_regex(pc.utf8_normalize(text, "NFKC"), _DOUBTFUL % ".,")
    return np.asarray(doubtful.fill_null(False))


def guess_notation(numbers: np.ndarray, text: pa.Array, mark: Mark, *, chosen: bool) -> Notation:
    """From a training column's ``numbers``, which were read from ``text`` with this decimal mark.

    What the text shows stands, as does a mark that the user has ``chosen``. For the rest the sizes
    of the numbers speak, so that a table means the same whichever format it was trained from.
    """
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    sizes = sizes[:: max(1, len(sizes) // 10_000)].clip(max=1e15)
    usual = np.median(sizes) if len(sizes) else 0
    hundredths = bool(cells.holds(text, "%") or usual <= LARGEST_SHARE)
    if chosen or cells.holds(text, cells.other_mark(mark)):
        return Notation(mark, hundredths)
    has_third_decimals = (np.abs(sizes - sizes.round(2)) > 1e-4).any()
    if usual < 1000 and has_third_decimals:
        return Notation(".,", hundredths)
    if usual >= 1000 and (sizes % 1 == 0).all() and not cells.holds(text, mark):
        return Notation("", hundredths)
    return Notation(mark, hundredths)
