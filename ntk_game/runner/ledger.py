"""Count the memory that some values keep alive. What several of them share is counted once."""

import sys
from dataclasses import dataclass, is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

OBJECT_BYTES = 300
"""For each object: its header, and its entry here."""
DEVICE_ARRAY_BYTES = 2000
"""What JAX spends on an array besides its numbers."""

_SCALARS = (str, bytes, int, float, np.generic, type(None))


@dataclass(slots=True)
class _Entry:
    value: object
    """Held so that its id stays its own."""
    attributes: int
    own_bytes: int
    parts: list[object]
    holders: int = 1


class Ledger:
    """Values must not refer back to themselves. Only the cache's lock makes this thread-safe."""

    def __init__(self) -> None:
        self.nbytes = 0
        self._entries: dict[int, _Entry] = {}

    def add(self, value: object) -> None:
        """Count a value. Only what is new in it is looked at, so a growing run stays cheap."""
        known = self._entries.get(id(value))
        # A frozen object can still grow, when a cached property is first read.
        attributes = len(getattr(value, "__dict__", ()))
        if known and known.attributes == attributes:
            known.holders += 1
            return

        own_bytes, parts = _contents(value)
        entry = _Entry(value, attributes, OBJECT_BYTES + own_bytes, parts)
        self._entries[id(value)] = entry
        self.nbytes += entry.own_bytes
        for part in parts:
            self.add(part)
        if known:
            entry.holders += known.holders
            self._release(known)

    def remove(self, value: object) -> None:
        """Undo one `add`."""
        entry = self._entries[id(value)]
        entry.holders -= 1
        if not entry.holders:
            del self._entries[id(value)]
            self._release(entry)

    def _release(self, entry: _Entry) -> None:
        self.nbytes -= entry.own_bytes
        for part in entry.parts:
            self.remove(part)


def _contents(value: Any) -> tuple[int, list[object]]:
    """The bytes that are a value's own, and the parts that it may share with others."""
    match value:
        case np.ndarray(base=np.ndarray() as base):
            return 0, [base]
        case pd.DataFrame():
            return 0, [value.index, *(column.array for _, column in value.items())]
        case pd.Series():
            return 0, [value.index, value.array]
        case pd.arrays.NumpyExtensionArray():
            return 0, [np.asarray(value)]
        case object(nbytes=int(size)):
            return size + (0 if isinstance(value, np.ndarray) else DEVICE_ARRAY_BYTES), []
        case dict():
            items = [*value, *value.values()]
        case list() | tuple() | set() | frozenset():
            items = list(value)
        case _ if is_dataclass(value) or isinstance(value, BaseModel):
            items = list(vars(value).values())
        case _:
            items = []
    scalars = [item for item in items if isinstance(item, _SCALARS)]
    parts = [item for item in items if not isinstance(item, _SCALARS)]
    return sys.getsizeof(value) + sum(map(sys.getsizeof, scalars)), parts
