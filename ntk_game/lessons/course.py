"""Find the lessons. Files are read afresh, so a teacher's edit shows without a restart."""

import os
import re
from pathlib import Path

from ntk_game.errors import InputError
from ntk_game.lessons.lesson import Lesson
from ntk_game.lessons.text_file import read_file
from ntk_game.resources import ASSETS


def lesson_folder() -> Path:
    return Path(os.environ.get("NTK_GAME_LESSONS") or ASSETS / "lessons")


def lesson_files() -> dict[str, Path]:
    """Name → file, in the order of the files. ``03-kappa.toml`` has the name ``kappa``."""
    files: dict[str, Path] = {}
    for path in sorted(lesson_folder().glob("[!.]*.toml")):
        name = re.sub(r"^\d+-", "", path.stem)
        files[path.stem if name in files else name] = path
    if not files:
        raise InputError("NTK_GAME_LESSONS names a folder with no .toml files. Unset it to go on.")
    return files


def find_file(name: str) -> Path:
    files = lesson_files()
    if name not in files:
        raise InputError(f"There is no lesson {name[:60]!r}. Choose from {', '.join(files)}.")
    return files[name]


def read_lesson(name: str) -> Lesson:
    return read_file(Lesson, find_file(name))
