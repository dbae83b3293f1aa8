"""Mark a form's answers against each student's own runs. Reasons are left to the teacher."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from ntk_game.errors import InputError
from ntk_game.homework.people import Person, name_key, person_in, read_rows, role_of
from ntk_game.homework.questions import Question, questions_of
from ntk_game.homework.roster import Student, seed_in
from ntk_game.homework.typed_numbers import is_right
from ntk_game.lessons.formula import measure
from ntk_game.lessons.lesson import Lesson
from ntk_game.lessons.seeded_lesson import SeededLesson
from ntk_game.runner.runner import Runner
from ntk_game.typed_lists import MOST_SEEDS
from ntk_game.wording import quoted

MOST_ROWS = 5 * MOST_SEEDS
_ABOUT_AN_ANSWER = re.compile(r"^(points|feedback) - |\[(score|feedback)\]$", re.IGNORECASE)
"""A form that is a quiz repeats each question's title over such columns."""


@dataclass
class Submission:
    """One student's answers, by the questions' codes."""

    name: str
    seed: int | None
    answers: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_answers(
    path: str, lessons: Mapping[str, Lesson], students: Sequence[Student]
) -> tuple[list[Question], list[Submission]]:
    """The questions that the file has columns for, and each student's last row."""
    asked = partial(_question_titled, questions_of(lessons))
    titles, rows = read_rows(path, asked)
    columns: dict[Question, int] = {}
    for place, title in enumerate(titles):
        if question := asked(title):
            columns.setdefault(question, place)
    if not columns:
        raise InputError(
            f"No column of {quoted(path)} is one of the questions. Keep each question's code, such "
            "as [kappa-1], in its title."
        )
    if not 0 < len(rows) <= MOST_ROWS:
        raise InputError(
            f"{quoted(path)} has {len(rows):,} rows of answers, and must have 1 to {MOST_ROWS:,}."
        )
    roles = [None if asked(title) else role_of(title) for title in titles]
    if "seed" not in roles and not any(student.name for student in students):
        raise InputError("No column is called seed. Add one, or give the class list as --students.")

    submissions = []
    for row in rows:
        submission = _identified(person_in(row, roles), students)
        submission.answers = {question.code: row[place] for question, place in columns.items()}
        submissions.append(submission)
    return list(columns), _one_each(submissions, students)


def _question_titled(questions: Sequence[Question], title: str) -> Question | None:
    """By its code, or else by its words."""
    title = " ".join(title.split()).casefold()
    if _ABOUT_AN_ANSWER.search(title):
        return None
    words = set(re.findall(r"[\w-]+", title))
    for question in questions:
        code = question.code.casefold()
        if code in words or _spaced(title).startswith(_spaced(code)):
            return question
    return next((each for each in questions if each.text.casefold().rstrip(".") in title), None)


def _spaced(text: str) -> str:
    """Some tools write "[kappa-1]" as "kappa_1"."""
    return "".join(f"{word} " for word in re.findall(r"[^\W_]+", text))


def _identified(person: Person, students: Sequence[Student]) -> Submission:
    """The class list decides a student's seed, so that nobody can answer with a friend's."""
    typed = seed_in(person.seed)
    email = person.email.casefold()
    name = name_key(person.name)
    known = [each for each in students if email and each.email.casefold() == email]
    known = known or [each for each in students if name and name_key(each.name) == name]
    if len(known) == 1:
        (student,) = known
        notes = [f"Gave the seed {quoted(person.seed)}, and is marked on their own."]
        is_other = person.seed and typed != student.seed
        return Submission(student.name, student.seed, notes=notes if is_other else [])

    submission = Submission(person.name or person.email, typed)
    owner = next((each for each in students if each.seed == typed), None)
    if typed is None:
        submission.notes.append("Not marked: no seed is given, or known for this name.")
    elif students and not owner:
        submission.notes.append("This seed was not handed out.")
    elif owner and owner.name and (owner in known or not submission.name):
        submission.name = owner.name
    elif owner and owner.name:
        submission.notes.append(f"The class list lacks this name. The seed is {owner.name}'s.")
    return submission


def _one_each(submissions: list[Submission], students: Sequence[Student]) -> list[Submission]:
    """A later row replaces a student's earlier one, and whoever sent none gets an empty one."""
    latest: dict[object, Submission] = {}
    for number, each in enumerate(submissions):
        key = number if each.seed is None else (each.seed, name_key(each.name))
        if key in latest:
            each.notes.append("Answered more than once. This is the last row.")
        latest[key] = each
    kept = list(latest.values())
    seeds = [each.seed for each in kept]
    for each in kept:
        if each.seed is not None and seeds.count(each.seed) > 1:
            each.notes.append("Someone else gave this seed too.")
    absent = [student for student in students if student.seed not in seeds]
    return kept + [Submission(each.name, each.seed, notes=["No answers."]) for each in absent]


def mark(
    runner: Runner,
    lessons: Mapping[str, Lesson],
    questions: Sequence[Question],
    submissions: Sequence[Submission],
) -> pd.DataFrame:
    """A row for each student: one mark for each figure, and their reasons to read."""
    rows = [
        _marked(part, lessons, questions, submission)
        for submission, part in runner.each(submissions, "Student")
    ]
    return pd.DataFrame(rows).astype({"seed": "Int64", "marks": "Int64"})


def _marked(
    runner: Runner,
    lessons: Mapping[str, Lesson],
    questions: Sequence[Question],
    submission: Submission,
) -> dict[str, Any]:
    seed = submission.seed
    verdicts = {}
    for question in questions:
        answer = submission.answers.get(question.code, "")
        if question.figure and answer and seed is not None:
            seeded = SeededLesson(lessons[question.lesson], seed, runner)
            right = measure(question.figure.value, seeded.look_up)
            found = is_right(answer, right, question.figure.leeway)
            fault = "not one number" if found is None else "wrong"
            answer = "right" if found else f"{fault}: {quoted(answer)} for {right.text}"
        verdicts[question.code] = answer
    figures = [verdicts[question.code] for question in questions if question.figure]
    return {
        "name": submission.name,
        "seed": seed,
        "marks": None if seed is None else figures.count("right"),
        "out_of": len(figures),
        "notes": " ".join(submission.notes),
        **verdicts,
    }
