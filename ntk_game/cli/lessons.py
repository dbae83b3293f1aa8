"""``ntk-game lessons {list,check,homework,key,mathematics} [LESSON ...] [--seeds 0,1,2]``"""

import argparse
import textwrap
from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any

from pydantic import Field

from ntk_game.cli.flags import add_json, add_settings, given
from ntk_game.cli.output import print_json, print_notes, terminal_progress
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.lessons.course import (
    find_file,
    folder_fault,
    lesson_files,
    lesson_folders,
    read_lesson,
)
from ntk_game.lessons.departures import mathematics
from ntk_game.lessons.lesson import Lesson
from ntk_game.lessons.seeded_lesson import SeededLesson
from ntk_game.runner.runner import Runner
from ntk_game.settings import Settings, setting
from ntk_game.typed_lists import NumberList

Rows = list[dict[str, Any]]


class Roster(Settings):
    """The seeds on which lessons are worked out."""

    seeds: NumberList[Annotated[int, Field(ge=0, le=2**32 - 1)]] = setting(
        (0, 1, 2),
        "Seeds",
        "With commas between. Give each student one.",
        min_length=1,
        max_length=1000,
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """What to do, with which lessons and seeds."""
    parser.add_argument(
        "action",
        nargs="?",
        default="list",
        choices=("list", "check", "homework", "key", "mathematics"),
        help="List the lessons (the default), check every claim on every seed, or print the "
        "homework, its answer key or the page of mathematics as Markdown.",
    )
    parser.add_argument("names", nargs="*", metavar="LESSON", help="Default: all of them.")
    add_settings(parser, Roster)
    add_json(parser)


def _line(text: str) -> str:
    return " ".join(text.split())


def _read(names: list[str], faults: list[str]) -> dict[str, Lesson]:
    """The lessons that can be read. A faulty file costs only itself."""
    lessons = {}
    for name in names:
        find_file(name)  # a name that is no lesson is a slip in the command
        try:
            lessons[name] = read_lesson(name)
        except InputError as error:
            faults.append(str(error))
    return lessons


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


def _sheet(lessons: dict[str, Lesson], answers: Rows) -> Iterator[str]:
    yield "# Answer key" if answers else "# Homework"
    yield "\nOpen each lesson with your own seed in place of SEED, and finish it first."
    for name, lesson in lessons.items():
        if lesson.homework:
            yield f"\n## {lesson.title}\n\n`/lessons?lesson={name}&seed=SEED`\n"
            yield textwrap.fill(_line(lesson.homework.question), 100)
            for row in answers:
                if row["lesson"] == name:
                    yield f"\n**Seed {row['seed']}.** {row['text']}"


def _print(action: str, lessons: dict[str, Lesson], rows: Rows, as_json: bool) -> None:
    if as_json:
        shown = {
            name: {"title": lesson.title, "homework": lesson.homework and lesson.homework.question}
            for name, lesson in lessons.items()
        }
        print_json({"lessons": shown, "results": rows})
    elif action == "list":
        for name, lesson in lessons.items():
            print(f"{name:<14}{lesson.title}")
        print("\nThe files are in", " and ".join(map(str, lesson_folders())))
    elif action == "check":
        print(*_checked(lessons, rows), sep="\n")
    else:
        print(*_sheet(lessons, rows), sep="\n")


def run(arguments: argparse.Namespace) -> int:
    """Exits with 1 if a claim fails its check, and with 2 if a lesson has a fault."""
    action = arguments.action
    seeds = Roster(**given(arguments, Roster)).seeds
    if action == "mathematics":
        print(mathematics().as_markdown())
        return 0
    faults = [fault] if (fault := folder_fault()) else []
    lessons = _read(arguments.names or list(lesson_files()), faults)
    if action in ("homework", "key"):
        lessons = {name: lesson for name, lesson in lessons.items() if lesson.homework}
    rows = []
    if action in ("check", "key"):
        rows = _work_out(lessons, seeds, action == "check", faults)
    print_notes(f"ntk-game: {fault}" for fault in faults)
    if faults and not lessons:
        return 2
    _print(action, lessons, rows, as_json=arguments.json)
    if faults and (action == "check" or arguments.names):
        return 2
    return int(action == "check" and not all(row["holds"] for row in rows))
