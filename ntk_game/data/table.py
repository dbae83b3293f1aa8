"""A raw table with what is known about it."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from ntk_game.data.read.contents import AUTOMATIC, Reading
from ntk_game.data.read.layout import Layout
from ntk_game.data.read.notation import Notation

if TYPE_CHECKING:
    from ntk_game.data.dataset import Saved


@dataclass(frozen=True)
class Story:
    """How a table is introduced on screen."""

    title: str
    text: str = ""
    positive: str = "Positive"
    negative: str = "Negative"
    notes: Sequence[str] = field(default=(), compare=False)
    """What was skipped, changed or assumed while reading it."""


@dataclass(frozen=True)
class Origin:
    """How a table was read, and what was found out about its columns on the way."""

    reading: Reading = AUTOMATIC
    layout: Layout = field(default_factory=Layout)
    notations: dict[str, Notation] = field(default_factory=dict)
    """Of each column that is mostly numbers."""
    notes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Column → what was changed or assumed in it. These quote its cells."""
    categorical: tuple[str, ...] = ()
    """The columns that the file declares to hold categories."""


@dataclass(frozen=True, eq=False)
class Table:
    """Rows as they were read.

    What is computed from a table is cached under the table itself, not under its contents. So
    visitors share work on a built-in table, while work on an upload stays private.
    """

    frame: pd.DataFrame
    story: Story
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Values for the table settings that the experiment leaves unset."""
    origin: Origin = field(default_factory=Origin)
    test_only: int = 0
    """So many rows at the end are never trained on."""
    saved: "Saved | None" = None
    """Set if the table came out of a saved run."""

    def notes(self, columns: Iterable[str]) -> list[str]:
        """What was skipped, changed or assumed in reading the table and these columns."""
        own = (note for name in columns for note in self.origin.notes.get(name, ()))
        return [*self.story.notes, *own]

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal contents. A saved run's table keeps that of the whole table."""
        if self.saved:
            return self.saved.fingerprint
        digest = hashlib.sha256("\0".join(map(str, self.frame.columns)).encode())
        digest.update(pd.util.hash_pandas_object(self.frame, index=False).to_numpy().tobytes())
        return digest.hexdigest()[:16]
