"""The process's one cache: of data sets, runs, sweep cells, reports and visitors' tables.

It imports nothing else of the product's work, so that every layer can use it.
"""

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from ntk_game.errors import InputError
from ntk_game.runner.ledger import Ledger
from ntk_game.wording import typed

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)

Key = tuple[Hashable, ...]
"""Starts with what the entry belongs to: a table, for all that is computed from one."""

LIMIT_VARIABLE = "NTK_GAME_CACHE_MB"
USUAL_MEGABYTES = 1000
UNUSED_SECONDS = 30 * 60
WAIT_SECONDS = 0.1


@dataclass(slots=True)
class _Entry:
    content: tuple[Key, Any]
    seconds: float
    last_used: float


class Cache:
    """Keeps values within ``limit`` bytes, counting all that each keeps alive.

    Results go first, the least recently used first. What cannot be computed again goes only when
    that alone passes the limit. It is safe across threads.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._lock = threading.RLock()
        self._ledger = Ledger()
        self._results: OrderedDict[Key, _Entry] = OrderedDict()
        self._originals: OrderedDict[Key, _Entry] = OrderedDict()
        self._in_use: WeakValueDictionary[Key, Any] = WeakValueDictionary()
        self._turns: WeakValueDictionary[Key, Any] = WeakValueDictionary()
        self._notes: WeakKeyDictionary[Any, dict[Hashable, Any]] = WeakKeyDictionary()

    @property
    def nbytes(self) -> int:
        """All that the cache keeps alive."""
        return self._ledger.nbytes

    def get(self, key: Key) -> Any:
        """The value, or None. One that found no room is still known while anyone is using it."""
        with self._lock:
            for entries in (self._results, self._originals):
                if entry := entries.get(key):
                    entries.move_to_end(key)
                    entry.last_used = time.monotonic()
                    return entry.content[1]
            return self._in_use.get(key)

    def put(self, key: Key, value: Any) -> None:
        """Keep an immutable result, until it lies unused or room is needed."""
        with self._lock:
            before = self.nbytes
            self._store(self._results, key, value, UNUSED_SECONDS)
            with suppress(TypeError):  # tuples, texts and the like cannot be held weakly
                self._in_use[key] = value
            if self.nbytes - before > self.limit:
                self._drop(self._results, key)  # rather than everything else, and then it too
            self._make_room()

    def hold(self, key: Key, value: Any, seconds: float) -> None:
        """Keep what cannot be computed again. Call this anew whenever the value has changed."""
        with self._lock:
            if key in self._originals:
                self._drop(self._originals, key)
            self._store(self._originals, key, value, seconds)
            self._make_room()

    def fetch(
        self, key: Key, compute: Callable[[], T], waiting: Callable[[], None] = lambda: None
    ) -> T:
        """The result, which is never None. Threads that ask at once share one computation.

        The others call ``waiting`` meanwhile. If the computation raises, the next takes over.
        """
        return self._once(key, partial(self.get, key), compute, partial(self.put, key), waiting)

    def notes(self, owners: Iterable[H], key: Hashable, compute: Callable[[H], T]) -> list[T]:
        """Like `fetch`, for a few numbers about each owner that are kept as long as it exists."""
        found = []
        for owner in owners:
            own = self.notes_on(owner)
            value = own.get(key)
            if value is None:
                keep = partial(own.__setitem__, key)
                value = self._once(
                    (owner, key), partial(own.get, key), partial(compute, owner), keep
                )
            found.append(value)
        return found

    def notes_on(self, owner: Hashable) -> dict[Hashable, Any]:
        """All that `notes` has for one owner."""
        return self._notes.get(owner) or self._notes.setdefault(owner, {})

    @contextmanager
    def turn(self, key: Key) -> Iterator[bool]:
        """Wait a moment to be the only thread at work on ``key``, and say whether that happened."""
        with self._lock:
            lock = self._turns.setdefault(key, threading.RLock())
        is_ours = lock.acquire(timeout=WAIT_SECONDS)
        try:
            yield is_ours
        finally:
            if is_ours:
                lock.release()

    def forget(self, owner: Hashable) -> None:
        """Drop every entry whose key starts with ``owner``."""
        with self._lock:
            for entries in (self._results, self._originals):
                for key in [key for key in entries if key[0] == owner]:
                    self._drop(entries, key)

    def expire(self) -> None:
        """Drop what has lain unused for too long."""
        with self._lock:
            for entries in (self._results, self._originals):
                while entries:
                    key, oldest = next(iter(entries.items()))
                    if time.monotonic() < oldest.last_used + oldest.seconds:
                        break
                    self._drop(entries, key)

    def _once(
        self,
        key: Key,
        find: Callable[[], T | None],
        compute: Callable[[], T],
        keep: Callable[[T], None],
        waiting: Callable[[], None] = lambda: None,
    ) -> T:
        while (result := find()) is None:
            with self.turn(key) as is_ours:
                if is_ours and find() is None:
                    result = compute()
                    keep(result)
                    return result
            waiting()
        return result

    def _store(
        self, entries: OrderedDict[Key, _Entry], key: Key, value: Any, seconds: float
    ) -> None:
        entry = _Entry((key, value), seconds, time.monotonic())
        self._ledger.add(entry.content)
        if key in entries:
            self._drop(entries, key)
        entries[key] = entry

    def _drop(self, entries: OrderedDict[Key, _Entry], key: Key) -> None:
        self._ledger.remove(entries.pop(key).content)

    def _make_room(self) -> None:
        self.expire()
        for entries in (self._results, self._originals):
            while entries and self.nbytes > self.limit:
                self._drop(entries, next(iter(entries)))


def chosen_limit(usual_megabytes: int) -> int:
    """In bytes: what the environment asks for, if that is a whole number of megabytes."""
    text = os.environ.get(LIMIT_VARIABLE, str(usual_megabytes))
    if not text.strip().isdecimal():
        raise InputError(f"{LIMIT_VARIABLE} cannot be {typed(text)}. Give a number, such as 500.")
    return int(text) * 1_000_000


cache = Cache(chosen_limit(USUAL_MEGABYTES))
