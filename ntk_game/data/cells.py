"""What one cell means: a number, a word or nothing. No function here looks at other rows."""

from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Mark = Literal[".", ","]
"""The decimal mark."""

_BLANKS = pa.array(
    ["", "?", "na", "n/a", "n.a.", "nan", "-nan", "null", "<na>", "nat", "#n/a", "#div/0!",
     "#value!", "#ref!", "#name?", "#num!", "#null!"]
)  # fmt: skip
_NO_NUMBER = pa.array(
    ["-", "--", "–", "—", ".", "..", "none", "missing", "inf", "-inf", "+inf", "infinity",
     "-infinity"]
)  # fmt: skip
_NUMBER = {
    mark: rf"^[+-]?((\d+|[1-9]\d{{0,2}}([{other} '’]\d{{2,3}})*[{other} '’]\d{{3}})([{mark}]\d*)?"
    rf"|[{mark}]\d+)([eE][+-]?\d+)?$"
    for mark, other in (".,", ",.")
}
_UNIT = r"[$€£¥₹] ?| ?[$€£¥₹%]$"
_NOTHING = pa.scalar(None, pa.large_string())


def as_arrow(column: pd.Series | pd.Index) -> pa.Array:
    """Any column as Arrow text, exactly as it stands."""
    text = pa.array(column.astype("str"), pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def holds_numbers(column: pd.Series | pd.Index) -> bool:
    return column.dtype.kind in "iuf"


def finite(column: pd.Series | pd.Index | np.ndarray) -> np.ndarray:
    """Numbers as float64, with NaN for the missing and the infinite."""
    values = pd.Series(column, copy=False).to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def clean_text(text: pa.Array) -> pa.Array:
    """Without stray spaces and control characters; null for the usual marks of a missing value."""
    text = pc.replace_substring_regex(text, r"[\p{Z}\p{Cc}]{2,}|[^\P{Z} ]|\p{Cc}", " ")
    text = pc.utf8_normalize(pc.utf8_trim(text, " \ufeff\u200b"), "NFC")
    return pc.if_else(pc.is_in(pc.utf8_lower(text), _BLANKS), _NOTHING, text)


def stands_for_no_number(text: pa.Array) -> np.ndarray:
    """Which cleaned cells are missing, were they in a column of numbers."""
    return np.asarray(pc.or_(text.is_null(), pc.is_in(pc.utf8_lower(text), _NO_NUMBER)))


def parse_numbers(text: pa.Array, mark: Mark = ".") -> np.ndarray:
    """Cleaned cells as numbers, or NaN. Thousands marks, currency and percent signs are allowed."""
    text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    text = pc.replace_substring_regex(text, _UNIT, "")
    text = pc.if_else(pc.match_substring_regex(text, _NUMBER[mark]), text, _NOTHING)
    digits = pc.replace_substring_regex(text, "[, '’]" if mark == "." else "[. '’]", "")
    numbers = pc.cast(pc.replace_substring(digits, ",", "."), pa.float64())
    return finite(numbers.to_numpy(zero_copy_only=False))


def either_number(text: pa.Array) -> np.ndarray:
    """With a decimal point where that is possible, else with a decimal comma."""
    point = parse_numbers(text)
    return np.where(np.isnan(point), parse_numbers(text, ","), point)


def number_text(numbers: np.ndarray) -> pa.Array:
    """The shortest text that reads back the same: ``1``, never ``1.0``."""
    return pc.cast(pa.array(numbers + 0.0, from_pandas=True), pa.large_string())


def distinct_text(column: pd.Series) -> tuple[np.ndarray, pa.Array]:
    """A column's distinct values as cleaned text, and each row's position among them."""
    if not holds_numbers(column):
        column = column.astype("str")
    codes, values = pd.factorize(column, use_na_sentinel=False)
    text = number_text(finite(values)) if values.dtype.kind == "f" else as_arrow(values)
    return codes, clean_text(text)


def match_keys(text: pa.Array) -> pd.Index:
    """Equal for cleaned cells that mean the same: ``Yes`` and ``YES.``, ``1`` and ``1.0``."""
    keys = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(text, "NFKC")), ".")
    keys = pc.replace_substring_regex(keys, r"^(-?\d+)[.,]0+$", r"\1")
    keys = pc.replace_substring_regex(keys, r"^(-?)0*(\d+)[.,](\d*[1-9])0*$", r"\1\2.\3")
    keys = pc.replace_substring_regex(keys, r"^0+(\d+)$", r"\1")
    return pd.Index(keys.fill_null("\0"), dtype="str")


def positions(text: pa.Array, among: pa.Array) -> np.ndarray:
    """Where each cleaned cell is in ``among``, however it is spelled; −1 if it is not."""
    found = pc.index_in(as_arrow(match_keys(text)), as_arrow(match_keys(among)))
    return np.asarray(found.fill_null(-1))


def words(values: object) -> pa.Array:
    """A few names or values, as cleaned cells."""
    return clean_text(pa.array(values, pa.large_string()))
