"""The actions ``homework`` and ``mark`` of ``ntk-game lessons``."""

import argparse
import json
import os
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from ntk_game.cli.output import print_json, print_notes, print_table, terminal_progress
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.export.files import check_outputs, write_file
from ntk_game.export.spreadsheet import csv_bytes
from ntk_game.homework.marking import mark, read_answers
from ntk_game.homework.questions import questions_of
from ntk_game.homework.roster import Student
from ntk_game.homework.sheets import APP, Sheets, refuse_if_used
from ntk_game.lessons.lesson import Lesson
from ntk_game.runner.runner import Runner
from ntk_game.site.build import add_seeds
from ntk_game.site.folder import SiteFolder
from ntk_game.wording import counted, typed

PAGE = "lessons.html"
TOGETHER = (
    "The sheets link to the site's folder, so hand the two out together. If you put the site on "
    "the web, write them with its address as --site."
)


def _site(given: str) -> tuple[str, SiteFolder | None]:
    """The address of the site's lessons, and its folder if that is on this computer."""
    parts = urlsplit(given)
    is_on_the_web = parts.scheme in ("http", "https") and parts.netloc
    path = parts.path if is_on_the_web else given
    if parts.scheme == "file":
        path = url2pathname(parts.path)
    if path.endswith(".html"):
        path = path.removesuffix(Path(path).name)
    if is_on_the_web:
        return f"{parts.scheme}://{parts.netloc}{path.rstrip('/')}/{PAGE}".replace(" ", "%20"), None
    folder = SiteFolder(path)
    if not folder.manifest():
        raise InputError(
            f"site cannot be {typed(given)}. Give an address that starts with https://, or the "
            "folder that ntk-game site wrote."
        )
    return (folder.path.resolve() / PAGE).as_uri(), folder


def _how_to_build(arguments: argparse.Namespace, lessons: Mapping[str, Lesson]) -> str:
    who = ["--students", arguments.students] if arguments.students else ["--seeds", arguments.seeds]
    which = ["--homework", ",".join(lessons)] if arguments.names else []
    command = shlex.join(["ntk-game", "site", "FOLDER", *who, *which])
    return f"The site must hold these seeds. Build it with: {command}"


def set_homework(
    arguments: argparse.Namespace, lessons: Mapping[str, Lesson], roster: list[Student]
) -> None:
    """Print or write the sheets. A site on this computer gets the seeds that it lacks."""
    if arguments.out:
        if not roster:
            raise InputError("--out writes a sheet for each student. Give --seeds or --students.")
        refuse_if_used(arguments.out)
    address, folder = _site(arguments.site) if arguments.site else (APP, None)
    if roster and folder:
        with terminal_progress() as progress:
            added = add_seeds(folder, list(lessons), [each.seed for each in roster], progress)
        if added:
            print_notes([f"Added {counted(added, 'lesson')} on new seeds to {folder.path}."])
    elif roster and arguments.site:
        print_notes([_how_to_build(arguments, lessons)])
    elif not arguments.site:
        print_notes(["These links need the app on each student's computer. See --site."])

    if folder and arguments.out:
        with suppress(ValueError):  # on Windows, no path leads to another drive
            relative = os.path.relpath(folder.path / PAGE, Path(arguments.out).expanduser())
            address = quote(Path(relative).as_posix())
        print_notes([TOGETHER])
    sheets = Sheets(lessons, address)
    if arguments.out:
        sheets.write(arguments.out, roster)
        print_notes([f"Wrote {counted(len(roster), 'sheet')} to {arguments.out}."])
    elif not arguments.json:
        print("\n\n---\n\n".join(map(sheets.markdown, roster)) or sheets.markdown())


def mark_homework(
    arguments: argparse.Namespace, file: str, lessons: Mapping[str, Lesson], roster: list[Student]
) -> None:
    """Print each student's marks, and write all that was found if a file is named."""
    inputs = {"the answers": file, "the class list": arguments.students}
    check_outputs({"the marks": arguments.out}, inputs)
    questions, submissions = read_answers(file, lessons, roster)
    with terminal_progress() as progress:
        marks = mark(Runner.of(Experiment(), progress=progress), lessons, questions, submissions)

    begun = {question.lesson: lessons[question.lesson] for question in questions}
    missing = [each.code for each in questions_of(begun) if each not in questions]
    if missing:
        print_notes([f"No column was found for {', '.join(missing)}."])
    if arguments.out:
        write_file(arguments.out, csv_bytes(marks))
    if arguments.json:
        print_json({"marks": json.loads(marks.to_json(orient="records"))})
        return
    print_table(marks[["name", "seed", "marks", "out_of", "notes"]].astype(str))
    where = f"in {arguments.out}" if arguments.out else "written by --out FILE.csv"
    print(
        f"The marks are for the numbers. Each slip, and the reasons for you to read, are {where}."
    )
