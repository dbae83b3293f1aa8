"""CSV that a spreadsheet opens as data, never as formulas."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ntk_game.data.read.cells import TEXT, as_arrow
from ntk_game.export.record import Record

RECORD_COLUMN = "record"

_FORMULA = r"^[\s\p{Z}]*[=+@-]"
_NUMBER = r"^\s*[+-][\d.,]*\d([eE][+-]?\d+)? ?%?\s*$"


def _inert(column: pd.Series) -> pd.Series:
    """With an apostrophe before whatever starts like a formula and is no number."""
    text = as_arrow(column).fill_null("")
    runs = pc.and_not(*(pc.match_substring_regex(text, kind) for kind in (_FORMULA, _NUMBER)))
    if not pc.any(runs).as_py():
        return column
    return column.astype(TEXT).mask(np.asarray(runs), "'" + column.astype(TEXT))


def csv_text(table: pd.DataFrame, record: Record | None = None) -> str:
    """The record goes in the first cell of a last column, where no CSV reader trips over it."""
    safe = table.reset_index(drop=table.index.names == [None])
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = _inert(safe[column])
    if record:
        safe[RECORD_COLUMN] = pd.Series([record.model_dump_json(exclude_none=True)])
    header = _inert(safe.columns.to_series()).tolist()
    return safe.to_csv(header=header, index=False, lineterminator="\n")


def csv_bytes(table: pd.DataFrame, record: Record | None = None) -> bytes:
    """As a file. Excel reads letters such as ⁰ rightly only after a byte-order mark."""
    text = csv_text(table, record)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
