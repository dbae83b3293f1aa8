"""A pytree's arrays in a zip, each under its name, such as ``state/theta.npy``."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import ZIP_STORED, BadZipFile, ZipFile

import jax
import numpy as np

from ntk_game.errors import InputError

_DAMAGE = (
    BadZipFile,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)
"""What the readers of zip, JSON and arrays raise on a broken file."""


@contextmanager
def open_archive(content: bytes, if_damaged: str) -> Iterator[ZipFile]:
    """Whatever goes wrong while it is read becomes this message."""
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            if any(member.compress_type != ZIP_STORED for member in archive.infolist()):
                raise ValueError("ours are not compressed, so that none is larger than its file")
            yield archive
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(if_damaged) from error


def write_arrays(archive: ZipFile, folder: str, tree: Any) -> None:
    """Each leaf as a ``.npy`` file in ``folder``."""
    for path, leaf in jax.tree.leaves_with_path(tree):
        with archive.open(f"{_name(folder, path)}.npy", "w", force_zip64=True) as member:
            np.save(member, leaf, allow_pickle=False)


def read_array(archive: ZipFile, name: str) -> np.ndarray:
    """One array, by its name without the ending. It may hold no Python objects."""
    return np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)


def read_arrays(
    read: Callable[[str], np.ndarray], folder: str, like: Any, leading: tuple[int, ...] = ()
) -> Any:
    """A tree shaped as ``like``, with ``leading`` axes. ``read`` finds an array by its name."""

    def read_leaf(path: Any, leaf: Any) -> np.ndarray:
        name = _name(folder, path)
        stored = read(name)
        fits = (stored.shape, stored.dtype) == ((*leading, *leaf.shape), leaf.dtype)
        if not (fits and np.isfinite(stored).all()):
            raise ValueError(f"{name} does not fit the settings")
        return stored

    return jax.tree.map_with_path(read_leaf, like)


def _name(folder: str, path: Any) -> str:
    return f"{folder}/{jax.tree_util.keystr(path, simple=True, separator='.')}"
