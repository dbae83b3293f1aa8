"""Excel and OpenDocument workbooks, as a frame of text."""

import json
from dataclasses import replace

from ntk_game.data.read import unpacker
from ntk_game.data.read.contents import Contents, Search
from ntk_game.data.read.delimited import split_rows
from ntk_game.data.read.packed import ZIP, OutgrownError, run_unpacker
from ntk_game.errors import InputError
from ntk_game.wording import listed, quoted

SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")
_UNREADABLE = "This is not a workbook that can be read, or it is damaged. Save the sheet as CSV."


def sheet_names(content: bytes) -> list[str]:
    """The visible sheets."""
    return json.loads(run_unpacker(unpacker.sheet_names, content, failure=_UNREADABLE))


def read_workbook(content: bytes, search: Search) -> Contents:
    """The sheet that was asked for, or else the largest."""
    asked = search.reading.sheet
    wanted = (asked or search.like.sheet or "")[:200].replace("\0", "")
    try:
        output = run_unpacker(unpacker.sheet_as_csv, content, wanted, failure=_UNREADABLE)
    except OutgrownError as error:
        raise InputError(
            f"{error} Look for a stray cell far from the table (Ctrl+End goes there) or a long "
            "text in many cells, or set sheet to another sheet."
        ) from None
    first_line, _, rows = output.partition(b"\n")
    found = json.loads(first_line)
    name = found["sheet"]
    names = found["sheets"]
    if asked and not found["named"]:
        raise InputError(
            f"sheet cannot be {quoted(asked)}: there is no such sheet. "
            f"Choose from {listed(names, 40)}."
        )
    if not rows:
        raise InputError(f"The sheet {quoted(name)} is empty. Choose one with rows of data.")
    contents = split_rows(rows, ",", search)
    if not asked and len(names) > 1:
        which = "the sheet that was trained on" if found["named"] else "the largest sheet"
        others = listed(other for other in names if other != name)
        contents.notes.append(
            f"Read {which}, {quoted(name)}, and not {others}. To use another, set sheet."
        )
    return replace(contents, layout=replace(contents.layout, sheet=asked))
