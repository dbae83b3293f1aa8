"""Users' names and values inside our sentences."""

import re
from collections.abc import Iterable
from typing import Any

LONGEST = 60
_MARKUP = re.compile(r"([!-/:-@\[-`{-~])")


def quoted(value: object) -> str:
    """A name or a cell from a table: on one line, cut short, in quotation marks."""
    text = " ".join(str(value).split())
    return f"“{text[:LONGEST]}…”" if len(text) > LONGEST else f"“{text}”"


def listed(values: Iterable[object], most: int = 8) -> str:
    """The first few, each `quoted`, and how many more there are."""
    items = list(values)
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quoted, items[:most])) + rest


def counted(count: int, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def in_rows(positions: Any, most: int = 4) -> str:
    """“in rows 3, 7 and 12 more”, for positions counted from 0 under the header."""
    shown = ", ".join(str(position + 1) for position in positions[:most])
    rest = f" and {len(positions) - most:,} more" if len(positions) > most else ""
    return f"in {'row' if len(positions) == 1 else 'rows'} {shown}{rest}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves "KL" and "F1" alone."""
    return text[:1].upper() + text[1:]


def typed(value: object) -> str:
    """What someone typed, cut short and in quotes, for a message that refuses it."""
    return repr(str(value)[:LONGEST])


def not_markdown(text: object) -> str:
    """With every mark escaped, so that Markdown shows it as it is."""
    return _MARKUP.sub(r"\\\1", str(text))
