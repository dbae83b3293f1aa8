"""Read a table with a row for each student, and tell who each row is about."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ntk_game.data.read.cells import TEXT
from ntk_game.data.read.contents import AUTOMATIC, Search
from ntk_game.data.read.layout import Header, header_at, no_header
from ntk_game.data.read.names import name_keys
from ntk_game.data.read.reading import file_bytes, naming_the_file, open_file

_COLUMNS = {
    "seed": re.compile(r"(your|student)?seed\b.*|.*yourseed.*"),
    "email": re.compile(r".{0,12}email.{0,12}|mail|username"),
    "number": re.compile(r"(student|user|sis)?(id|idnumber|number|no)"),
    "name": re.compile(
        r"(?!group|course|class|section|team|tutor).{0,12}names?(\(s\))?\W?|students?"
    ),
}
"""What a column says of a student, by its `name_keys`. The first that fits counts."""


class Person(NamedTuple):
    """What a row says about its student. Whatever it does not say is empty."""

    name: str = ""
    email: str = ""
    number: str = ""
    seed: str = ""


def role_of(title: str) -> str | None:
    """The field of `Person` that a column of this title holds."""
    (key,) = name_keys([title])
    return next((role for role, names in _COLUMNS.items() if names.fullmatch(key)), None)


def name_key(name: str) -> str:
    """Equal for "Núñez, Ana" and "ana nunez"."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(sorted(re.findall(r"\w+", bare)))


def person_in(row: Sequence[str], roles: Sequence[str | None]) -> Person:
    """A name may be spread over several columns. Of anything else, the first counts."""
    cells: dict[str, list[str]] = {role: [] for role in Person._fields}
    for cell, role in zip(row, roles, strict=True):
        if role and cell and cell not in cells[role]:
            cells[role].append(cell)
    name = " ".join(cells.pop("name"))
    return Person(name, **{role: found[0] for role, found in cells.items() if found})


def read_rows(path: str, is_title: Callable[[str], object]) -> tuple[list[str], list[list[str]]]:
    """The titles, from the first row that has one, and the rows under them that hold anything.

    If no row has a title, there are none, and every row is data.
    """
    file = Path(path).expanduser()
    content = file_bytes(file)
    with naming_the_file(file.name):
        search = Search(AUTOMATIC, partial(_header, is_title), may_be_spaced=False)
        contents = open_file(content, search)
    cells = contents.rows.astype(TEXT).fillna("").to_numpy().tolist()
    rows = [[" ".join(cell.split()) for cell in row] for row in cells]
    titles = [] if contents.layout.width else [str(title) for title in contents.rows.columns]
    return titles, [row for row in rows if any(row)]


def _header(is_title: Callable[[str], object], head: Sequence[Sequence[str]]) -> Header:
    counts = [sum(bool(is_title(cell)) for cell in row) for row in head]
    if not any(counts):
        return no_header(head)
    return header_at(head, counts.index(max(counts)), has_units=False)
