"""Lists and whole numbers as people type them in a link, a flag or a box."""

import csv
import io
import re
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
)

T = TypeVar("T")


def split_commas(value: Any) -> Any:
    """The items of a text such as ``a,"b,c"``. Any other value stays as it is."""
    if isinstance(value, str):
        if len(value) > csv.field_size_limit():
            raise ValueError("It is too long")
        return [item.strip() for row in csv.reader(io.StringIO(value)) for item in row]
    return value


CommaList = Annotated[tuple[T, ...], BeforeValidator(split_commas)]
"""A tuple that may be typed as ``a,b,c``. An item with a comma in it goes in double quotes."""

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")

_DOTTED_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}\.000(?!\d)")


def _split_numbers(value: Any) -> Any:
    """In ``256, 1,024`` the comma without a space marks thousands, as on our own axes."""
    if not isinstance(value, str):
        return value
    value = value.strip(", ")
    items = split_commas(value)
    spaced = re.split(r"\s*,\s+", value)
    tight = [piece for piece in spaced if "," in piece]
    # No list has an 024, unless all its numbers are padded alike.
    padded = [bool(re.fullmatch(r"0\d\d", item)) for item in items]
    has_padding = any(padded) and not padded[0]
    if not tight or (len(spaced) == 1 and not has_padding):
        return items
    joined = [piece.replace(",", "") for piece in spaced]
    if len(spaced) == 1:
        is_clear = len(items) == 2
    else:
        is_clear = has_padding or (_ascends(joined) and not _ascends(items))
    if is_clear and all(map(_THOUSANDS.fullmatch, tight)):
        return joined
    raise ValueError(
        "Its commas could part numbers, or mark thousands or decimals. Write it as 0.5,256,1024"
    )


def _ascends(items: list[str]) -> bool:
    try:
        numbers = [float(item) for item in items]
    except ValueError:
        raise ValueError("It should be numbers with commas between them") from None
    return numbers == sorted(numbers)


NumberList = Annotated[tuple[T, ...], BeforeValidator(_split_numbers)]
"""Numbers that may be typed as ``256,1024`` or as ``256, 1,024``."""


def refuse_dotted_thousands(text: Any) -> None:
    """For whole numbers, where 10.000 would quietly be read as ten."""
    if isinstance(text, str) and _DOTTED_THOUSANDS.search(text):
        raise ValueError("Write whole numbers without a point, such as 10000")


def _sorted_once_each(values: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(sorted(set(values)))


RisingList = Annotated[NumberList[T], AfterValidator(_sorted_once_each)]
"""A `NumberList` that is put in rising order, without repeats."""


MOST_SEEDS = 1000
_RANGE = re.compile(r"(\d{1,10})\s*[-–]\s*(\d{1,10})")


def _spell_out(found: re.Match[str]) -> str:
    first, last = map(int, found.groups())
    if not 0 <= last - first < MOST_SEEDS:
        raise ValueError(f"A range must rise, as 1-60 does, and hold at most {MOST_SEEDS:,} seeds")
    return ",".join(map(str, range(first, last + 1)))


def _split_seeds(value: Any) -> Any:
    return _split_numbers(_RANGE.sub(_spell_out, value)) if isinstance(value, str) else value


SeedList = Annotated[
    tuple[Annotated[int, Field(ge=0, le=2**32 - 1)], ...],
    Field(max_length=MOST_SEEDS),
    BeforeValidator(_split_seeds),
    AfterValidator(lambda seeds: tuple(dict.fromkeys(seeds))),
]
"""Seeds that may be typed as ``1-60,75``. Each is kept once."""
