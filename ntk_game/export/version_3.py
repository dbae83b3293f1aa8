"""Migrations for saved runs of format version 3, which had no weights and one group column."""

from collections.abc import Callable
from typing import Any

import numpy as np


def read_array(read: Callable[[str], np.ndarray], name: str) -> np.ndarray:
    """An array of a split by today's name, where ``read`` knows version 3's."""
    split, _, leaf = name.partition("/")
    return np.ones(len(read(f"{split}/z"))) if leaf == "weight" else read(name)


def summary_for(summary: dict[str, Any]) -> dict[str, Any]:
    """The table's summary, with the keys that it has today."""
    columns = [summary["group"]] if summary["group"] else []
    return summary | {"group_columns": columns, "weight": None, "split": None}
