"""The two ways in for a user's table: the bytes of a file, or a DataFrame. Neither touches disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from ntk_game.data.limits import MAX_BYTES, check_bytes
from ntk_game.data.read import parquet, weka, workbook
from ntk_game.data.read.contents import AUTOMATIC, Contents, Reading, Search
from ntk_game.data.read.delimited import decode, read_delimited
from ntk_game.data.read.layout import find_header, without_repeated_header, without_totals
from ntk_game.data.read.packed import unpack
from ntk_game.data.read.tidy import tidy
from ntk_game.data.read.wrong_formats import refuse_wrong_format
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.runner.cache import cache
from ntk_game.wording import quoted


def read_table(content: bytes, name: str, reading: Reading = AUTOMATIC) -> Table:
    """A table to train on. The kind of file is told from its content; ``name`` only titles it."""
    with naming_the_file(name):
        search = Search(reading, partial(find_header, setting=reading.header))
        contents = open_file(content, search)
        if not contents.is_typed:
            rows, skipped = without_totals(contents.rows)
            contents = replace(contents, rows=rows, notes=contents.notes + skipped)
        return tidy(contents, reading, name)


def table_from_frame(frame: pd.DataFrame, reading: Reading = AUTOMATIC) -> Table:
    """A cleaned copy: later changes to ``frame`` do not reach it."""
    return tidy(open_frame(frame, reading), reading, "Your table")


def read_file(path: Path, reading: Reading = AUTOMATIC) -> Table:
    """The same `Table`, with all that was computed from it, until the file changes."""
    with naming_the_file(path.name):
        status = path.stat()
    key = path.absolute(), reading, status.st_mtime_ns, status.st_size
    return cache.fetch(key, lambda: read_table(file_bytes(path), path.name, reading))


def file_bytes(path: Path) -> bytes:
    """All of a file that is within the limit."""
    with naming_the_file(path.name), path.open("rb") as file:
        check_bytes(path.stat().st_size)
        return file.read(MAX_BYTES + 1)


@contextmanager
def naming_the_file(name: str) -> Iterator[None]:
    """Whatever goes wrong inside becomes a message about this file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {quoted(name)}. {error}") from error
    except OSError as error:
        raise InputError(f"Cannot read {quoted(name)}. {error.strerror}.") from error


def open_frame(frame: pd.DataFrame, reading: Reading) -> Contents:
    """The rows of a DataFrame, with a named index as a column."""
    _refuse_settings_for_text(reading, "a DataFrame")
    return Contents(parquet.with_named_index(frame), is_typed=True)


def open_file(content: bytes, search: Search) -> Contents:
    """The rows of a file of any kind."""
    content = unpack(content)
    reading = search.reading
    if not content or content.isspace():
        raise InputError("The file is empty. Choose one with a header and rows of data.")
    refuse_wrong_format(content)
    if content.startswith(parquet.SIGNATURE):
        _refuse_settings_for_text(reading, "Parquet")
        return parquet.read_parquet(content)
    if content.startswith(workbook.SIGNATURES):
        reading.refuse(["encoding"], "a workbook")
        contents = workbook.read_workbook(content, search)
    else:
        contents = _open_text(content, search)
    if contents.is_typed:
        return contents
    rows, skipped = without_repeated_header(contents.rows)
    return replace(contents, rows=rows, notes=contents.notes + skipped)


def _open_text(content: bytes, search: Search) -> Contents:
    search.reading.refuse(["sheet"], "a text file")
    text = decode(content, search)
    refuse_wrong_format(text.utf8)  # UTF-16 hides how a text starts
    if weka.is_arff(text.utf8):
        _refuse_no_header(search.reading, "ARFF")
        contents = weka.read_arff(text.utf8)
    else:
        contents = read_delimited(text.utf8, search)
    layout = replace(contents.layout, encoding=text.code_page)
    return replace(contents, notes=[*text.notes, *contents.notes], layout=layout)


def _refuse_settings_for_text(reading: Reading, source: str) -> None:
    reading.refuse(["sheet", "encoding"], source)
    _refuse_no_header(reading, source)


def _refuse_no_header(reading: Reading, source: str) -> None:
    if reading.header == "no":
        reading.refuse(["header"], f"{source}, which names its columns")
