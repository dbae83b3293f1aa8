"""A class list, and the seed that each student on it gets."""

import hashlib
import re
from typing import NamedTuple

from ntk_game.errors import InputError
from ntk_game.homework.people import Person, name_key, person_in, read_rows, role_of
from ntk_game.typed_lists import MOST_SEEDS
from ntk_game.wording import listed, quoted

FIRST_SEED = 10_000_000
"""Drawn seeds have eight digits: few enough to type, and so many that a class shares none."""


class Student(NamedTuple):
    """One who is known only by a seed has no name."""

    seed: int
    name: str = ""
    email: str = ""


def seed_in(cell: str) -> int | None:
    """A spreadsheet may have made it 12,345,678 or 12.0. None if it is no seed."""
    digits = re.sub(r"[,. ](?=\d{3})|[,.]00?$", "", cell)
    is_seed = digits.isdecimal() and len(digits) <= 10 and int(digits) < 2**32
    return int(digits) if is_seed else None


def read_class_list(path: str) -> list[Student]:
    """Seeds follow from who the students are, so a list can be sorted or grow and they stay."""
    titles, rows = read_rows(path, role_of)
    if not rows:
        raise InputError(f"The class list {quoted(path)} has no students.")
    if len(rows) > MOST_SEEDS:
        raise InputError(f"The class list has {len(rows):,} rows, and the limit is {MOST_SEEDS:,}.")
    roles = [role_of(title) if title.strip() else "name" for title in titles]
    students: dict[int, Student] = {}
    for row in rows:
        student = _student(person_in(row, roles or ["name"] * len(row)), row)
        if other := students.get(student.seed):
            raise InputError(
                f"The class list gives {quoted(other.name)} and {quoted(student.name)} the same "
                "seed. Tell them apart with a column called email, or give each one in a column "
                "called seed."
            )
        students[student.seed] = student
    return list(students.values())


def _student(person: Person, row: list[str]) -> Student:
    name = person.name or person.email or person.number
    if person.seed:
        seed = seed_in(person.seed)
        if seed is None:
            raise InputError(
                f"The seed {quoted(person.seed)} in the class list is no whole number."
            )
        return Student(seed, name, person.email)
    if not name:
        raise InputError(f"A row of the class list names nobody: {listed(filter(None, row))}.")
    identity = person.email.casefold() or f"{name_key(person.name)} {person.number}"
    drawn = int.from_bytes(hashlib.sha256(identity.encode()).digest()[:8])
    return Student(FIRST_SEED + drawn % (9 * FIRST_SEED), name, person.email)
