"""Parquet files. Repeated text is stored once, so its size is counted before it is spelled out."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ntk_game.data.limits import MAX_CELLS, check_bytes, check_shape
from ntk_game.data.read.cells import as_frame
from ntk_game.data.read.contents import Contents
from ntk_game.errors import InputError
from ntk_game.wording import listed

SIGNATURE = b"PAR1"
_BATCH_ROWS = 65_536
_FEW_ROWS = 64
_BYTES_PER_CELL = 12
"""What a file may spend on a number, or on where a text starts, without that counting as size."""


def read_parquet(content: bytes) -> Contents:
    """Every column that has one value in each row."""
    try:
        table, nested = _read(content)
        table.validate(full=True)
        rows = with_named_index(as_frame(table))
    except InputError:
        raise
    except (OSError, LookupError, TypeError, ValueError, pa.ArrowException) as error:
        raise InputError("The Parquet file is damaged or cut short. Save it again.") from error
    notes = [f"Left out {listed(nested)}, whose cells are lists or records."] if nested else []
    return Contents(rows, notes, is_typed=True)


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index with a name is a column like any other."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame


def text_bytes(columns: Iterable[pa.Array]) -> int:
    """The size of all text in these columns, with every repeat counted."""
    total = 0
    for column in columns:
        is_coded = pa.types.is_dictionary(column.type)
        values = column.dictionary if is_coded else column
        if pa.types.is_primitive(values.type) or pa.types.is_null(values.type):
            continue
        try:
            lengths = pc.binary_length(values)
        except pa.ArrowNotImplementedError:  # neither text nor bytes
            total += values.nbytes
        else:
            total += pc.sum(lengths.take(column.indices) if is_coded else lengths).as_py() or 0
    return total


def _read(content: bytes) -> tuple[pa.Table, list[str]]:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(content))
    metadata = file.metadata
    check_shape(metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    chunks = [group.column(number) for group in groups for number in range(group.num_columns)]
    check_bytes(sum(group.total_byte_size for group in groups) - _BYTES_PER_CELL * MAX_CELLS)
    check_bytes(metadata.num_rows * sum(column.length for column in file.schema))

    fields = [field for field in file.schema_arrow if not pa.types.is_nested(field.type)]
    nested = [field.name for field in file.schema_arrow if field not in fields]
    schema = pa.schema(fields, file.schema_arrow.metadata)
    # Text that is stored as differences cannot be read as a dictionary, so it comes in sips.
    has_deltas = any(name.endswith("BYTE_ARRAY") for chunk in chunks for name in chunk.encodings)
    if not has_deltas:
        file = ParquetFile(pa.BufferReader(content), read_dictionary=schema.names)
    batches = []
    size = 0
    rows = _FEW_ROWS if has_deltas else _BATCH_ROWS
    for batch in file.iter_batches(rows, columns=schema.names if nested else None):
        size += text_bytes(batch.columns)
        check_bytes(size)
        batches.append(batch.cast(schema))
    return pa.Table.from_batches(batches, schema), nested
