"""``ntk-game lessons {list,check,homework,key,mark,mathematics} [LESSON ...] [--seeds 1-60]``"""

import argparse
import textwrap
from collections.abc import Iterator
from itertools import product
from typing import Any

from ntk_game.cli.flags import add_json
from ntk_game.cli.homework import mark_homework, set_homework
from ntk_game.cli.output import print_json, print_notes, terminal_progress
from ntk_game.cli.roster import add_roster, students
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.homework.roster import Student
from ntk_game.lessons.course import (
    find_file,
    folder_fault,
    lesson_folders,
    read_lessons,
)
from ntk_game.lessons.departures import mathematics
from ntk_game.lessons.lesson import Lesson
from ntk_game.lessons.seeded_lesson import SeededLesson
from ntk_game.runner.runner import Runner
from ntk_game.wording import not_markdown

Rows = list[dict[str, Any]]


USUAL_SEEDS = (0, 1, 2)
"""For checks and the key."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """What to do, with which lessons and seeds."""
    parser.add_argument(
        "action",
        nargs="?",
        default="list",
        choices=("list", "check", "homework", "key", "mark", "mathematics"),
        help="List the lessons (the default), check every claim on every seed, write the homework "
        "or its key, mark a file of answers, or print the page of mathematics.",
    )
    parser.add_argument(
        "names", nargs="*", metavar="LESSON", help="Default: all. For mark, the file of answers."
    )
    parser.add_argument(
        "--site",
        metavar="URL",
        help="Where the homework's links lead. A site's folder on this computer gets the seeds.",
    )
    parser.add_argument(
        "--out", metavar="PATH", help="The folder for the sheets, or the CSV file for the marks."
    )
    add_roster(parser)
    add_json(parser)


def _line(text: str) -> str:
    return " ".join(text.split())


def _work_out(
    lessons: dict[str, Lesson], seeds: tuple[int, ...], checking: bool, faults: list[str]
) -> Rows:
    """A lesson that turns out to have a fault is taken out of ``lessons``."""
    rows: Rows = []
    with terminal_progress() as progress:
        runner = Runner.of(Experiment(), progress=progress)
        for (name, seed), part in runner.each(list(product(lessons, seeds)), "Lesson"):
            if name not in lessons:
                continue
            seeded = SeededLesson(lessons[name], seed, part)
            try:
                if checking:
                    seeded.rehearse()
                conclusions = (seeded.conclusions() if checking else []) + seeded.answers()
            except InputError as error:
                faults.append(f"{find_file(name).name} has a fault. {error}")
                del lessons[name]
                continue
            rows += [
                {"lesson": name, "seed": seed, "holds": holds, "text": _line(text)}
                for holds, text in conclusions
            ]
    return rows


def _checked(lessons: dict[str, Lesson], rows: Rows) -> Iterator[str]:
    for name in lessons:
        own = [row for row in rows if row["lesson"] == name]
        yield f"{name}: {sum(row['holds'] for row in own)} of {len(own)} checks hold"
        yield from (f"  seed {row['seed']}: {row['text']}" for row in own if not row["holds"])


def _key(lessons: dict[str, Lesson], answers: Rows, roster: list[Student]) -> Iterator[str]:
    names = {student.seed: f", {not_markdown(student.name)}" for student in roster if student.name}
    yield "# Answer key"
    for name, lesson in lessons.items():
        assert lesson.homework
        yield f"\n## {lesson.title}\n"
        yield textwrap.fill(_line(lesson.homework.in_full), 100)
        for row in answers:
            if row["lesson"] == name:
                yield f"\n**Seed {row['seed']}{names.get(row['seed'], '')}.** {row['text']}"


def _print(
    arguments: argparse.Namespace, lessons: dict[str, Lesson], rows: Rows, roster: list[Student]
) -> None:
    if arguments.json:
        shown = {
            name: {"title": lesson.title, "homework": lesson.homework and lesson.homework.in_full}
            for name, lesson in lessons.items()
        }
        print_json({"lessons": shown, "results": rows})
    elif arguments.action == "list":
        for name, lesson in lessons.items():
            print(f"{name:<14}{lesson.title}")
        print("\nThe files are in", " and ".join(map(str, lesson_folders())))
    elif arguments.action == "check":
        print(*_checked(lessons, rows), sep="\n")
    elif arguments.action == "key":
        print(*_key(lessons, rows, roster), sep="\n")


def _refuse_idle_flags(arguments: argparse.Namespace) -> None:
    for flag, actions in {"site": ["homework"], "out": ["homework", "mark"]}.items():
        if getattr(arguments, flag) is not None and arguments.action not in actions:
            raise InputError(f"--{flag} is for {' and '.join(actions)}. Leave it out.")


def run(arguments: argparse.Namespace) -> int:
    """Exits with 1 if a claim fails its check, and with 2 if a lesson has a fault."""
    action = arguments.action
    _refuse_idle_flags(arguments)
    roster = students(arguments)
    if action == "mathematics":
        print(mathematics().as_markdown())
        return 0
    if action == "mark" and not arguments.names:
        raise InputError("Name the file of answers, as in: ntk-game lessons mark answers.csv")
    names = arguments.names[1:] if action == "mark" else arguments.names
    faults = [fault] if (fault := folder_fault()) else []
    lessons = read_lessons(names, faults)
    if action in ("homework", "key", "mark"):
        lessons = {name: lesson for name, lesson in lessons.items() if lesson.homework}
    rows = []
    if action in ("check", "key"):
        seeds = tuple(student.seed for student in roster) or USUAL_SEEDS
        rows = _work_out(lessons, seeds, action == "check", faults)
    print_notes(f"ntk-game: {fault}" for fault in faults)
    if faults and not lessons:
        return 2
    if action == "mark":
        mark_homework(arguments, arguments.names[0], lessons, roster)
    else:
        if action == "homework":
            set_homework(arguments, lessons, roster)
        _print(arguments, lessons, rows, roster)
    if faults and (action == "check" or names):
        return 2
    return int(action == "check" and not all(row["holds"] for row in rows))
