"""ARFF, the format of Weka, OpenML and much of the UCI repository."""

import io
import re

import arff
import pandas as pd

from ntk_game.data.limits import check_shape
from ntk_game.data.read.contents import Contents
from ntk_game.errors import InputError

_BLOCK_CELLS = 500_000
_START = re.compile(rb"(?i)(\s|%[^\n]*+\n)*+@relation\s")
_ATTRIBUTE = r"""(?im)^\s*@attribute\s+('.*?'|".*?"|\S+)\s+"""


def is_arff(text: bytes) -> bool:
    """Whether the first line after the comments declares a relation."""
    return bool(_START.match(text))


def read_arff(text: bytes) -> Contents:
    """``text`` is UTF-8. Nominal attributes are declared categories, even if they are numbers."""
    source = io.StringIO(_with_known_types(text.decode()), newline=None)
    try:
        # Row by row, because a short file of sparse rows can stand for a huge table.
        parsed = arff.load(source, return_type=arff.DENSE_GEN)
        names = [name for name, _ in parsed["attributes"]]
        blocks = []
        block = []
        for count, row in enumerate(parsed["data"], 1):
            check_shape(count, len(names))
            block.append(row)
            if len(block) * len(names) >= _BLOCK_CELLS:
                blocks.append(pd.DataFrame(block, columns=names))
                block = []
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError) as error:
        line = source.getvalue().count("\n", 0, source.tell() - 1) + 1
        raise InputError(f"It is ARFF, with a fault. {_explained(error, line)}") from None
    rows = pd.concat([*blocks, pd.DataFrame(block, columns=names)], ignore_index=True)
    nominal = tuple(name for name, kind in parsed["attributes"] if isinstance(kind, list))
    return Contents(rows, is_typed=True, categorical=nominal)


def _with_known_types(text: str) -> str:
    """The library knows no dates, cuts integers' decimals, and wants a space after a keyword."""
    head, *rows = re.split(r"(?im)^(?=[ \t]*@data)", text, maxsplit=1)
    head = re.sub(r"(?i)(@relation|@attribute)\s+", r"\1 ", head)
    head = re.sub(_ATTRIBUTE + r"date\b.*", r"@attribute \1 string", head)
    head = re.sub(_ATTRIBUTE + r"(integer|real)\b.*", r"@attribute \1 numeric", head)
    return "".join([head, *rows])


def _explained(error: Exception, line: int) -> str:
    # The library's own formatting trips on a % in the user's line, and has no line for a row.
    template = getattr(error, "message", "Line %d cannot be read.")
    return template.replace("%d", f"{line:,}", 1)[:200]
