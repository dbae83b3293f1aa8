"""Reading and writing a user's files. No failure costs a file, and each becomes a message."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ntk_game.errors import InputError

Place = str | Path


def read_bytes(path: Place) -> bytes:
    """A whole file, or a message that says why not."""
    try:
        return _expanded(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def check_outputs(outputs: Mapping[str, Place | None], inputs: Mapping[str, Place | None]) -> None:
    """Call this before the work, so that a slip in a path costs neither the work nor a file.

    Both map what a file is, such as "the data", to its path, or to None if there is none.
    """
    taken = {role: path for role, path in inputs.items() if path and _expanded(path).exists()}
    for role, path in outputs.items():
        if path is None:
            continue
        with _writing(path):
            target = _target(path)
            for other_role, other in taken.items():
                if _is_same_file(target, _expanded(other)):
                    raise InputError(f"Cannot write {path}: it is {other_role}. Name another file.")
            if not _is_stream(target):
                tempfile.TemporaryFile(dir=target.parent).close()
        taken[role] = path


def write_file(path: Place, content: bytes) -> None:
    """Write beside the target and rename, so that it is either as it was or whole."""
    with _writing(path):
        target = _target(path)
        if _is_stream(target):
            target.write_bytes(content)
            return
        draft = target.with_name(f".{target.name[:50]}.{uuid.uuid4().hex[:8]}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def make_folder(path: Place) -> None:
    """With the folders above it, unless it is there."""
    with _writing(path):
        _expanded(path).mkdir(parents=True, exist_ok=True)


def append_text(path: Place, text: str) -> None:
    """Add to a journal. A failure can tear only what is being added."""
    with _writing(path), _expanded(path).open("a", encoding="utf-8") as file:
        file.write(text)


@contextmanager
def _writing(path: Place) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _expanded(path: Place) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path raises for an unknown user)


def _target(path: Place) -> Path:
    """The file itself, behind any link."""
    if not str(path).strip():
        raise InputError("The name of the file to write is empty. Give one.")
    given = _expanded(path)
    if _is_stream(given):
        return given
    target = Path(os.path.realpath(given))
    if target.is_dir() or not target.parent.is_dir() or str(path).endswith(("/", os.sep)):
        raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
    # Renaming would replace a read-only file without asking.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise InputError(f"Cannot write {path}: it is read-only.")
    return target


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, is written to and never replaced."""
    return path.is_fifo() or path.is_char_device()


def _is_same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other) and not _is_stream(one)
    return os.path.realpath(one) == os.path.realpath(other)
