"""What every kind of file is asked for, and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import pandas as pd

from ntk_game.data.read.cells import Mark
from ntk_game.data.read.layout import Header, Layout
from ntk_game.errors import InputError
from ntk_game.experiment import FILE_SETTINGS, Experiment
from ntk_game.settings import as_text
from ntk_game.wording import typed


class Reading(NamedTuple):
    """The user's word on how to read a file. The first four are `Experiment` settings."""

    sheet: str | None = None
    header: str = "auto"
    encoding: str | None = None
    decimal: str | None = None
    hundredths: bool = True
    """Whether 12% is 0.12. Exports of format version 1 were computed with it as 12."""

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        """As an experiment's settings have it."""
        return cls(*(getattr(experiment, name) for name in FILE_SETTINGS))

    @property
    def settings(self) -> dict[str, Any]:
        """The way back to an experiment's settings."""
        return {name: getattr(self, name) for name in FILE_SETTINGS}

    def refuse(self, names: Sequence[str], source: str) -> None:
        """Raise if one of these settings is given, because it can do nothing for ``source``."""
        for name in names:
            value = getattr(self, name)
            if value != self._field_defaults[name]:
                raise InputError(
                    f"{name} cannot be {typed(as_text(value))}: it does not apply to {source}. "
                    "Leave it out."
                )


AUTOMATIC = Reading()


class Search(NamedTuple):
    """How to find the table in a file. For new rows, the training table says what to look for."""

    reading: Reading
    find_header: Callable[[Sequence[Sequence[str]]], Header]
    names: Sequence[str] = ()
    """Columns that are known to be there."""
    like: Layout = Layout()
    may_be_spaced: bool = True
    """Whether spaces may be what sets the cells apart."""


@dataclass(frozen=True, eq=False)
class Contents:
    """The rows under a file's header, with nothing yet made of their cells."""

    rows: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    layout: Layout = field(default_factory=Layout)
    usual_mark: Mark = "."
    is_typed: bool = False
    """Whether the format names its columns itself, so that every row is data."""
    categorical: tuple[str, ...] = ()
    """The columns that the file declares to hold categories."""
