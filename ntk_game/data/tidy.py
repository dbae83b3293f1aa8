"""Give every column one clean form, so that the same table is the same however it was saved."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ntk_game.data import cells
from ntk_game.data.cells import Mark
from ntk_game.data.limits import check_shape
from ntk_game.data.wording import counted, listed, quoted
from ntk_game.errors import InputError

SAMPLE_ROWS = 500
_USUAL_GAPS = pa.array(["", "?", "NA", "N/A", "NULL", "null"])
_MARK_NAMES = {".": "point", ",": "comma"}


def tidy(frame: pd.DataFrame, usual_mark: Mark = ".") -> tuple[pd.DataFrame, list[str]]:
    """Columns of int64, float64 or text, and a sentence on each thing that was changed."""
    check_shape(*frame.shape)
    notes: list[str] = []
    raw = [_plain(frame.iloc[:, i]) for i in range(frame.shape[1])]
    marks = _marks_seen(raw)
    mark = next(iter(marks)) if len(marks) == 1 else usual_mark
    columns: dict[str, pd.Series] = {}
    for place, (name, column) in enumerate(zip(column_names(frame.columns), raw, strict=True), 1):
        title = _unused(name or f"Column {place}", columns)
        column = _tidy_column(column, title, mark, marks == {mark}, notes)
        if not name and column.isna().all():
            continue
        if not name and not columns and _only_names_rows(column.dropna()):
            notes.append("Left out the unnamed first column, which only names or numbers the rows.")
            continue
        if title != name:
            fault = f"repeats the name {quoted(name)}" if name else "has no name"
            notes.append(f"Column {place} {fault}, so it is called {quoted(title)}.")
        columns[title] = column
    result = pd.DataFrame(columns, copy=False)
    filled = result.notna().any(axis=1)
    if not filled.any():
        raise InputError(
            "The table has no rows of data. Put one row under the names for each case."
        )
    if not filled.all():
        notes.append(f"Skipped {counted(int((~filled).sum()), 'empty row')}.")
        result = result[filled].reset_index(drop=True)
    return pd.DataFrame({n: _whole_if_possible(c) for n, c in result.items()}, copy=False), notes


def column_names(names: Iterable[object]) -> list[str]:
    """Cleaned names; empty where there is none. ``Unnamed: 0`` is how pandas writes that."""
    joined = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]
    return [
        "" if re.fullmatch(r"Unnamed: \d+", name) else clean or name.strip()
        for name, clean in zip(joined, cells.words(joined).to_pylist(), strict=True)
    ]


def _only_names_rows(column: pd.Series) -> bool:
    return column.is_unique and _whole_if_possible(column).dtype.kind != "f"


def _unused(name: str, taken: Iterable[str]) -> str:
    title, copy = name, 1
    while title in taken:
        copy += 1
        title = f"{name} ({copy})"
    return title


def _plain(column: pd.Series) -> pd.Series:
    """Whatever its type was, the column as numbers or as text."""
    column = column.reset_index(drop=True)
    if column.dtype == np.int64:
        return column.copy()
    if cells.holds_numbers(column):
        return pd.Series(cells.finite(column))
    try:
        return column.astype("str")
    except UnicodeError:
        raise InputError(
            f"The column {quoted(column.name)} holds bytes that are not text. Remove it."
        ) from None


def _sample(column: pd.Series) -> pa.Array:
    return cells.words(column.iloc[:: max(1, len(column) // SAMPLE_ROWS)].dropna().unique())


def _marks_seen(columns: list[pd.Series]) -> set[Mark]:
    """The decimal marks that some column of numbers leaves no doubt about."""
    marks: set[Mark] = set()
    for column in columns:
        if not cells.holds_numbers(column):
            text = _sample(column)
            point, comma = (np.isfinite(cells.parse_numbers(text, m)).sum() for m in (".", ","))
            if point != comma and max(point, comma) > len(text) / 2:
                marks.add("." if point > comma else ",")
    return marks


def _tidy_column(
    column: pd.Series, name: str, mark: Mark, sure: bool, notes: list[str]
) -> pd.Series:
    if cells.holds_numbers(column):
        return column
    if (mark == "." or sure) and (plain := _plain_numbers(column, mark)) is not None:
        return plain
    codes, text = cells.distinct_text(column)
    counts = np.bincount(codes, minlength=len(text))
    numbers = _numbers(text, name, mark, sure, notes)
    is_word = np.isnan(numbers) & ~cells.stands_for_no_number(text)
    if not is_word.any() and np.isfinite(numbers).any():
        return pd.Series(numbers[codes])
    if counts[np.isfinite(numbers)].sum() > counts[is_word].sum():
        # Words among numbers are kept; only the numbers are rewritten, with a decimal point.
        text = pc.if_else(np.isfinite(numbers), cells.number_text(numbers), text)
    return pd.Series(_one_spelling(text, counts, name, notes).take(codes), dtype="str")


def _plain_numbers(column: pd.Series, mark: Mark) -> pd.Series | None:
    """The quick way, for a column with nothing odd in it."""
    text = pc.ascii_trim_whitespace(cells.as_arrow(column))
    text = pc.if_else(pc.is_in(text, _USUAL_GAPS), None, text)
    if mark == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    try:
        pc.cast(text[:SAMPLE_ROWS], pa.float64())  # a failing cast is slow, so try a few first
        numbers = cells.finite(pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None
    if np.abs(numbers).max(initial=0) >= 2**53:
        try:  # long identifiers would lose their last digits as floats
            return pd.Series(pc.cast(text, pa.int64()).to_numpy())
        except pa.ArrowInvalid:
            pass
    return pd.Series(numbers)


def _numbers(text: pa.Array, name: str, mark: Mark, sure: bool, notes: list[str]) -> np.ndarray:
    """Read with the table's decimal mark, unless the other one fits this column better."""
    usual = cells.parse_numbers(text, mark)
    if sure and (np.isfinite(usual) | cells.stands_for_no_number(text)).all():
        return usual
    other = cells.parse_numbers(text, "," if mark == "." else ".")
    lead = np.isfinite(usual).sum() - np.isfinite(other).sum()
    doubtful = np.flatnonzero(np.abs(usual - other) > 0)
    if lead == 0 and len(doubtful) and not sure:
        first = doubtful[0]
        notes.append(
            f"In {quoted(name)}, {quoted(text[first])} was read as {usual[first]:.12g}, with a "
            f"decimal {_MARK_NAMES[mark]}. If it means {other[first]:.12g}, save the column with "
            "decimal points and without thousands marks."
        )
    best, second = (usual, other) if lead >= 0 else (other, usual)
    return np.where(np.isnan(best), second, best)


def _one_spelling(text: pa.Array, counts: np.ndarray, name: str, notes: list[str]) -> pa.Array:
    """Values that differ only in letter case, or the like, all take their commonest spelling."""
    keys = cells.match_keys(text)
    if keys.is_unique:
        return text
    spellings = pd.DataFrame({"key": keys, "text": pd.array(text, dtype="str"), "rows": counts})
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
