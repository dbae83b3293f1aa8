"""The sheets that students are handed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pandas as pd

from ntk_game.errors import InputError
from ntk_game.export.files import make_folder, write_file
from ntk_game.export.spreadsheet import csv_bytes
from ntk_game.homework.questions import questions_of
from ntk_game.homework.roster import Student
from ntk_game.lessons.lesson import Lesson
from ntk_game.web.markup import render
from ntk_game.wording import not_markdown

APP = "http://localhost:8501/lessons"
INSTRUCTIONS = (
    "Open each link and finish its lesson. Then report each number as the screen shows it, and "
    "give each reason in a few sentences of your own."
)


def refuse_if_used(folder: str) -> None:
    """Call this before the work. Sheets that were handed out are not written over."""
    path = Path(folder).expanduser()
    if path.exists() and not (path.is_dir() and next(path.iterdir(), None) is None):
        raise InputError(f"Cannot write the sheets to {folder}. Name a new or empty folder.")


@dataclass(frozen=True)
class Sheets:
    """The same questions for everyone, with links to their own seed."""

    lessons: Mapping[str, Lesson]
    address: str = APP
    """Of the page with the lessons. It may be relative to the sheets."""

    def markdown(self, student: Student | None = None) -> str:
        """Without a student, one sheet for a whole class, who each put their seed in its links."""
        if student is None:
            parts = ["# Homework", "Put your own seed in place of SEED in each link."]
        else:
            whose = not_markdown(student.name) or f"seed {student.seed}"
            told = f"Your seed is **{student.seed}**. Hand it in with your answers."
            parts = [f"# Homework for {whose}", told]
        parts.append(INSTRUCTIONS)
        for name, lesson in self.lessons.items():
            query = urlencode({"lesson": name, "seed": student.seed if student else "SEED"})
            questions = [f"- {question.title}" for question in questions_of({name: lesson})]
            parts += [f"## {lesson.title}", self._link(query), "\n".join(questions)]
        return "\n\n".join(parts)

    def _link(self, query: str) -> str:
        """A whole address is spelled out, so that it works on paper too."""
        link = f"{self.address}?{query}"
        return f"<{link}>" if urlsplit(link).scheme else f"[Open the lesson]({link})"

    def write(self, folder: str, students: Sequence[Student]) -> None:
        """A page for each student, a table of who gets which, and the titles for a form."""
        path = Path(folder).expanduser()
        make_folder(path)
        names = [_file_name(student) for student in students]
        for student, name in zip(students, names, strict=True):
            write_file(path / name, render("sheet", text=self.markdown(student)).encode())
        handed = pd.DataFrame(students)[["name", "email", "seed"]].assign(sheet=names)
        write_file(path / "students.csv", csv_bytes(handed))
        titles = [question.title for question in questions_of(self.lessons)]
        write_file(path / "form.csv", csv_bytes(pd.DataFrame(columns=["Name", "Seed", *titles])))


def _file_name(student: Student) -> str:
    words = re.findall(r"\w+", student.name[:40].lower()) or ["seed"]
    return f"{'-'.join(words)}-{student.seed}.html"
