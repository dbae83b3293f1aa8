"""The rooms that are open on this server."""

import secrets
import threading
import time

from ntk_game.classroom.room import Room
from ntk_game.errors import InputError
from ntk_game.wording import quoted

MOST_ROOMS = 50
KEPT_HOURS = 12
"""After the teacher's last visit."""
CODE_LENGTH = 5
_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
"""They spell no word, and none looks like a digit."""


class Rooms:
    """A browser teaches at most one."""

    def __init__(self) -> None:
        self._rooms: dict[str, Room] = {}
        self._lock = threading.RLock()

    def open(self, teacher: str) -> Room:
        """A new room, or the one that this browser has."""
        with self._lock:
            rooms = self._current()
            if own := next((room for room in rooms.values() if room.teacher == teacher), None):
                return own
            if len(rooms) >= MOST_ROOMS:
                raise InputError(f"This server has {MOST_ROOMS} rooms open, which is its limit.")
            while (code := "".join(secrets.choice(_LETTERS) for _ in range(CODE_LENGTH))) in rooms:
                pass
            rooms[code] = Room(code, teacher)
            return rooms[code]

    def find(self, code: str) -> Room:
        """By its code, in either case."""
        if room := self._current().get("".join(code.split()).upper()):
            return room
        raise InputError(
            f"No room with the code {quoted(code)} is open. Check it with your teacher."
        )

    def of(self, browser: str) -> Room | None:
        """The room that this browser was last in, as its teacher or as a student."""
        visits = {}
        for room in self._current().values():
            if browser == room.teacher:
                visits[room] = room.taught_at
            elif seat := room.seats.get(browser):
                visits[room] = seat.came_at
        return max(visits, key=visits.__getitem__, default=None)

    def is_open(self, room: Room) -> bool:
        """False once it was closed, or has expired."""
        return self._current().get(room.code) is room

    def close(self, room: Room, browser: str) -> None:
        """Only its teacher can."""
        room.desk(browser).reset()
        with self._lock:
            self._rooms = {code: each for code, each in self._rooms.items() if each is not room}

    def _current(self) -> dict[str, Room]:
        oldest = time.time() - KEPT_HOURS * 3600
        with self._lock:
            self._rooms = {c: room for c, room in self._rooms.items() if room.taught_at > oldest}
            return self._rooms


rooms = Rooms()
