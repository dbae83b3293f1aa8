"""Reading and writing a user's files, with the system's refusals turned into messages."""

from pathlib import Path

from ntk_game.errors import InputError


def read_file(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def check_writable(path: str | Path) -> None:
    """Call this before long work, so that a slip in the path does not cost the work."""
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise InputError(f"Cannot write {path}: name a file in a folder that exists.")


def write_file(path: str | Path, content: bytes) -> None:
    try:
        Path(path).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
