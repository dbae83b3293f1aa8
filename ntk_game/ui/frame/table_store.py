"""Each browser's own tables and drawing. They are kept in memory, and outlast its tabs."""

import hashlib
import secrets
import threading
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from weakref import WeakSet

from ntk_game.data.synthetic import Cluster
from ntk_game.data.table import Table
from ntk_game.experiment import Experiment
from ntk_game.runner.apart import close_idle
from ntk_game.runner.cache import cache
from ntk_game.ui.frame.upload import Upload

KEPT_HOURS = 2
"""After a browser's last visit."""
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
        """Of the table, and of the file that it was read from."""
        sent = len(self.upload.content) if self.upload else 0
        return int(self.table.frame.memory_usage().sum()) + sent

    def with_roles(self, roles: dict[str, Any]) -> "OwnData":
        """Another version of the same table."""
        return replace(self, roles=Experiment(**roles).differences())


@dataclass(eq=False)
class TableStore:
    """One browser's. It is in the cache, which lets go of it only after every computed result."""

    browser: str
    drawings: list[tuple[Cluster, ...]] = field(default_factory=list)
    """The drawing after each edit."""
    _versions: dict[str, OwnData] = field(default_factory=dict)
    """By key, the most recently used last."""
    _salt: str = field(default_factory=secrets.token_hex)
    _ever_read: WeakSet[Table] = field(default_factory=WeakSet)

    def find(self, key: str | None) -> OwnData | None:
        """The version that an address names."""
        return self._versions.get(key or "")

    def put(self, own: OwnData) -> str:
        """Gives the key by which an address names it, which tells nothing about it."""
        identity = self._salt, own.source, own.table.fingerprint, sorted(own.roles.items())
        key = hashlib.sha256(repr(identity).encode()).hexdigest()[:10]
        with _lock:
            is_new = key not in self._versions
            self._versions[key] = self._versions.pop(key, own)
            self.claim(own.table)
            if is_new:
                self.count_anew()
        return key

    def claim(self, table: Table) -> None:
        """Have `clear` forget what is computed from a table, even if it is never put here."""
        with _lock:
            self._ever_read.add(table)

    def latest(self) -> dict[str, OwnData]:
        """Each table as it was last used, by key; the most recently used last."""
        with _lock:
            keys = {own.source: key for key, own in self._versions.items()}
            return {key: own for key, own in self._versions.items() if keys[own.source] == key}

    def trim(self) -> list[str]:
        """Let go of the oldest until the store is within its limits. Names the tables that went."""
        with _lock:
            before = self.latest()
            while len(self._versions) > 1 and self._is_full():
                gone = self._versions.pop(next(iter(self._versions)))
                if all(own.table is not gone.table for own in self._versions.values()):
                    cache.forget(gone.table)
                self.count_anew()
            return [own.title for key, own in before.items() if key not in self._versions]

    def clear(self) -> None:
        """Forget the tables and the drawing, and all that was computed from them."""
        with _lock:
            self._versions.clear()
            self.drawings = []
            for table in self._ever_read:
                cache.forget(table)
            close_idle(lambda worker: worker.table in self._ever_read)
            self.count_anew()

    def count_anew(self) -> None:
        """Tell the cache how large it now is."""
        with _lock:
            cache.hold((self.browser, "tables"), self, KEPT_HOURS * 3600)

    def _is_full(self) -> bool:
        sizes = {own.table: own.table_bytes for own in self._versions.values()}
        too_many = len(self._versions) > MOST_VERSIONS or len(self.latest()) > MOST_TABLES
        return too_many or sum(sizes.values()) > BROWSER_BYTES


_lock = threading.RLock()


def tables_of(browser: str) -> TableStore:
    """Asking restarts its clock."""
    with _lock:
        store = cache.get((browser, "tables"))
        if store is None:
            store = TableStore(browser)
            store.count_anew()
    return store
