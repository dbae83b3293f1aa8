"""Read a TOML file into a class, with one plain message for whatever is wrong with it."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ntk_game.errors import InputError

Value = bool | int | float | str
"""A setting's value, as a file may give it."""


class Part(BaseModel):
    """A file, or one table in it."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, defer_build=True
    )


P = TypeVar("P", bound=Part)

_REASONS = {"missing": "This is missing", "extra_forbidden": "The format has no such key"}


def read_toml(kind: type[P], path: Path) -> P:
    """The file as an instance of ``kind``."""
    try:
        return kind.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the better clue.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        place = " ".join(str(key + 1) if isinstance(key, int) else key for key in fault["loc"])
        reason = _REASONS.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        problem = f"{place}: {reason}" if place else reason
    except tomllib.TOMLDecodeError as error:
        problem = f"This is not valid TOML. {error}"
    except UnicodeDecodeError:
        problem = "Save it as UTF-8 text"
    except OSError as error:
        problem = error.strerror or "It cannot be read"
    raise InputError(f"{path.name} has a fault. {problem.rstrip('.')}.")
