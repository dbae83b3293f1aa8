"""Find the lessons. Files are read afresh, so a teacher's edit shows without a restart."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ntk_game.errors import InputError
from ntk_game.lessons.lesson import Lesson
from ntk_game.lessons.text_file import read_toml
from ntk_game.resources import ASSETS
from ntk_game.wording import typed

_NUMBER = re.compile(r"^(\d+)-")


def lesson_folders() -> list[Path]:
    """Ours, and then the teacher's own if there is one."""
    own = os.environ.get("NTK_GAME_LESSONS")
    folders = [ASSETS / "lessons"]
    if own:
        folders.append(Path(own))
    return folders


def folder_fault() -> str:
    """Why the teacher's lessons cannot be found. Empty if nothing is amiss."""
    if all(folder.is_dir() for folder in lesson_folders()):
        return ""
    return "NTK_GAME_LESSONS does not name a folder, so only the built-in lessons are here."


def lesson_files() -> dict[str, Path]:
    """Name → file, by the files' numbers. ``03-kappa.toml`` has the name ``kappa``.

    A teacher's lesson takes the place of one of ours only if it has the same name.
    """
    files: dict[str, Path] = {}
    for folder in lesson_folders():
        files |= _files_in(folder)
    return dict(sorted(files.items(), key=lambda item: _place(item[1])))


def _files_in(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*.toml"), key=_place):
        name = _NUMBER.sub("", path.stem)
        files[path.stem if name in files else name] = path
    return files


def _place(path: Path) -> tuple[float, str]:
    number = _NUMBER.match(path.name)
    return int(number[1]) if number else float("inf"), path.name


def find_file(name: str) -> Path:
    """A lesson's file, or a message that lists the lessons."""
    files = lesson_files()
    if name not in files:
        raise InputError(f"There is no lesson {typed(name)}. Choose from {', '.join(files)}.")
    return files[name]


def read_lessons(names: Sequence[str], faults: list[str]) -> dict[str, Lesson]:
    """Those named, or all. A faulty file costs only itself, and its message joins ``faults``."""
    lessons = {}
    for name in names or lesson_files():
        find_file(name)  # a name that is no lesson is a slip in the command
        try:
            lessons[name] = read_lesson(name)
        except InputError as error:
            faults.append(str(error))
    return lessons


def read_lesson(name: str) -> Lesson:
    """Read and check a lesson, without running it."""
    return read_toml(Lesson, find_file(name))
