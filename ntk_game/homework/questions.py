"""The homework's questions, each with the code by which a form's column is matched to it."""

from collections.abc import Mapping
from typing import NamedTuple

from ntk_game.lessons.lesson import Figure, Lesson


class Question(NamedTuple):
    """A figure to report, or, without one, the lesson's question that asks for a reason."""

    lesson: str
    code: str
    text: str
    figure: Figure | None = None

    @property
    def title(self) -> str:
        """On the sheet and in a form."""
        return f"[{self.code}] {self.text}"


def questions_of(lessons: Mapping[str, Lesson]) -> list[Question]:
    """Lesson by lesson: its figures, and then its reason."""
    questions = []
    for name, lesson in lessons.items():
        if homework := lesson.homework:
            for number, figure in enumerate(homework.figures, 1):
                questions.append(
                    Question(name, f"{name}-{number}", f"Report {figure.ask}.", figure)
                )
            questions.append(Question(name, f"{name}-why", " ".join(homework.question.split())))
    return questions
