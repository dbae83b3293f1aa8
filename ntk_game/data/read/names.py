"""The names of columns: made clean and distinct, and found again however they are spelled."""

import re
from collections.abc import Container, Iterable

from ntk_game.data.read import cells


def clean_names(names: Iterable[object]) -> list[str]:
    """Empty where there is none. ``Unnamed: 0`` is how pandas writes that."""
    joined = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]
    written = ["" if re.fullmatch(r"Unnamed: \d+", name) else name for name in joined]
    # Cleaning takes a name such as "null" for a gap, so that one stays as it is.
    cleaned = cells.words(written).to_pylist()
    return [clean or name.strip() for name, clean in zip(written, cleaned, strict=True)]


def titles(names: Iterable[object]) -> list[str]:
    """What each column is called: its clean name, made distinct, or ``Column 3`` if it has none."""
    taken: dict[str, None] = {}
    for place, name in enumerate(clean_names(names), 1):
        taken[unused(name or f"Column {place}", taken)] = None
    return list(taken)


def numbered_names(width: int) -> list[str]:
    """For a file without a header."""
    return [f"column {place}" for place in range(1, width + 1)]


def unused(name: str, taken: Container[str]) -> str:
    """The name, or else the first of "name (2)", "name (3)", … that is not taken."""
    title = name
    copy = 1
    while title in taken:
        copy += 1
        title = f"{name} ({copy})"
    return title


def name_keys(names: Iterable[object]) -> list[str]:
    """Equal for names that differ only in case or spacing."""
    return [re.sub("[ _-]", "", name).casefold() for name in clean_names(names)]


def column_position(name: str, names: Iterable[object]) -> int:
    """The column of that name, else the one that differs only in case or spacing, else −1."""
    names = list(names)
    if name in names:
        return names.index(name)
    wanted, *keys = name_keys([name, *names])
    return keys.index(wanted) if wanted in keys else -1
