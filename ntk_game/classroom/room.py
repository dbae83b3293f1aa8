"""One room, and what its teacher and its students may each do in it."""

import threading
import time
import unicodedata
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from ntk_game.classroom.board import Board, Standing, board_rows
from ntk_game.classroom.poll import Poll
from ntk_game.classroom.shared_chart import Dot, SharedChart
from ntk_game.errors import InputError
from ntk_game.progress import Progress
from ntk_game.runner.runner import Runner

MOST_STUDENTS = 300
MOST_ACTIVITIES = 100
LONGEST_NICKNAME = 20

Activity = Poll | Board | SharedChart
A = TypeVar("A", Poll, Board, SharedChart)


@dataclass(eq=False)
class Room:
    """It is read freely, and changed only through a `Desk` or a `Seat`."""

    code: str
    teacher: str = field(repr=False)
    """The name of their browser."""
    activities: list[Activity] = field(default_factory=list)
    open: Activity | None = None
    seats: dict[str, "Seat"] = field(default_factory=dict, repr=False)
    """By browser."""
    taught_at: float = field(default_factory=time.time)
    lock: threading.RLock = field(default_factory=threading.RLock)

    def desk(self, browser: str) -> "Desk":
        """Refuses any browser but the teacher's."""
        if browser != self.teacher:
            raise InputError("Only the browser that opened this room can steer it.")
        self.taught_at = time.time()
        return Desk(self)

    def join(self, browser: str) -> "Seat":
        """A browser that comes back gets the seat that it had."""
        with self.lock:
            if browser not in self.seats:
                if len(self.seats) >= MOST_STUDENTS:
                    raise InputError(f"This room is full: it takes {MOST_STUDENTS} students.")
                self.seats[browser] = Seat(self, len(self.seats) + 1)
            seat = self.seats[browser]
            seat.came_at = time.time()
            return seat

    def standings(self, board: Board) -> list[Standing]:
        """Under the names that the seats have now."""
        with self.lock:
            return board.standings({seat.number: seat.name for seat in self.seats.values()})

    def latest_poll(self, lesson_name: str) -> Poll | None:
        """The last round on this lesson."""
        polls = [each for each in self.activities if isinstance(each, Poll)]
        return next((poll for poll in reversed(polls) if poll.name == lesson_name), None)


@dataclass(eq=False)
class Seat:
    """What one student's browser may do."""

    room: Room = field(repr=False)
    number: int
    nickname: str = ""
    may_choose_nickname: bool = True
    came_at: float = 0

    @property
    def name(self) -> str:
        """On the board."""
        return self.nickname or f"Player {self.number}"

    def vote(self, poll: Poll, choice: int) -> None:
        """On the question that the student saw, if that is still open."""
        with self.room.lock:
            self._still_open(poll).vote(self.number, choice)

    def enter(self, board: Board, runner: Runner, nickname: str = "") -> None:
        """Put the runner's settings on the board."""
        entry = self._still_open(board).judge(runner)
        with self.room.lock:
            self._still_open(board)
            if self.may_choose_nickname:
                self.nickname = self._allowed(nickname)
            board.keep(self.number, entry)

    def contribute(self, chart: SharedChart, width: int, seed: int, progress: Progress) -> None:
        """Train one network for the shared chart."""
        dot = Dot.measure(width, seed, progress)
        with self.room.lock:
            self._still_open(chart).keep(self.number, dot)

    def _still_open(self, activity: A) -> A:
        if activity is not self.room.open:
            raise InputError("The room has moved on, so this was not counted.")
        return activity

    def _allowed(self, typed: str) -> str:
        words = unicodedata.normalize("NFC", typed).split()
        nickname = "".join(filter(str.isprintable, " ".join(words))).strip()
        if len(nickname) > LONGEST_NICKNAME:
            raise InputError(f"A nickname has at most {LONGEST_NICKNAME} characters.")
        others = (seat for seat in self.room.seats.values() if seat is not self)
        if any(seat.name.casefold() == nickname.casefold() for seat in others):
            raise InputError("Someone in the room has this nickname. Choose another.")
        return nickname


@dataclass(frozen=True)
class Desk:
    """What the teacher's browser may do."""

    room: Room

    def show(self, activity: Activity) -> None:
        """If the room has answers on the same subject, it goes back to those."""
        room = self.room
        with room.lock:
            answered = [each for each in room.activities if each.size]
            same = [each for each in answered if each.subject == activity.subject]
            self._open(same[-1] if same else activity)

    def reveal(self, poll: Poll) -> None:
        """This ends the voting."""
        with self.room.lock:
            poll.is_revealed = True

    def ask_again(self, poll: Poll) -> None:
        """Start another round. The earlier one stays in the `table`."""
        with self.room.lock:
            self._open(Poll(poll.name, poll.lesson, poll.round + bool(poll.size)))

    def remove_nickname(self, number: int) -> None:
        """The seat keeps its entries, under its number from now on."""
        with self.room.lock:
            for seat in self.room.seats.values():
                if seat.number == number:
                    seat.nickname = ""
                    seat.may_choose_nickname = False

    def reset(self) -> None:
        """Forget every answer and nickname. The students stay."""
        room = self.room
        with room.lock:
            room.activities = []
            room.open = None
            for seat in room.seats.values():
                seat.nickname = ""
                seat.may_choose_nickname = True

    def table(self) -> pd.DataFrame:
        """All that the room has answered. Votes are only counted."""
        rows: list[dict[str, Any]] = []
        for activity in self.room.activities:
            if isinstance(activity, Board):
                rows += board_rows(activity, self.room.standings(activity))
            elif activity.size:
                rows += activity.rows()
        return pd.DataFrame(rows or {"activity": []}, dtype=object)

    def _open(self, activity: Activity) -> None:
        room = self.room
        kept = [each for each in room.activities if each.size]
        if activity not in kept:
            if len(kept) >= MOST_ACTIVITIES:
                raise InputError(
                    f"A room holds {MOST_ACTIVITIES} questions. Download its CSV, and reset it."
                )
            kept.append(activity)
        room.activities = kept
        room.open = activity
