"""What one cell means: a number, a word or nothing. No function here looks at other rows."""

import unicodedata
from contextlib import suppress
from decimal import Decimal
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ntk_game.data.read.unpacker import stored_number
from ntk_game.errors import InputError
from ntk_game.wording import quoted

Mark = Literal[".", ","]
"""The decimal mark."""

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
"""What pandas 3 calls ``str``. Under that name, pandas 2 would turn a gap into the word nan."""

SAMPLE_ROWS = 500

_USUAL_GAPS = pa.array(["", "?", "NA", "N/A", "NULL", "null"])
_SHEET_ERRORS = ["#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"]
_INFINITIES = ["inf", "-inf", "+inf", "infinity", "-infinity"]
_BLANKS = pa.array(["", "?", "n/a", "n.a.", "nan", "-nan", "null", "<na>", "nat", *_SHEET_ERRORS])
_NO_NUMBER = pa.array(["-", "--", "–", "—", ".", "..", "none", "missing", "na", *_INFINITIES])
# Digits, plain or in groups parted by the other mark; then decimals; then an exponent.
_NUMBER = {
    mark: rf"^[+-]?((\d+|[1-9]\d{{0,2}}([{other} '’]\d{{2,3}})*[{other} '’]\d{{3}})([{mark}]\d*)?"
    rf"|[{mark}]\d+)([eE][+-]?\d+)?$"
    for mark, other in (".,", ",.")
}
_CURRENCY = r"[$€£¥₹] ?| ?[$€£¥₹]$"
_NOTHING = pa.scalar(None, pa.large_string())


def as_arrow(column: pd.Series | pd.Index) -> pa.Array:
    """Any column as Arrow text, exactly as it stands."""
    text = pa.array(column.astype(TEXT), pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def as_frame(table: pa.Table) -> pd.DataFrame:
    """An Arrow table, with its text as `TEXT`."""
    return table.to_pandas(types_mapper={pa.string(): TEXT, pa.large_string(): TEXT}.get)


def holds_numbers(column: pd.Series | pd.Index) -> bool:
    """Whether it is stored as numbers, as opposed to text that may spell them."""
    return column.dtype.kind in "iuf"


def finite(column: pd.Series | pd.Index | np.ndarray) -> np.ndarray:
    """Numbers as float64, with NaN for the missing and the infinite."""
    values = pd.Series(column, copy=False).to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def clean_text(text: pa.Array) -> pa.Array:
    """Without stray spaces and control characters; null for the usual marks of a missing value."""
    text = pc.replace_substring_regex(text, r"[\p{Z}\p{Cc}]{2,}|[^\P{Z} ]|\p{Cc}", " ")
    text = _composed(pc.utf8_trim(text, " \ufeff\u200b"))
    return pc.if_else(pc.is_in(pc.utf8_lower(text), _BLANKS), _NOTHING, text)


def _composed(text: pa.Array) -> pa.Array:
    """In Unicode's form C. Before its release 26, Arrow took letters apart when asked for that."""
    is_foreign = pc.invert(pc.string_is_ascii(text)).fill_null(False)
    foreign = [unicodedata.normalize("NFC", cell) for cell in text.filter(is_foreign).to_pylist()]
    return pc.replace_with_mask(text, is_foreign, pa.array(foreign, text.type))


def stands_for_no_number(text: pa.Array) -> np.ndarray:
    """Which cleaned cells are missing, were they in a column of numbers."""
    return np.asarray(pc.or_(text.is_null(), pc.is_in(pc.utf8_lower(text), _NO_NUMBER)))


def parse_numbers(text: pa.Array, mark: Mark = ".", *, hundredths: bool = True) -> np.ndarray:
    """Cleaned cells as numbers, or NaN. Thousands marks, currency and percent signs are allowed.

    12% is 0.12, as a spreadsheet stores it. Without ``hundredths`` it is 12.
    """
    text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    text = pc.replace_substring_regex(text, _CURRENCY, "")
    # An exponent gives the very bits of the typed fraction, which dividing by 100 may not.
    text = pc.replace_substring_regex(text, " ?%$", "e-2" if hundredths else "")
    text = pc.if_else(pc.match_substring_regex(text, _NUMBER[mark]), text, _NOTHING)
    digits = pc.replace_substring_regex(text, "[, '’]" if mark == "." else "[. '’]", "")
    numbers = pc.cast(pc.replace_substring(digits, ",", "."), pa.float64())
    return finite(numbers.to_numpy(zero_copy_only=False))


def either_number(text: pa.Array, mark: Mark = ".", *, hundredths: bool = True) -> np.ndarray:
    """With this decimal mark where that is possible, else with the other."""
    numbers = parse_numbers(text, mark, hundredths=hundredths)
    unread = np.isnan(numbers)
    numbers[unread] = parse_numbers(text.filter(unread), other_mark(mark), hundredths=hundredths)
    return numbers


def other_mark(mark: Mark) -> Mark:
    """The mark of thousands, where this one marks decimals."""
    return "," if mark == "." else "."


def plain_numbers(column: pd.Series, mark: Mark) -> pd.Series | None:
    """The quick way to read a column of text. None if it holds anything but digits and gaps."""
    text = pc.ascii_trim_whitespace(as_arrow(column))
    text = pc.if_else(pc.is_in(text, _USUAL_GAPS), None, text)
    if mark == ",":
        if holds(text, "."):
            return None
        text = pc.replace_substring(text, ",", ".")
    try:
        pc.cast(text[:SAMPLE_ROWS], pa.float64())  # a failing cast is slow, so try a few first
        numbers = finite(pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None
    if np.abs(numbers).max(initial=0) >= 2**53:
        with suppress(pa.ArrowInvalid):  # long identifiers would lose their last digits as floats
            return pd.Series(pc.cast(text, pa.int64()).to_numpy())
    return pd.Series(numbers)


def holds(text: pa.Array, sign: str) -> bool:
    """Whether any cell has this sign in it."""
    return bool(pc.any(pc.match_substring(text, sign)).as_py())


def numbers_or_text(column: pd.Series) -> pd.Series:
    """Whatever its type was, the column as int64, float64 or text."""
    column = column.reset_index(drop=True)
    if column.dtype == np.int64:
        return column.copy()
    if holds_numbers(column):
        return pd.Series(finite(column))
    try:
        if column.dtype != object and column.dtype != "category":
            return column.astype(TEXT)
        return column.map(_unmistakable, na_action="ignore").astype(TEXT)
    except UnicodeError:
        raise InputError(
            f"The column {quoted(column.name)} holds bytes that are not text. Remove it."
        ) from None


def _unmistakable(cell: object) -> object:
    return stored_number(float(cell)) if isinstance(cell, float | Decimal) else cell


def number_text(numbers: np.ndarray) -> pa.Array:
    """The shortest text that reads back the same: ``1``, never ``1.0``."""
    return pc.cast(pa.array(numbers + 0.0, from_pandas=True), pa.large_string())


def distinct_text(column: pd.Series) -> tuple[np.ndarray, pa.Array]:
    """A column's distinct values as cleaned text, and each row's position among them."""
    if not holds_numbers(column):
        column = column.astype(TEXT)
    codes, values = pd.factorize(column, use_na_sentinel=False)
    text = number_text(finite(values)) if values.dtype.kind == "f" else as_arrow(values)
    return codes, clean_text(text)


def match_keys(text: pa.Array) -> pd.Index:
    """Equal for cleaned cells that mean the same: ``Yes`` and ``YES.``, ``1`` and ``1.0``."""
    keys = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(text, "NFKC")), ".")
    # Zeros that change no number go: 1.0 is 1, 01,50 is 1.5, and 007 is 7.
    keys = pc.replace_substring_regex(keys, r"^(-?\d+)[.,]0+$", r"\1")
    keys = pc.replace_substring_regex(keys, r"^(-?)0*(\d+)[.,](\d*[1-9])0*$", r"\1\2.\3")
    keys = pc.replace_substring_regex(keys, r"^0+(\d+)$", r"\1")
    return pd.Index(keys.fill_null("\0"), dtype=TEXT)


def positions(text: pa.Array, among: pa.Array) -> np.ndarray:
    """Where each cleaned cell is in ``among``, however it is spelled; −1 if it is not."""
    found = pc.index_in(as_arrow(match_keys(text)), as_arrow(match_keys(among)))
    return np.array(found.fill_null(-1))


def words(values: object) -> pa.Array:
    """A few names or values, as cleaned cells."""
    return clean_text(pa.array(values, pa.large_string()))
