"""What commands print."""

import json
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from ntk_game.progress import progress_bar

if TYPE_CHECKING:
    import pandas as pd


def terminal_progress() -> AbstractContextManager[Callable[[float, str], None]]:
    """A progress bar, unless standard error is redirected."""
    return progress_bar(shown=sys.stderr.isatty())


def print_json(result: dict[str, Any]) -> None:
    """Strict JSON, in which NumPy's arrays and numbers are plain ones."""
    print(json.dumps(result, indent=2, allow_nan=False, default=lambda value: value.tolist()))


def print_notes(sentences: Iterable[str]) -> None:
    """To standard error, so that they never end up in redirected results."""
    for sentence in sentences:
        print(sentence, file=sys.stderr)


def print_table(table: "pd.DataFrame", title: str = "") -> None:
    """With four significant digits, and a dash for what is missing."""
    named = table.index.names != [None]
    text = table.to_string(index=named, float_format="{:.4g}".format, na_rep="–")
    print(f"{title}\n{text}\n" if title else f"{text}\n")
