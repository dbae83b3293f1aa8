"""A change of one setting in mid-run, and how it is typed."""

from typing import Any, NamedTuple

from ntk_game.settings import as_text
from ntk_game.typed_lists import refuse_dotted_thousands


class Change(NamedTuple):
    """From step ``step`` on, ``name`` has the value ``value``. Typed as ``2000:kappa:0.1``."""

    step: int
    name: str
    value: float

    def __str__(self) -> str:
        return f"{self.step}:{self.name}:{as_text(self.value)}"


def parse_change(value: Any) -> Any:
    """The three parts of a text. Any other value stays as it is."""
    if not isinstance(value, str):
        return value
    if value.count(":") != 2:
        raise ValueError("Write each change as step:setting:value, such as 2000:kappa:0.1")
    parts = value.split(":")
    refuse_dotted_thousands(parts[0])
    return parts
