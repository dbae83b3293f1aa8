"""Viewers take turns on the cores. Sixty threads at once would only hand the GIL around."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

CORES = 2
QUEUE_SECONDS = 2.5
"""A little less than a browser waits before it asks again."""


@dataclass(eq=False)
class _Viewer:
    last_served: float
    has_moved_on: Callable[[], bool]
    has_core: bool = False
    called: threading.Event = field(default_factory=threading.Event)


class Cores:
    """Whoever was served longest ago goes first."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: set[_Viewer] = set()
        self._lock = threading.Lock()

    @property
    def is_crowded(self) -> bool:
        """Whether anyone is waiting."""
        return bool(self._waiting)

    @contextmanager
    def turn(
        self, last_served: float, has_moved_on: Callable[[], bool], seconds: float = QUEUE_SECONDS
    ) -> Iterator[bool]:
        """Say whether a core came free in time, and while the viewer still wanted it."""
        viewer = _Viewer(last_served, has_moved_on)
        with self._lock:
            self._waiting.add(viewer)
            self._call_next()
        viewer.called.wait(seconds)
        with self._lock:
            self._waiting.discard(viewer)
        try:
            yield viewer.has_core
        finally:
            if viewer.has_core:
                with self._lock:
                    self._free += 1
                    self._call_next()

    def _call_next(self) -> None:
        if len(self._waiting) > self._free:
            for gone in [viewer for viewer in self._waiting if viewer.has_moved_on()]:
                self._call(gone)
        if self._free and self._waiting:
            first = min(self._waiting, key=lambda viewer: viewer.last_served)
            self._free -= 1
            first.has_core = True
            self._call(first)

    def _call(self, viewer: _Viewer) -> None:
        self._waiting.remove(viewer)
        viewer.called.set()


cores = Cores(CORES)
