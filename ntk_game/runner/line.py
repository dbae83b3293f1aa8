"""The line for the worker processes: first come, first served, and one place for each visitor."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ntk_game.progress import Progress
from ntk_game.wording import counted

LOOK_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class _Ticket:
    asker: str


class Line:
    """Lets so many requests work at once."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self._tickets: list[_Ticket] = []
        self._admitted: set[_Ticket] = set()
        self._changed = threading.Condition()

    def has_others_than(self, asker: str) -> bool:
        """Whether anyone else is waiting or at work."""
        with self._changed:
            return any(ticket.asker != asker for ticket in self._tickets)

    @contextmanager
    def turn(self, asker: str, progress: Progress) -> Iterator[None]:
        """Wait, and tell ``progress`` why. If that raises, the place is given up."""
        ticket = _Ticket(asker)
        with self._changed:
            self._tickets.append(ticket)
        try:
            while reason := self._why_wait(ticket):
                progress(0, reason)
                with self._changed:
                    self._changed.wait(LOOK_SECONDS)
            yield
        finally:
            with self._changed:
                self._tickets.remove(ticket)
                self._admitted.discard(ticket)
                self._changed.notify_all()

    def _why_wait(self, ticket: _Ticket) -> str:
        """Empty once it is admitted."""
        with self._changed:
            earlier = self._tickets[: self._tickets.index(ticket)]
            if any(other.asker == ticket.asker for other in earlier):
                return "Waiting for the work that you started in another tab"
            ahead = len({other.asker for other in (*earlier, *self._admitted)})
            if ahead >= self.lanes:
                return f"Waiting for your turn, behind {counted(ahead, 'other visitor')}"
            self._admitted.add(ticket)
            return ""
