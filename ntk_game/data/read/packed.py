"""Open compressed files without letting a small one fill the memory."""

import gzip
import io
import subprocess
import sys
import threading
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress

import psutil

from ntk_game.data.limits import MAX_BYTES, check_bytes
from ntk_game.data.read import unpacker
from ntk_game.errors import InputError

GZIP = b"\x1f\x8b"
ZIP = b"PK\x03\x04"
DAMAGED = "The file is damaged, cut short or locked. Save it again."

BASE_MEMORY = 400_000_000
MEMORY_PER_BYTE = 5
"""The unpacker may take the first, and this much more for each byte that the file declares."""
WATCH_SECONDS = 0.005


class OutgrownError(InputError):
    """The unpacker was stopped, because it took far more memory than the file accounts for."""


def unpack(content: bytes) -> bytes:
    """What is inside gzip, or a zip of one file. Anything else comes back as it is."""
    if content.startswith(GZIP):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(DAMAGED) from error
    check_bytes(len(content))
    if not content.startswith(ZIP):
        return content
    names = [member.filename for member in _members(content)]
    if {"[Content_Types].xml", "mimetype"} & set(names):
        return content
    if "record.json" in names:
        raise InputError("It is a saved run, not a table. Open it as a saved run.")
    if names and all(name.endswith(".npy") for name in names):
        raise InputError("It holds NumPy arrays, with no column names. Save a table as CSV.")
    if len(names) != 1:
        raise InputError("The archive holds several files. Unpack it and choose one.")
    inner = run_unpacker(unpacker.unzip, content, names[0], failure=DAMAGED)
    if inner.startswith(ZIP):
        raise InputError("It is a workbook inside a zip archive. Unpack it first.")
    return inner


def run_unpacker(task: Callable[..., None], content: bytes, *arguments: str, failure: str) -> bytes:
    """What a function of `unpacker` writes. ``failure`` is the message if it cannot."""
    allowance = BASE_MEMORY + MEMORY_PER_BYTE * _declared_size(content)
    command = [sys.executable, "-P", unpacker.__file__, task.__name__, *arguments]
    pipe = subprocess.PIPE
    outgrown = threading.Event()
    with psutil.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        threading.Thread(target=_watch, args=(process, allowance, outgrown), daemon=True).start()
        with suppress(OSError), process.stdin:  # it may die before it has read everything
            process.stdin.write(content)
        output = process.stdout.read(MAX_BYTES + 1)
    check_bytes(len(output))
    if outgrown.is_set():
        raise OutgrownError(
            f"Unpacking it takes over the limit of {allowance // 10**6:,} MB of memory, far more "
            "than a file of its size needs."
        )
    if process.returncode == unpacker.HAS_PASSWORD:
        raise InputError("The workbook has a password. Save a copy without one.")
    if process.returncode:
        raise InputError(failure)
    return output


def _watch(process: psutil.Process, allowance: int, outgrown: threading.Event) -> None:
    with suppress(psutil.Error):  # the process has ended
        # On Windows, a virtual environment's Python is a launcher with the real one as its child.
        while sum(each.memory_info().rss for each in _family(process)) <= allowance:
            outgrown.wait(WATCH_SECONDS)
        outgrown.set()
        for each in _family(process):
            each.kill()


def _family(process: psutil.Process) -> list[psutil.Process]:
    return [*process.children(), process] if psutil.WINDOWS else [process]


def _members(content: bytes) -> list[zipfile.ZipInfo]:
    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(DAMAGED) from error
    return [each for each in members if not each.is_dir() and "__MACOSX" not in each.filename]


def _declared_size(content: bytes) -> int:
    is_zip = content.startswith(ZIP)
    size = sum(member.file_size for member in _members(content)) if is_zip else len(content)
    check_bytes(size)
    return size
