"""Each browser's own tables and drawing. They are kept in memory, and outlast its tabs."""

import hashlib
import secrets
import threading
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cachetools import TTLCache

from ntk_game.data.synthetic import Cluster
from ntk_game.data.table import Table
from ntk_game.experiment import Experiment
from ntk_game.ui.frame.upload import Upload

KEPT_HOURS = 2
"""After a browser's last visit."""
ALL_BYTES = 3_000_000_000
BROWSER_BYTES = 1_000_000_000
MOST_TABLES = 6
MOST_VERSIONS = 300
"""Each choice of roles is a version, which Back may return to."""
DRAWING = "drawing"


@dataclass(frozen=True, eq=False)
class OwnData:
    """A table together with what its columns mean."""

    table: Table
    title: str
    roles: dict[str, Any] = field(default_factory=dict)
    """The table settings that differ from their defaults."""
    upload: Upload | None = None
    source: str = field(default_factory=secrets.token_hex)
    """The same for every version of one upload, saved run or drawing."""

    @cached_property
    def table_bytes(self) -> int:
        sent = len(self.upload.content) if self.upload else 0
        return int(self.table.frame.memory_usage().sum()) + sent

    def with_roles(self, roles: dict[str, Any]) -> "OwnData":
        return replace(self, roles=Experiment(**roles).differences())


@dataclass
class TableStore:
    drawings: list[tuple[Cluster, ...]] = field(default_factory=list)
    """The drawing after each edit."""
    _versions: dict[str, OwnData] = field(default_factory=dict)
    """By key, the most recently used last."""
    _salt: str = field(default_factory=secrets.token_hex)

    def find(self, key: str | None) -> OwnData | None:
        return self._versions.get(key or "")

    def put(self, own: OwnData) -> str:
        """Gives the key by which an address names it, which tells nothing about it."""
        identity = self._salt, own.source, own.table.fingerprint, sorted(own.roles.items())
        key = hashlib.sha256(repr(identity).encode()).hexdigest()[:10]
        with _lock:
            self._versions[key] = self._versions.pop(key, own)
        return key

    def latest(self) -> dict[str, OwnData]:
        """Each table as it was last used, by key; the most recently used last."""
        with _lock:
            keys = {own.source: key for key, own in self._versions.items()}
            return {key: own for key, own in self._versions.items() if keys[own.source] == key}

    def trim(self) -> list[str]:
        """Let go of the oldest until the shelf is within its limits. Names the tables that went."""
        with _lock:
            before = self.latest()
            while len(self._versions) > 1 and self._is_full():
                del self._versions[next(iter(self._versions))]
            return [own.title for key, own in before.items() if key not in self._versions]

    def clear(self) -> None:
        with _lock:
            self._versions.clear()
            self.drawings = []

    @property
    def nbytes(self) -> int:
        with _lock:
            return sum({own.table: own.table_bytes for own in self._versions.values()}.values())

    def _is_full(self) -> bool:
        too_many = len(self._versions) > MOST_VERSIONS or len(self.latest()) > MOST_TABLES
        return too_many or self.nbytes > BROWSER_BYTES


_lock = threading.RLock()
_shelves: TTLCache[str, TableStore] = TTLCache(
    ALL_BYTES, KEPT_HOURS * 3600, getsizeof=lambda tables: min(tables.nbytes + 10_000, ALL_BYTES)
)


def tables_of(browser: str) -> TableStore:
    with _lock:
        tables = _shelves.get(browser) or TableStore()
        _shelves[browser] = tables  # restarts its clock, and counts its size anew
    return tables


def forget_expired() -> None:
    with _lock:
        _shelves.expire()
