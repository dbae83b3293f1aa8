"""The two ways in for a user's table: the bytes of a file, or a DataFrame. Neither touches disk."""

import gzip
import io
import threading
import zipfile
import zlib
from pathlib import Path

import pandas as pd
import pyarrow as pa
from cachetools import LRUCache, cached

from ntk_game.data.cells import Mark
from ntk_game.data.delimited import read_delimited
from ntk_game.data.layout import without_extras
from ntk_game.data.limits import MAX_BYTES, check_bytes, check_shape
from ntk_game.data.table import Story, Table
from ntk_game.data.tidy import tidy
from ntk_game.data.wording import quoted
from ntk_game.data.workbook import read_workbook
from ntk_game.errors import InputError

_GZIP, _ZIP, _OLD_EXCEL, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"


def read_table(content: bytes, name: str) -> Table:
    """The kind of file is told from its content. ``name`` only titles the table."""
    try:
        frame, notes = _read(_unpack(content))
    except InputError as error:
        raise InputError(f"Cannot read {quoted(name)}. {error}") from error
    return Table(frame, Story(name, notes=tuple(notes)))


def table_from_frame(frame: pd.DataFrame) -> Table:
    """A cleaned copy: later changes to ``frame`` do not reach it."""
    clean, notes = tidy(_with_named_index(frame))
    return Table(clean, Story("Your table", notes=tuple(notes)))


def read_file(path: Path) -> Table:
    """The same `Table`, with all that was computed from it, until the file changes."""
    try:
        status = path.stat()
        check_bytes(status.st_size)
        return _read_version(path.absolute(), status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise InputError(f"Cannot read {quoted(path.name)}. {error.strerror}.") from error


@cached(LRUCache(2), condition=threading.Condition())
def _read_version(path: Path, *version: int) -> Table:
    with path.open("rb") as file:
        return read_table(file.read(MAX_BYTES + 1), path.name)


def _read(content: bytes) -> tuple[pd.DataFrame, list[str]]:
    if not content or content.isspace():
        raise InputError("The file is empty. Choose one with a header and rows of data.")
    if content.startswith(_PARQUET):
        return tidy(read_parquet(content))
    mark: Mark = "."
    if content.startswith((_ZIP, _OLD_EXCEL)):
        body, notes = read_workbook(content)
    else:
        body, notes, mark = read_delimited(content)
    body, skipped = without_extras(body)
    frame, changes = tidy(body, mark)
    return frame, notes + skipped + changes


def _unpack(content: bytes) -> bytes:
    """Open gzip, or a zip of one file, reading no more than the limit."""
    try:
        if content.startswith(_GZIP):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        check_bytes(len(content))
        if content.startswith(_ZIP):
            archive = zipfile.ZipFile(io.BytesIO(content))
            check_bytes(sum(entry.file_size for entry in archive.infolist()))
            files = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if len(files) == 1:
                with archive.open(files[0]) as file:
                    inner = file.read(MAX_BYTES)
                if inner.startswith(_ZIP):
                    raise InputError("It is a workbook inside a zip archive. Unpack it first.")
                return inner
            if not {"[Content_Types].xml", "mimetype"} & set(files):
                raise InputError("The archive holds several files. Unpack it and choose one.")
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError("The file is damaged, cut short or locked. Save it again.") from error
    return content


def read_parquet(content: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_bytes(sum(group.total_byte_size for group in groups))
        batches, size = [], 0
        for batch in file.iter_batches(4096):  # repeated text is stored once, so count as it grows
            batches.append(batch)
            size += batch.nbytes
            check_bytes(size)
        table = pa.Table.from_batches(batches, file.schema_arrow)
        table.validate(full=True)
        return _with_named_index(table.to_pandas())
    except InputError:
        raise
    except (OSError, LookupError, TypeError, ValueError, pa.ArrowException) as error:
        raise InputError("The Parquet file is damaged or cut short. Save it again.") from error


def _with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame
