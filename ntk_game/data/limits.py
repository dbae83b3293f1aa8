"""How large a table may be."""

from ntk_game.errors import InputError

MAX_MEGABYTES = 300
"""Counted after unpacking."""
MAX_BYTES = MAX_MEGABYTES * 1_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1000
MAX_CELLS = 30_000_000

MAX_GROUPS = 12
MAX_CATEGORIES = 50
MAX_FEATURES = 2000
MAX_ENCODED = 120_000_000
"""Rows × features, at four bytes each."""


def check_bytes(size: int) -> None:
    """Refuse a table of too many bytes."""
    if size > MAX_BYTES:
        raise InputError(
            f"The table is over the limit of {MAX_MEGABYTES} MB, counted after unpacking. "
            "Save a sample of its rows, or fewer columns, as CSV or Parquet."
        )


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table of too many rows, columns or cells."""
    for size, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise InputError(
                f"The table is over the limit of {limit:,} {unit}. "
                "Save a sample of its rows, or fewer columns."
            )
