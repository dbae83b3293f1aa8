"""A data set's summary as people read it, in the app and in the terminal."""

from typing import Any

import pandas as pd

from ntk_game.data.dataset import Dataset
from ntk_game.wording import counted


def headline(summary: dict[str, Any]) -> str:
    """The rows, the positives and the features, in two sentences."""
    inputs = len(summary["numeric"]) + len(summary["categorical"])
    return (
        f"{counted(summary['rows'], 'row')}, of which {summary['positives']:,} "
        f"({summary['positives'] / summary['rows']:.1%}) are positive. The network sees "
        f"{counted(inputs, 'column')}, encoded as d = {summary['features']:,} features."
    )


def group_table(summary: dict[str, Any]) -> pd.DataFrame:
    """One row for each group; or one for everyone, if there are no groups."""
    rows = [
        {
            "Group": name,
            "Rows": counts["rows"],
            "Positive": counts["positives"],
            "Base rate": counts["positives"] / counts["rows"],
            "Compared": "yes" if name in summary["compared"] else "no",
        }
        for name, counts in (summary["groups"] or {"Everyone": summary}).items()
    ]
    return pd.DataFrame(rows)


def column_table(summary: dict[str, Any]) -> pd.DataFrame:
    """One row for each column: how it was read, and what became of its gaps."""
    rows = [
        {
            "Column": name,
            "Read as": column["read_as"],
            "Detail": column["detail"],
            "Missing": summary["missing"].get(name, 0),
            "Treated as": column["missing"],
        }
        for name, column in summary["columns"].items()
    ]
    return pd.DataFrame(rows)


def remarks(dataset: Dataset) -> list[str]:
    """What was skipped, guessed or found suspect in a user's table. Built-in ones need none."""
    if dataset.table.defaults:
        return []
    summary = dataset.summary
    return [*summary["notes"], *summary["guesses"], *cautions(dataset)]


def cautions(dataset: Dataset) -> list[str]:
    """The remarks that bear on how far a result can be trusted."""
    return [] if dataset.table.defaults else dataset.summary["warnings"]
