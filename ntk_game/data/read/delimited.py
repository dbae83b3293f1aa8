"""Text files with a separator between their cells, as a frame of text."""

import csv
import io
from collections import Counter, deque
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ntk_game.data.limits import check_shape
from ntk_game.data.read import cells
from ntk_game.data.read.contents import Contents, Search
from ntk_game.data.read.layout import HEAD_ROWS, Layout, row_naming, usual_width
from ntk_game.data.read.wrong_formats import NOT_A_TABLE
from ntk_game.errors import InputError
from ntk_game.wording import LONGEST, counted, quoted, typed

_UNICODE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"]
_SEPARATORS = "\t;|, "
_BLOCK_BYTES = 1 << 22
_UNSPLITTABLE = (
    "The file cannot be split into rows. Look for a quotation mark that is never closed, or save "
    "it again as CSV."
)


class Text(NamedTuple):
    """A file's text, and how it was decoded."""

    utf8: bytes
    code_page: str | None = None
    """The file's own encoding, if nothing in the file tells it."""
    notes: tuple[str, ...] = ()


def read_delimited(content: bytes, search: Search) -> Contents:
    """``content`` is UTF-8, and its separator is not yet known."""
    try:
        separator = _separator(content, search)
        if separator == " " or f'{separator} "'.encode() in content[:_BLOCK_BYTES]:
            content = _without_padding(content, separator)
            separator = separator.strip() or "\t"
    except csv.Error as error:
        raise InputError(_UNSPLITTABLE) from error
    return split_rows(content, separator, search)


def split_rows(content: bytes, separator: str, search: Search) -> Contents:
    """Find the header, and give the rows under it as text."""
    try:
        head = _head(content, separator)
        header = search.find_header(head)
        names = _names_for(header.names, head[header.rows :])
        rows = _parse(_after(content, separator, header.rows), separator, len(names), content)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(_UNSPLITTABLE) from error
    rows.columns = names
    layout = Layout(width=0 if header.is_written else len(names), units=header.units)
    return Contents(rows, header.notes, layout, "," if separator == ";" else ".")


def _names_for(names: list[str], rows: list[list[str]]) -> list[str]:
    """One name for each cell of the usual row, where the header has one more or fewer."""
    width = usual_width(rows, default=len(names))
    if width == len(names) + 1 and any(row[-1].strip() for row in rows if len(row) == width):
        return ["", *names]  # R gives the column of row names no cell in the header
    if "".join(names[width:]).strip() or width > len(names) + 1:
        return names
    return [*names, ""][:width]


def decode(content: bytes, search: Search) -> Text:
    """In the encoding that was asked for; else as Unicode, the training table's or a guess."""
    if asked := search.reading.encoding:
        return Text(_decoded(content, asked), asked)
    # The detector takes valid UTF-8 for a code page if it has many symbols, so that is tried first.
    if b"\0" not in content[:16] and _is_utf8(content):
        return Text(content.removeprefix(b"\xef\xbb\xbf"))
    if search.like.encoding and b"\0" not in content[:16]:
        return Text(_decoded(content, search.like.encoding), search.like.encoding)
    candidates = _UNICODE + _CODE_PAGES
    matches = charset_normalizer.from_bytes(content, cp_isolation=candidates, threshold=0.3)
    if not (match := matches.best()):
        raise InputError(f"This is not a table. {NOT_A_TABLE} If it is text, set encoding.")
    if match.encoding == "cp1250":  # these two tie on a few accents; the western one is commoner
        western = [other for other in matches if other.encoding == "cp1252"]
        if western and western[0].chaos <= match.chaos:
            match = western[0]
    note = f"Read the text as {match.encoding}. If letters look wrong, set encoding."
    code_page = match.encoding if match.encoding in _CODE_PAGES else None
    text = str(match).removeprefix("\ufeff")
    return Text(text.encode(), code_page, notes=() if match.bom else (note,))


def _decoded(content: bytes, encoding: str) -> bytes:
    try:
        return content.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError:
        raise InputError(
            f"It is not {encoding[:LONGEST]} text. Set encoding to the file's."
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f"encoding cannot be {typed(encoding)}. Give a name such as utf-8 or cp1252."
        ) from None


def _is_utf8(content: bytes) -> bool:
    try:
        pa.array([content], pa.large_binary()).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _head(content: bytes, separator: str) -> list[list[str]]:
    rows = csv.reader(_lines(content), delimiter=separator, skipinitialspace=separator == " ")
    return list(islice(rows, HEAD_ROWS))


def _separator(content: bytes, search: Search) -> str:
    """The one that sets the known names apart, or else gives the most rows of equal width.

    Titles and decimal commas fool `csv.Sniffer`.
    """
    names = search.names
    scores = dict.fromkeys(_SEPARATORS, (0, 0))
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            head = _head(content, separator)
            if names and row_naming(head, names).named == len(names):
                return separator
            widths = Counter(len(row) for row in head if len(row) > 1)
            scores[separator] = max(((n, width) for width, n in widths.items()), default=(0, 0))
    # Words have spaces between them too, so a space must win by far.
    spaced_rows, _ = scores.pop(" ")
    best = max(scores, key=scores.__getitem__)
    best_rows, _ = scores[best]
    return " " if search.may_be_spaced and spaced_rows > max(2, 4 * best_rows) else best


def _without_padding(content: bytes, separator: str) -> bytes:
    """Arrow sees a quotation mark only straight after a separator, and each space as one."""
    rows = csv.reader(_lines(content), delimiter=separator, skipinitialspace=True)
    result = io.StringIO()
    csv.writer(result, delimiter=separator.strip() or "\t").writerows(rows)
    return result.getvalue().encode()


def _after(content: bytes, separator: str, rows: int) -> pa.Buffer:
    reader = csv.reader(_lines(content), delimiter=separator)
    list(islice(reader, rows))
    skipped = "".join(islice(_lines(content), reader.line_num))  # a quoted cell can span lines
    return pa.py_buffer(content)[len(skipped.encode()) :]


def _parse(data: pa.Buffer, separator: str, width: int, content: bytes) -> pd.DataFrame:
    schema = pa.schema([(str(place), pa.large_string()) for place in range(width)])
    if len(data) < 3 and not data.to_pybytes().strip():
        return cells.as_frame(schema.empty_table())
    misfits = []

    def on_misfit(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(f"{separator} \t\x1a"):
            return "skip"
        misfits.append(row)
        return "error"

    options = (
        pyarrow.csv.ReadOptions(
            use_threads=False, block_size=_BLOCK_BYTES, column_names=schema.names
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=on_misfit
        ),
        pyarrow.csv.ConvertOptions(column_types=schema),
    )
    batches = []
    rows = 0
    try:
        for batch in pyarrow.csv.open_csv(pa.BufferReader(data), *options):
            batches.append(batch)
            rows += len(batch)
            check_shape(rows, width)
    except pa.ArrowInvalid:
        if not misfits:
            raise
        raise _misfit_error(misfits[0], content) from None
    table = pa.Table.from_batches(batches, schema)
    if b'"' in content and any(cells.holds(column, "\n") for column in table.columns):
        # Arrow lets a stray quotation mark swallow the rows after it. The strict reader objects.
        deque(csv.reader(_lines(content), delimiter=separator, strict=True), maxlen=0)
    return cells.as_frame(table)


def _misfit_error(row: pyarrow.csv.InvalidRow, content: bytes) -> InputError:
    start = row.text.splitlines()[0]
    numbered = enumerate(_lines(content), 1)
    found = (f"Line {number:,}" for number, text in numbered if text.rstrip("\r\n") == start)
    line = next(found, "A line")
    return InputError(
        f"{line}, {quoted(start)}, has "
        f"{counted(row.actual_columns, 'cell')} but the table has {row.expected_columns} columns. "
        "Mend or delete that line. A value that holds the separator goes in double quotes."
    )
