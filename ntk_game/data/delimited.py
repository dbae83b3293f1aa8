"""Text files with a separator between their cells, as a frame of text."""

import csv
import io
from collections import Counter, deque
from itertools import islice

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ntk_game.data.cells import Mark
from ntk_game.data.layout import HEAD_ROWS, find_header
from ntk_game.data.limits import check_shape
from ntk_game.data.wording import counted, quoted
from ntk_game.errors import InputError

NOT_A_TABLE = "This is not a table. Use a CSV, TSV, Excel or Parquet file; it may be gzipped."
_ENCODINGS = [
    "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "cp1250", "cp1251", "cp932", "gb18030",
    "cp949",
]  # fmt: skip
_BLOCK_BYTES = 1 << 22


def read_delimited(content: bytes) -> tuple[pd.DataFrame, list[str], Mark]:
    """The rows under the header, notes on the reading, and the likelier decimal mark."""
    content, notes = _as_utf8(content)
    if (
        content[:200]
        .lstrip()
        .startswith((b"{", b"[{", b"[\n", b"[[", b"<!", b"<?", b"<h", b"%PDF"))
    ):
        raise InputError(NOT_A_TABLE)
    try:
        separator = _separator(content)
        if separator == " " or f'{separator} "'.encode() in content[:_BLOCK_BYTES]:
            content, separator = _without_padding(content, separator), separator.strip() or "\t"
        head = _head(content, separator)
        header = find_header(head)
        widths = Counter(len(row) for row in head[header.rows :] if "".join(row).strip())
        width = max(widths, key=widths.__getitem__, default=len(header.names))
        names = header.names
        if width == len(names) + 1 and any(row[-1].strip() for row in head if len(row) == width):
            names = ["", *names]  # R gives the column of row names no cell in the header
        if "".join(names[width:]).strip() or width > len(names) + 1:
            width = len(names)
        body = _parse(_after(content, separator, header.rows), separator, width, content)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            "The file cannot be split into rows. Look for a quotation mark that is never closed, "
            "or save it again as CSV."
        ) from error
    body.columns = [*names, ""][:width]
    return body, notes + header.notes, "," if separator == ";" else "."


def _as_utf8(content: bytes) -> tuple[bytes, list[str]]:
    # The detector takes valid UTF-8 for a code page if it has many symbols, so that is tried first.
    if b"\0" not in content[:16] and _is_utf8(content):
        return content.removeprefix(b"\xef\xbb\xbf"), []
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=0.3)
    if not (match := matches.best()):
        raise InputError(f"{NOT_A_TABLE} If it is text, save it again as “CSV UTF-8”.")
    if match.encoding == "cp1250":  # these two tie on a few accents; the western one is commoner
        match = next(
            (m for m in matches if m.encoding == "cp1252" and m.chaos <= match.chaos), match
        )
    note = f"Read the text as {match.encoding}. If letters look wrong, save the file as CSV UTF-8."
    return str(match).removeprefix("\ufeff").encode(), [] if match.bom else [note]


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


def _separator(content: bytes) -> str:
    """The one that gives the most rows of equal width. Titles and decimal commas fool `Sniffer`."""

    def agreement(separator: str) -> tuple[int, int]:
        try:
            widths = Counter(len(row) for row in _head(content, separator) if len(row) > 1)
        except csv.Error:
            return 0, 0
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    scores = {separator: agreement(separator) for separator in "\t;|, "}
    spaced = scores.pop(" ")[0]
    best = max(scores, key=scores.__getitem__)
    return " " if spaced > 2 and spaced > 4 * scores[best][0] else best


def _without_padding(content: bytes, separator: str) -> bytes:
    """Arrow sees a quotation mark only straight after a separator, and each space as one."""
    rows = csv.reader(_lines(content), delimiter=separator, skipinitialspace=True)
    result = io.StringIO()
    csv.writer(result, delimiter=separator.strip() or "\t").writerows(rows)
    return result.getvalue().encode()


def _after(content: bytes, separator: str, rows: int) -> pa.Buffer:
    reader = csv.reader(_lines(content), delimiter=separator)
    list(islice(reader, rows))
    return pa.py_buffer(content)[len("".join(islice(_lines(content), reader.line_num)).encode()) :]


def _parse(data: pa.Buffer, separator: str, width: int, content: bytes) -> pd.DataFrame:
    schema = pa.schema([(str(place), pa.large_string()) for place in range(width)])
    if len(data) < 3:
        return schema.empty_table().to_pandas()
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
    batches, rows = [], 0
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
    if b'"' in content and any(pc.any(pc.match_substring(c, "\n")).as_py() for c in table.columns):
        # Arrow lets a stray quotation mark swallow the rows after it. The strict reader objects.
        deque(csv.reader(_lines(content), delimiter=separator, strict=True), maxlen=0)
    return table.to_pandas()


def _misfit_error(row: pyarrow.csv.InvalidRow, content: bytes) -> InputError:
    start = row.text.splitlines()[0]
    line = next((n for n, text in enumerate(_lines(content), 1) if text.rstrip("\r\n") == start), 0)
    return InputError(
        f"{f'Line {line:,}' if line else 'A line'}, {quoted(start)}, has "
        f"{counted(row.actual_columns, 'cell')} but the table has {row.expected_columns} columns. "
        "Mend or delete that line. A value that holds the separator goes in double quotes."
    )
