"""Find the table among the rows of a file: titles above it, units and totals around its data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from ntk_game.data.limits import check_shape
from ntk_game.data.read import cells
from ntk_game.data.read.names import name_keys, numbered_names, titles
from ntk_game.errors import InputError
from ntk_game.wording import counted, quoted

HEAD_ROWS = 200
"""The header is looked for in this many rows."""
_MOST_TITLES = 20
_TOTAL = r"(?i)\s*((grand|sub) ?)?(totals?|totale|totaal|sum|summe|suma|gesamt|average|mean):?\s*"


@dataclass(frozen=True)
class Layout:
    """How a training file was laid out. A file of new rows is expected to be the same."""

    sheet: str | None = None
    encoding: str | None = None
    width: int = 0
    """The number of columns, if no row names them."""
    units: tuple[str, ...] = ()
    """The words in the row of units under the header, if there is one."""


class Header(NamedTuple):
    """The columns' names, and where the data starts."""

    names: list[str]
    rows: int
    """How many rows come before the data."""
    notes: list[str]
    units: tuple[str, ...] = ()
    is_written: bool = True


class Naming(NamedTuple):
    """A row that may be the header of new rows."""

    row: int
    named: int
    """How many of the wanted columns that row names."""


class _Grid:
    """The first rows, padded to one width, with the kind of each cell."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        width = max(map(len, rows), default=0)
        check_shape(0, width)
        raw = [cell for row in rows for cell in (*row, *[""] * (width - len(row)))]
        text = cells.words(raw)
        shape = (len(rows), width)
        self.filled = np.array([bool(cell.strip()) for cell in raw], bool).reshape(shape)
        self.keys = cells.match_keys(text).to_numpy().reshape(shape)
        self.value = cells.either_number(text).reshape(shape)
        self.number = np.isfinite(self.value)
        self.word = ~cells.stands_for_no_number(text).reshape(shape) & ~self.number

    def numeric_below(self, row: int) -> np.ndarray:
        return self.number[row + 1 :].sum(axis=0) > 4 * self.word[row + 1 :].sum(axis=0)

    def recurs_below(self, row: int) -> np.ndarray:
        return self.word[row] & (self.keys[row + 1 :] == self.keys[row]).any(axis=0)

    def is_data(self, row: int) -> bool:
        """Whether the row resembles those below it."""
        numeric = self.numeric_below(row)
        recurs = self.recurs_below(row)
        words_over_numbers = (self.word[row] & numeric).sum()
        if numeric.any() and words_over_numbers > (self.number[row] & numeric).sum():
            return False
        repetitive = np.array([2 * len(set(keys)) <= len(keys) for keys in self.keys[row + 1 :].T])
        new = self.word[row] & ~recurs & (repetitive | numeric)
        numbers = self.value[row][self.number[row]]
        counts_up = (np.diff(numbers) > 0).all() and (numbers % 1 == 0).all()
        if new.any() and not recurs.any() and counts_up:
            return False  # names such as 2019 and 2020 beside a name in words
        return bool((self.number[row] & numeric).sum() + recurs.sum() > new.sum())

    def is_heading(self, row: int) -> bool:
        """Whether the row has words where numbers belong, as names and units do, and no data."""
        if row + 1 >= len(self.keys) or self.number[row].any() or self.recurs_below(row).any():
            return False
        return bool((self.word[row] & self.numeric_below(row)).any())


def find_header(head: Sequence[Sequence[str]], setting: str = "auto") -> Header:
    """Guess which of a training file's first rows names its columns. ``setting`` is ``header``."""
    if setting == "no":
        return no_header(head)
    grid = _Grid(head)
    counts = grid.filled.sum(axis=1)
    if counts.max(initial=0) < 2:
        raise InputError(
            "This is not a table: no row has two or more columns. Save it as CSV, with one column "
            "for the outcome and at least one input."
        )
    usual = grid.filled[counts >= 2].mean(axis=0) >= 0.5
    covers = (grid.filled & usual).sum(axis=1)
    row = _first_full_row(grid, usual, covers)

    if grid.is_data(row):
        mostly_full = np.flatnonzero(2 * covers[:row] > usual.sum()).tolist()
        above = [earlier for earlier in mostly_full if not grid.is_data(earlier)]
        if not above and setting == "auto":
            raise InputError(
                f"The table has no header: row {row + 1}, {_shown(head[row])}, looks like data. "
                "Set header to no if it is data, or to yes if it names the columns."
            )
        row = above[-1] if above else row
    repeats = max(Counter(grid.keys[row][grid.filled[row]]).values(), default=0) > 1
    if repeats and grid.is_heading(row + 1) and covers[row + 1] == usual.sum():
        row += 1  # the upper row only sorts the columns into families
    return header_at(head, row, has_units=grid.is_heading(row + 1))


def _first_full_row(grid: _Grid, usual: np.ndarray, covers: np.ndarray) -> int:
    """The first row with a cell above nearly every column that is ``usual``ly filled.

    ``covers`` counts each row's cells in those columns.
    """
    counts = grid.filled.sum(axis=1)
    is_full = covers == usual.sum()
    lacks_index_name = (covers == usual.sum() - 1) & ~grid.filled[:, usual.argmax()]
    first = int(np.argmax((is_full | lacks_index_name) & (counts >= 2)))

    # In a narrow table, details above it can fill every column. An empty row sets them off.
    after_gap = np.flatnonzero((counts[:-1] == 0) & is_full[1:]) + 1
    for row in after_gap.tolist():
        if first < row < _MOST_TITLES and grid.is_heading(row):
            return row
    return first


def header_at(head: Sequence[Sequence[str]], row: int, *, has_units: bool) -> Header:
    """The header in this row, with a note on each row that it skips."""
    notes = []
    if above := [title for title in head[:row] if filled_cells(title)]:
        start = _shown(above[0])
        notes.append(f"Skipped {counted(len(above), 'row')} above the column names: {start}.")
    if not has_units:
        return Header(list(head[row]), row + 1, notes)
    notes.append(f"Skipped row {row + 2}, which holds units: {_shown(head[row + 1])}.")
    return Header(list(head[row]), row + 2, notes, filled_cells(head[row + 1]))


def usual_width(rows: Sequence[Sequence[str]], default: int) -> int:
    """How many cells most of the rows that hold anything have."""
    widths = Counter(len(row) for row in rows if filled_cells(row))
    return max(widths, key=widths.__getitem__, default=default)


def no_header(head: Sequence[Sequence[str]]) -> Header:
    """Numbered columns, as many as most rows have."""
    width = usual_width(head, default=1)
    check_shape(0, width)
    return Header(numbered_names(width), 0, [], is_written=False)


def row_naming(head: Sequence[Sequence[str]], wanted: Sequence[str]) -> Naming:
    """The first row that names the most of these columns."""
    keys = set(name_keys(wanted))
    best = Naming(0, 0)
    for row, (names, own_keys) in enumerate(zip(head, _keys_by_row(head), strict=True)):
        if keys.isdisjoint(own_keys):
            continue
        named = len(wanted) - len(keys.difference(name_keys(titles(names))))
        if named > best.named:
            best = Naming(row, named)
        if best.named == len(wanted):
            break
    return best


def _keys_by_row(head: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    """The first row is mostly the header. The rest go together, as each call has a fixed cost."""
    for rows in (head[:1], head[1:]):
        check_shape(0, max(map(len, rows), default=0))
        keys = iter(name_keys(chain.from_iterable(rows)))
        for row in rows:
            yield list(islice(keys, len(row)))


def filled_cells(row: Sequence[str]) -> tuple[str, ...]:
    """A row's cells, without the empty ones or stray spaces."""
    return tuple(cell.strip() for cell in row if cell.strip())


def without_repeated_header(body: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Text rows without the header that comes again where files were joined."""
    again = np.ones(len(body), bool)
    for place, name in enumerate(body.columns):
        if name.strip() and again.any():
            again &= (body.iloc[:, place] == name).to_numpy()
    if not again.any():
        return body, []
    return body[~again], [f"Skipped {counted(int(again.sum()), 'row')} repeating the column names."]


def without_totals(body: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A training file's text rows without a closing row of totals."""
    tail = body.tail(HEAD_ROWS).fillna("")
    filled = np.flatnonzero((tail != "").any(axis=1))
    if len(filled) < 2:
        return body, []
    last = tail.iloc[filled[-1]]
    says_total = last[last.str.fullmatch(_TOTAL)]
    if says_total.empty:
        return body, []
    # A person's words, such as their sex or a credit that is "average", are other people's too.
    is_word = _Grid([list(last)]).word[0]
    for place in np.flatnonzero(is_word):
        if (body.iloc[:, place] == last.iloc[place]).sum() > 1:
            return body, []
    note = f"Skipped the last row, which holds totals: it says {quoted(says_total.iloc[0])}."
    return body.iloc[: len(body) - len(tail) + filled[-1]], [note]


def _shown(row: Sequence[str]) -> str:
    return quoted(", ".join(filled_cells(row)))
