"""A data set's summary as people read it, in the app and in the terminal."""

from typing import Any

import pandas as pd

from ntk_game.data.dataset import Dataset
from ntk_game.data.split import SPLIT_WORDS
from ntk_game.wording import counted, quoted

WEIGHT_TITLES = {"weight": "Weight", "positive_weight": "Positive weight"}


def everyone(summary: dict[str, Any]) -> dict[str, Any]:
    """The counts that each group has, for the whole table."""
    return {"rows": summary["rows"], "positives": summary["positives"], **(summary["weight"] or {})}


def base_rate(counts: dict[str, Any]) -> float:
    """The share of a group that is positive, by weight if there are weights."""
    if "weight" in counts:
        return counts["positive_weight"] / counts["weight"]
    return counts["positives"] / counts["rows"]


def division(dataset: Dataset) -> str:
    """How many rows each split has, as a sentence."""
    sizes = [f"{len(split.z):,} {SPLIT_WORDS[name]}" for name, split in dataset.splits.items()]
    column = dataset.summary["split"]
    how = f"as {quoted(column)} says" if column else "at random"
    return f"Split {how} into {', '.join(sizes[:-1])} and {sizes[-1]} rows."


def headline(summary: dict[str, Any]) -> str:
    """The rows, the positives and the features, in two sentences."""
    inputs = len(summary["numeric"]) + len(summary["categorical"])
    share = f"{base_rate(everyone(summary)):.1%}{' by weight' if summary['weight'] else ''}"
    return (
        f"{counted(summary['rows'], 'row')}, of which {summary['positives']:,} "
        f"({share}) are positive. The network sees "
        f"{counted(inputs, 'column')}, encoded as d = {summary['features']:,} features."
    )


def group_table(summary: dict[str, Any]) -> pd.DataFrame:
    """One row for each group; or one for everyone, if there are no groups."""
    rows = [
        {
            "Group": name,
            "Rows": counts["rows"],
            "Positive": counts["positives"],
            **{title: counts[key] for key, title in WEIGHT_TITLES.items() if key in counts},
            "Base rate": base_rate(counts),
            "Compared": "yes" if name in summary["compared"] else "no",
        }
        for name, counts in (summary["groups"] or {"Everyone": everyone(summary)}).items()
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
    """What was skipped, guessed or found suspect in a user's table."""
    if _is_as_shipped(dataset):
        return []
    summary = dataset.summary
    return [*summary["notes"], *summary["guesses"], *cautions(dataset)]


def cautions(dataset: Dataset) -> list[str]:
    """The remarks that bear on how far a result can be trusted."""
    return [] if _is_as_shipped(dataset) else dataset.summary["warnings"]


def _is_as_shipped(dataset: Dataset) -> bool:
    """A built-in table needs no remarks, until its groups are combined or its rows weighed."""
    summary = dataset.summary
    is_plain = len(summary["group_columns"]) < 2 and not summary["weight"]
    return bool(dataset.table.defaults) and is_plain
