"""A raw table with what is known about it."""

import hashlib
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar
from weakref import WeakSet

import pandas as pd
from cachetools import TTLCache

from ntk_game.data.read.contents import AUTOMATIC, Reading
from ntk_game.data.read.layout import Layout
from ntk_game.data.read.notation import Notation

if TYPE_CHECKING:
    from ntk_game.data.dataset import Saved

T = TypeVar("T")

MEMO_BYTES = 300_000_000
UNUSED_SECONDS = 30 * 60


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


class Memo:
    """Immutable results, kept until they outgrow a budget or lie unused. Safe across threads."""

    _lock = threading.RLock()
    _all: ClassVar[WeakSet["Memo"]] = WeakSet()

    def __init__(self) -> None:
        self._results: TTLCache[Hashable, tuple[Any, int]] = TTLCache(
            MEMO_BYTES, UNUSED_SECONDS, getsizeof=lambda entry: entry[1]
        )
        with self._lock:
            self._all.add(self)

    @classmethod
    def forget_unused(cls) -> None:
        """Free what has expired in every memo now, rather than at its next use."""
        with cls._lock:
            for memo in cls._all:
                memo._results.expire()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if entry := self._results.get(key):
                self._results[key] = entry  # restarts its clock
        return entry[0] if entry else None

    def put(self, key: Hashable, result: Any, size: int) -> None:
        # A large table's data set and its run must not push each other out.
        with self._lock:
            self._results[key] = (result, min(size, MEMO_BYTES // 4))

    def fetch(self, key: Hashable, compute: Callable[[], T], size: Callable[[T], int]) -> T:
        result = self.get(key)
        if result is None:
            result = compute()
            self.put(key, result, size(result))
        return result


@dataclass(frozen=True, eq=False)
class Table:
    """Rows as they were read.

    Whatever is computed from a table is cached in its ``memo``. So visitors share work on a
    built-in table, while work on an upload is private and is freed with it.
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
    memo: Memo = field(default_factory=Memo, repr=False)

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
