"""How far a student has come in a lesson, and what they are told there."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ntk_game.lessons.lesson import Lesson
from ntk_game.lessons.seeded_lesson import Conclusion, SeededLesson
from ntk_game.settings import as_text

AT_THE_START: dict[str, Any] = {"guess": None, "value": None, "explained": None}
"""The settings of a link that opens a lesson afresh."""
FOLDED = "The story and your prediction"
WHERE_EXPLAINED = "The explanation is under the charts."
GAUGES_LEAD = "After training:"


class Paragraph(NamedTuple):
    """Markdown, under a few words that say what it is for."""

    text: str
    lead: str = ""


class Explanation(NamedTuple):
    """What happened on one seed."""

    tone: Literal["success", "info", "warning"]
    mark: str
    """On the prediction."""
    comparison: str
    """Plain text. Empty unless the charts show another stop than the one that is explained."""
    paragraphs: list[Paragraph]


@dataclass(frozen=True)
class Attempt:
    """The student predicts, then turns the control, and that opens the explanation."""

    lesson: Lesson
    guess: int | None = None
    value: str | None = None
    explained: bool = False
    must_predict: bool = True

    @property
    def position(self) -> str:
        """The stop on which the control stands, as a link writes it."""
        return self.value or as_text(self.lesson.control.before)

    @property
    def may_turn(self) -> bool:
        """The control waits for a prediction."""
        return self.guess is not None or not self.must_predict

    @property
    def has_acted(self) -> bool:
        """Whether the explanation is open."""
        return self.may_turn and (self.explained or self.value == self._goal)

    @property
    def is_locked(self) -> bool:
        """Whether it is too late to change the prediction."""
        return self.guess is not None and self.has_acted

    @property
    def question(self) -> Paragraph:
        """What is to be predicted."""
        return Paragraph(self.lesson.prediction.question, "Predict.")

    @property
    def instruction(self) -> Paragraph:
        """What to do with the control."""
        return Paragraph(self.lesson.control.instruction, "Then try it.")

    @property
    def hint(self) -> str:
        """The next thing to do, in plain text, while the explanation is shut."""
        if not self.may_turn:
            return "Make your prediction first."
        return f"Choose “{self._label(self._goal)}” to open the explanation."

    @property
    def setting_in_words(self) -> str:
        """Stands in for a control that is hidden."""
        return f"{self.lesson.turned.title}: {self._label(self.position)}"

    def turning_to(self, value: str) -> dict[str, Any]:
        """The settings of the link once the control is on this stop."""
        return {"value": value, "explained": self.has_acted or value == self._goal}

    def explanation(self, seeded: SeededLesson) -> Explanation:
        """It trains whatever the lesson's claims name."""
        conclusions = seeded.conclusions()
        paragraphs = [Paragraph(conclusion.text) for conclusion in conclusions]
        paragraphs.append(Paragraph(seeded.fill(self.lesson.idea), "The idea."))
        if homework := self.lesson.homework:
            paragraphs.append(Paragraph(homework.in_full, "On your own."))
        tone, mark = self._mark(conclusions)
        return Explanation(tone, mark, self._comparison(), paragraphs)

    @property
    def _goal(self) -> str:
        return as_text(self.lesson.control.after)

    def _label(self, stop: Any) -> str:
        return self.lesson.control.positions[as_text(stop)]

    def _mark(
        self, conclusions: list[Conclusion]
    ) -> tuple[Literal["success", "info", "warning"], str]:
        prediction = self.lesson.prediction
        answer = prediction.choices[prediction.answer - 1]
        if not all(conclusions[number - 1].holds for number in prediction.claims):
            return "warning", f"The usual answer is “{answer}”, but this seed is unusual."
        if self.guess is None:
            return "info", f"The run says “{answer}”."
        if self.guess == prediction.answer:
            return "success", f"You predicted it: “{answer}”."
        return "info", f"You said “{prediction.choices[self.guess - 1]}”. The run says “{answer}”."

    def _comparison(self) -> str:
        if self.position == self._goal:
            return ""
        before, after, now = map(
            self._label, (self.lesson.control.before, self._goal, self.position)
        )
        title = self.lesson.turned.title
        return f"{title}: this compares {before} with {after}. The charts show {now}."
