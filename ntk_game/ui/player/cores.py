"""Viewers take turns on the cores. Sixty threads at once would only hand the GIL around."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

CORES = 2
QUEUE_SECONDS = 2.5
"""A little less than a browser waits before it asks again."""


class Cores:
    """Whoever was served longest ago goes first."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: dict[threading.Event, float] = {}
        self._lock = threading.Lock()

    @property
    def is_crowded(self) -> bool:
        """Whether anyone is waiting."""
        return bool(self._waiting)

    @contextmanager
    def turn(self, last_served: float, seconds: float = QUEUE_SECONDS) -> Iterator[bool]:
        """Say whether a core came free in time."""
        called = threading.Event()
        with self._lock:
            self._waiting[called] = last_served
            self._call_next()
        called.wait(seconds)
        with self._lock:
            self._waiting.pop(called, None)
        try:
            yield called.is_set()
        finally:
            if called.is_set():
                with self._lock:
                    self._free += 1
                    self._call_next()

    def _call_next(self) -> None:
        if self._free and self._waiting:
            first = min(self._waiting, key=self._waiting.__getitem__)
            del self._waiting[first]
            self._free -= 1
            first.set()


cores = Cores(CORES)
