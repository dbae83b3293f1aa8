"""A script that opens a zip or a workbook, from standard input to standard output.

A small file can unpack to gigabytes inside one library call, so this runs in a process of its own,
which `packed.py` watches. It imports nothing of ours, and so starts at once.
"""

import csv
import io
import json
import re
import shutil
import sys
import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO

HAS_PASSWORD = 3
"""An exit status."""
MOST_EMPTY_ROWS = 100
"""A longer run of empty rows is cut to this."""

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def stored_number(number: float) -> str:
    """As text with one reading. A stored 1.234 is certain, but typed it could pass for 1234."""
    text = repr(number).removesuffix(".0")
    return f"{text}0" if _LIKE_THOUSANDS.fullmatch(text) else text


def unzip(source: BinaryIO, member: str) -> None:
    """Write one file of an archive."""
    with zipfile.ZipFile(source) as archive, archive.open(member) as file:
        shutil.copyfileobj(file, sys.stdout.buffer)


def sheet_names(source: BinaryIO) -> None:
    """Write the names of the visible sheets, as JSON."""
    print(json.dumps(_open_workbook(source)[1]))


def sheet_as_csv(source: BinaryIO, wanted: str) -> None:
    """Write a line of JSON with the sheet's name and all names, and then its rows.

    If no sheet is called ``wanted``, in any letter case, the largest is taken.
    """
    book, names = _open_workbook(source)
    named = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in named or names)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as output:
        print(json.dumps({"sheet": sheet.name, "sheets": names, "named": bool(named)}), file=output)
        if sheet.height:
            csv.writer(output).writerows(_rows(sheet))


def _open_workbook(source: BinaryIO) -> tuple[Any, list[str]]:
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(source)
    except calamine.PasswordError:
        sys.exit(HAS_PASSWORD)
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == calamine.SheetVisibleEnum.Visible
        and sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    return book, names


def _rows(sheet: Any) -> Iterator[list[object]]:
    empty_rows = 0
    for row in sheet.iter_rows():
        empty_rows = empty_rows + 1 if row.count("") == len(row) else 0
        if empty_rows <= MOST_EMPTY_ROWS:
            yield [stored_number(cell) if isinstance(cell, float) else cell for cell in row]


if __name__ == "__main__":
    task, *arguments = sys.argv[1:]
    globals()[task](io.BytesIO(sys.stdin.buffer.read()), *arguments)
