"""Users' names and values inside our sentences."""

from collections.abc import Iterable

LONGEST = 60


def quoted(value: object) -> str:
    text = " ".join(str(value).split())
    return f"“{text[:LONGEST]}…”" if len(text) > LONGEST else f"“{text}”"


def listed(values: Iterable[object], most: int = 8) -> str:
    items = list(values)
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quoted, items[:most])) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
