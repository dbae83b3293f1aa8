"""Give every column one clean form, so that the same table is the same however it was saved."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ntk_game.data.limits import check_shape
from ntk_game.data.read import cells
from ntk_game.data.read.cells import Mark
from ntk_game.data.read.contents import Contents, Reading
from ntk_game.data.read.names import clean_names, titles
from ntk_game.data.read.notation import MARKS, Notation, guess_notation, has_two_readings
from ntk_game.data.table import Origin, Story, Table
from ntk_game.errors import InputError
from ntk_game.wording import counted, listed, quoted

_MARK_NAMES = {mark: name for name, mark in MARKS.items()}


class _Style(NamedTuple):
    """How the table as a whole writes numbers."""

    mark: Mark
    is_shown: bool
    """Whether its numbers leave no doubt about the mark."""
    reading: Reading


class _Tidied(NamedTuple):
    values: pd.Series
    notation: Notation | None
    """None if the column is mostly words."""
    notes: tuple[str, ...] = ()


def tidy(contents: Contents, reading: Reading, title: str) -> Table:
    """A table whose columns are int64, float64 or text, with a note on each thing changed."""
    rows = contents.rows
    notes = list(contents.notes)
    check_shape(*rows.shape)
    raw = [cells.numbers_or_text(rows.iloc[:, place]) for place in range(rows.shape[1])]
    style = _table_style(raw, contents.usual_mark, reading)
    columns: dict[str, _Tidied] = {}
    named = zip(clean_names(rows.columns), titles(rows.columns), raw, strict=True)
    for place, (name, called, column) in enumerate(named, 1):
        tidied = _tidy_column(column, called, style)
        if not name and tidied.values.isna().all():
            continue
        if not name and not columns and _only_names_rows(tidied.values.dropna()):
            notes.append("Left out the unnamed first column, which only names or numbers the rows.")
            continue
        if called != name:
            fault = f"repeats the name {quoted(name)}" if name else "has no name"
            notes.append(f"Column {place} {fault}, so it is called {quoted(called)}.")
        columns[called] = tidied
    frame = pd.DataFrame({name: column.values for name, column in columns.items()}, copy=False)
    frame, skipped = without_empty_rows(frame)
    origin = Origin(
        reading=reading,
        layout=contents.layout,
        notations={name: column.notation for name, column in columns.items() if column.notation},
        notes={name: column.notes for name, column in columns.items() if column.notes},
        categorical=tuple(clean_names(contents.categorical)),
    )
    return Table(frame, Story(title, notes=(*notes, *skipped)), origin=origin)


def without_empty_rows(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Whole numbers become int64 again if only those rows had gaps."""
    filled = frame.notna().any(axis=1)
    if not filled.any():
        raise InputError(
            "The table has no rows of data. Put one row under the names for each case."
        )
    frame, notes = only_filled(frame, filled.to_numpy())
    whole = {name: _whole_if_possible(column) for name, column in frame.items()}
    return pd.DataFrame(whole, copy=False), notes


def only_filled(frame: pd.DataFrame, filled: np.ndarray) -> tuple[pd.DataFrame, list[str]]:
    """The rows marked as ``filled``, with a note if there were others."""
    if filled.all():
        return frame, []
    note = f"Skipped {counted(int((~filled).sum()), 'empty row')}."
    return frame[filled].reset_index(drop=True), [note]


def _only_names_rows(column: pd.Series) -> bool:
    return column.is_unique and _whole_if_possible(column).dtype.kind != "f"


def _sample(column: pd.Series) -> pa.Array:
    """Some distinct cells, cleaned. A column that stores numbers has no text to show."""
    if cells.holds_numbers(column):
        return cells.words([])
    stride = max(1, len(column) // cells.SAMPLE_ROWS)
    return cells.words(column.iloc[::stride].dropna().unique())


def _readable(text: pa.Array, mark: Mark) -> int:
    return int(np.isfinite(cells.parse_numbers(text, mark)).sum())


def _table_style(columns: list[pd.Series], usual_mark: Mark, reading: Reading) -> _Style:
    if reading.decimal:
        return _Style(MARKS[reading.decimal], True, reading)
    shown: set[Mark] = set()
    for text in map(_sample, columns):
        point = _readable(text, ".")
        comma = _readable(text, ",")
        if point != comma and max(point, comma) > len(text) / 2:
            shown.add("." if point > comma else ",")
    if len(shown) == 1:
        return _Style(shown.pop(), True, reading)
    return _Style(usual_mark, False, reading)


def _tidy_column(column: pd.Series, name: str, style: _Style) -> _Tidied:
    chosen = bool(style.reading.decimal)
    plain = column if cells.holds_numbers(column) else None
    if plain is None and (style.mark == "." or style.is_shown):
        plain = cells.plain_numbers(column, style.mark)
    if plain is not None:
        numbers = cells.finite(plain)
        return _Tidied(plain, guess_notation(numbers, _sample(column), style.mark, chosen=chosen))

    codes, text = cells.distinct_text(column)
    counts = np.bincount(codes, minlength=len(text))
    mark, notes = _column_mark(text, name, style)
    numbers = Notation(mark, style.reading.hundredths).read(text)
    is_number = np.isfinite(numbers)
    is_word = ~is_number & ~cells.stands_for_no_number(text)
    notation = None
    if counts[is_number].sum() > counts[is_word].sum():
        notation = guess_notation(numbers[codes], text.filter(is_number), mark, chosen=chosen)
        if not is_word.any():
            return _Tidied(pd.Series(numbers[codes]), notation, tuple(notes))
        # Words among numbers are kept; only the numbers are rewritten, with a decimal point.
        text = pc.if_else(is_number, cells.number_text(numbers), text)
    values = pd.Series(_one_spelling(text, counts, name, notes).take(codes), dtype=cells.TEXT)
    return _Tidied(values, notation, tuple(notes))


def _column_mark(text: pa.Array, name: str, style: _Style) -> tuple[Mark, list[str]]:
    """The table's decimal mark, unless the other one fits this column better."""
    doubtful = text.filter(has_two_readings(text))
    if style.reading.decimal or not len(doubtful):
        return style.mark, []
    other = cells.other_mark(style.mark)
    lead = _readable(text, style.mark) - _readable(text, other)
    if lead or style.is_shown:
        mark = style.mark if lead >= 0 else other
        return mark, []
    (taken,) = cells.parse_numbers(doubtful[:1], style.mark)
    (rival,) = cells.parse_numbers(doubtful[:1], other)
    note = (
        f"In {quoted(name)}, {quoted(doubtful[0])} was read as {taken:.12g}, with a decimal "
        f"{_MARK_NAMES[style.mark]}. If it means {rival:.12g}, set decimal to {_MARK_NAMES[other]}."
    )
    notes = [note] if np.isfinite(taken) else []
    return style.mark, notes


def _one_spelling(text: pa.Array, counts: np.ndarray, name: str, notes: list[str]) -> pa.Array:
    """Values that differ only in letter case, or the like, all take their commonest spelling."""
    keys = cells.match_keys(text)
    if keys.is_unique:
        return text
    spellings = pd.DataFrame(
        {"key": keys, "text": pd.array(text, dtype=cells.TEXT), "rows": counts}
    )
    ranked = spellings.groupby(["key", "text"], as_index=False)["rows"].sum()
    ranked = ranked.sort_values("rows", ascending=False, kind="stable")
    rarer = ranked["key"].duplicated()
    if rarer.any():
        notes.append(
            f"In {quoted(name)}, {listed(ranked['text'][rarer], 4)} counted as the same value "
            "in its commoner spelling."
        )
    return cells.as_arrow(spellings["key"].map(ranked[~rarer].set_index("key")["text"]))


def _whole_if_possible(column: pd.Series) -> pd.Series:
    if column.dtype.kind != "f":
        return column
    values = column.to_numpy()
    is_whole = (values == np.rint(values)).all() and np.abs(values).max() < 2**53
    return column.astype(np.int64) if is_whole else column + 0.0
