"""A vote on a lesson's prediction."""

from dataclasses import dataclass, field
from typing import Any

from ntk_game.errors import InputError
from ntk_game.lessons.lesson import Lesson


@dataclass(eq=False)
class Poll:
    """Only counts ever leave it, and a seat's own vote."""

    name: str
    lesson: Lesson
    round: int = 1
    """A question may be asked again, after the class has discussed it."""
    is_revealed: bool = False
    _votes: dict[int, int] = field(default_factory=dict)

    @property
    def subject(self) -> tuple[str, Lesson]:
        """A lesson that was edited is another subject."""
        return self.name, self.lesson

    @property
    def size(self) -> int:
        """How many have answered."""
        return len(self._votes)

    def vote(self, seat: int, choice: int) -> None:
        """Choices count from 1. A later vote replaces the seat's earlier one."""
        if self.is_revealed:
            raise InputError("The votes have been revealed, so this one was not counted.")
        if not 1 <= choice <= len(self.lesson.prediction.choices):
            raise InputError(f"This question has no choice {choice}.")
        self._votes[seat] = choice

    def vote_of(self, seat: int) -> int | None:
        """None until the seat has answered."""
        return self._votes.get(seat)

    def counts(self) -> list[int]:
        """For each choice, in order."""
        votes = list(self._votes.values())
        return [votes.count(number) for number, _ in enumerate(self.lesson.prediction.choices, 1)]

    def rows(self) -> list[dict[str, Any]]:
        """One for each choice."""
        asked = {"activity": "prediction", "subject": self.lesson.title, "round": self.round}
        pairs = zip(self.lesson.prediction.choices, self.counts(), strict=True)
        return [asked | {"choice": choice, "votes": count} for choice, count in pairs]
