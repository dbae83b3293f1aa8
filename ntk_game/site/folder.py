"""A site's files. A page opened from disk may load scripts but not fetch, so all data is script."""

import base64
import gzip
import hashlib
import json
import re
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from ntk_game import __version__
from ntk_game.errors import InputError
from ntk_game.export.files import make_folder, read_bytes, write_file
from ntk_game.site.options import PageName

STORE = "ntk-game"
"""The folder, beside the pages, that holds everything else."""
DIGITS = 4
"""Of the numbers that are only drawn. Those that are shown as text are not rounded again."""
_OURS = re.compile(r"[0-9a-f]{16}\.\w+")


class Manifest(BaseModel):
    """What a site holds, so that a later command can add to it."""

    format_version: Literal[1] = 1
    version: str = __version__
    """Of the program that built it."""
    frames: int = 0
    files: dict[str, str] = {}
    """Those that every page loads, by what they are."""
    trees: dict[PageName, Any] = {}
    lessons: dict[str, str] = {}
    """Name → a digest of the lesson as it was."""


def rounded(array: np.ndarray, digits: int = DIGITS) -> Any:
    """As nested lists, to so many significant digits. What is not finite becomes None."""
    if array.dtype.kind != "f":
        return array.tolist()
    values = array.astype(float)
    is_finite = np.isfinite(values)
    sizes = np.abs(np.where(is_finite & (values != 0), values, 1))
    scales = 10 ** (digits - 1 - np.floor(np.log10(sizes))).clip(0, 300)
    shown = (np.round(values * scales) / scales).astype(object)
    shown[~is_finite] = None
    return shown.tolist()


def digest(content: bytes) -> str:
    """Names a file by what it holds, so that no browser keeps a stale one."""
    return hashlib.sha256(content).hexdigest()[:16]


class SiteFolder:
    """Writes only its pages and its own folder, and leaves whatever else is there."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self._manifest = self.path / STORE / "site.json"
        self._written: set[str] = set()

    def manifest(self) -> Manifest | None:
        """None if there is no site here."""
        if not self._manifest.is_file():
            return None
        try:
            return Manifest.model_validate_json(read_bytes(self._manifest))
        except ValidationError:
            raise InputError(
                f"{self._manifest} is damaged, or from a later version. Name another folder."
            ) from None

    def claim(self, pages: list[str]) -> None:
        """Make the folder, and refuse to write over a file that is not of an earlier site."""
        earlier = self.manifest()
        ours = page_files(list(earlier.trees)).values() if earlier else ()
        for name in pages:
            if name not in ours and (self.path / name).exists():
                raise InputError(
                    f"Cannot write {self.path / name}: there is such a file, and it is not part "
                    "of an earlier site. Name another folder."
                )
        make_folder(self.path / STORE)

    def add(self, content: bytes, suffix: str) -> str:
        """Gives the file's address, as the pages write it."""
        name = digest(content) + suffix
        self._written.add(name)
        if not (self.path / STORE / name).exists():
            write_file(self.path / STORE / name, content)
        return f"{STORE}/{name}"

    def add_packed(self, content: bytes) -> str:
        """As a script that hands the compressed bytes to the page."""
        packed = base64.b64encode(gzip.compress(content, mtime=0))
        return self.add(b'document.currentScript.packed="%s"' % packed, ".js")

    def add_json(self, content: Any) -> str:
        """With its arrays `rounded`."""
        text = json.dumps(content, default=rounded, separators=(",", ":"), allow_nan=False)
        return self.add_packed(text.encode())

    def publish(self, manifest: Manifest, pages: dict[str, str]) -> None:
        """Until now, an earlier site has stayed whole. Its pages that are not among these go."""
        earlier = self.manifest()
        write_file(self._manifest, manifest.model_dump_json().encode())
        for name, text in pages.items():
            write_file(self.path / name, text.encode())
        for name in page_files(list(earlier.trees)).values() if earlier else ():
            if name not in pages:
                (self.path / name).unlink(missing_ok=True)

    def remove_unused(self) -> None:
        """What an earlier site left may hold rows that this one is not to show."""
        for file in (self.path / STORE).iterdir():
            if _OURS.fullmatch(file.name) and file.name not in self._written:
                file.unlink()

    @property
    def megabytes(self) -> float:
        """Of all but the pages, which are small."""
        return sum(file.stat().st_size for file in (self.path / STORE).iterdir()) / 1e6


def page_files(pages: list[PageName]) -> dict[str, str]:
    """Each page under its own name, so that links to it hold, and the first as the index too."""
    files: dict[str, str] = {page: f"{page}.html" for page in pages}
    return files | {"index": "index.html"}
