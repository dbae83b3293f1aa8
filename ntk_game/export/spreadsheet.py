"""CSV that a spreadsheet opens as data, never as formulas."""

from typing import Any

import pandas as pd

from ntk_game.export.record import Record

RECORD_COLUMN = "record"


def _inert(value: Any) -> Any:
    if not isinstance(value, str) or not value.lstrip().startswith(("=", "+", "-", "@")):
        return value
    return value if pd.notna(pd.to_numeric(value, errors="coerce")) else f"'{value}"


def csv_bytes(table: pd.DataFrame, record: Record | None = None) -> bytes:
    """The record goes in the first cell of a last column, where no CSV reader trips over it."""
    safe = table.reset_index(drop=table.index.names == [None])
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map({value: _inert(value) for value in safe[column].unique()})
    if record:
        safe[RECORD_COLUMN] = pd.Series([record.model_dump_json(exclude_none=True)])
    return safe.rename(columns=_inert).to_csv(index=False, lineterminator="\n").encode()
