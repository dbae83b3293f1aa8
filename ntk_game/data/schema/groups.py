"""Who is in which group, and which groups are compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ntk_game.data.limits import MAX_GROUPS
from ntk_game.data.read import cells
from ntk_game.data.read.names import column_position
from ntk_game.data.schema.columns import MISSING, Column, columns_of, find_column
from ntk_game.data.schema.outcome import Outcome, middle_cut, numbers_to_cut
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.settings import as_text
from ntk_game.wording import counted, listed, quoted

NO_GROUP = "none"
"""The value of ``group`` that turns off a default or guessed group column."""
FEWEST_POSITIVES = 2
"""One for the training rows and one for the test rows."""
SMALL_GROUP = 30
MOST_LISTED = 100

_PROTECTED = (
    "sex|gender|geschlecht|sexe|sexo",
    "race|ethnic[a-z]*",
    "group",
    "religion|nationality",
    "marital",
    "age",
)


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each row's group, and what was guessed or found doubtful on the way."""

    index: np.ndarray
    """(n,) positions in ``compared``, or −1."""
    column: str | None = None
    threshold: float | None = None
    compared: tuple[str, ...] = ()
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    """Rows and positives of every group, compared or not, up to `MOST_LISTED` of the latter."""
    guesses: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def choose_groups(experiment: Experiment, table: Table, outcome: Outcome) -> Grouping:
    """From the experiment, else the table's defaults, else a guess. There may be no groups."""
    column, cut, wanted = named_group(experiment, table, outcome.label, outcome)
    if not column:
        if wanted or cut is not None:
            raise InputError("groups and group_threshold need a group column. Set group too.")
        return Grouping(np.full(len(table.frame), -1))
    if column.name == outcome.label:
        raise InputError(f"group and label are both {quoted(column.name)}. Choose two columns.")
    guesses = []
    if not experiment.group and column.name != table.defaults.get("group"):
        at = "" if cut is None else f", cut at {as_text(cut)}"
        guesses.append(f"Guessed that the group column is {quoted(column.name)}{at}.")
    member = members(column, cut)
    counts = count_groups(member, outcome)
    compared = _compared(column, counts, wanted)
    index = pd.Index(compared).get_indexer(member.categories)[member.codes]
    shown = counts.index.isin([*compared, MISSING]) | (np.arange(len(counts)) < MOST_LISTED)
    warnings = [
        _few_positives(group, positives)
        for group, positives in counts["positives"][list(compared)].items()
        if positives < SMALL_GROUP
    ]
    if outside := int((outcome.known & (index < 0)).sum()):
        others = listed(counts.index.difference(compared, sort=False), 4)
        warnings.append(
            f"{quoted(column.name)} is {others} in {counted(outside, 'row')}. These are used for "
            "training and testing, but their group is not compared."
        )
    return Grouping(
        index=index,
        column=column.name,
        threshold=cut,
        compared=compared,
        counts=counts[shown].to_dict("index"),
        guesses=guesses,
        warnings=warnings,
    )


def _few_positives(group: str, positives: int) -> str:
    if not positives:
        return f"The group {quoted(group)} has no positive rows, so it has no recall."
    rows = counted(positives, "positive row")
    return f"The group {quoted(group)} has only {rows}, so its recall is noisy."


def named_group(
    experiment: Experiment, table: Table, label: str, outcome: Outcome | None
) -> tuple[Column | None, float | None, tuple[str, ...]]:
    """The group column, its cut, and the groups asked for, if any. A guess needs an outcome."""
    name = experiment.group
    cut = experiment.group_threshold
    wanted = experiment.groups
    default = table.defaults.get("group")
    if not name and default != label:
        name = default
    if not name and outcome and (guess := _guess_group(experiment, table, outcome)):
        cut = usual_cut(guess) if cut is None else cut
        return guess, cut, wanted or _comparable(count_groups(members(guess, cut), outcome))
    if not name or (name.lower() == NO_GROUP and column_position(name, table.frame.columns) < 0):
        return None, cut, wanted
    column = find_column(experiment, table, "group", name)
    if column.name == default and cut is None:
        wanted = wanted or tuple(table.defaults.get("groups", ()))
    return column, cut, wanted


def members(column: Column, cut: float | None) -> pd.Categorical:
    """Each row's group."""
    if cut is None:
        return column.categories
    numbers = numbers_to_cut(column, "group_threshold", cut)
    names = [f"{column.name} < {as_text(cut)}", f"{column.name} ≥ {as_text(cut)}", MISSING]
    return pd.Categorical.from_codes(np.where(np.isnan(numbers), 2, numbers >= cut), names)


def count_groups(member: pd.Categorical, outcome: Outcome) -> pd.DataFrame:
    """Rows and positives for each group, largest first."""
    counts = pd.DataFrame(
        {
            name: np.bincount(member.codes[chosen], minlength=len(member.categories))
            for name, chosen in (("rows", outcome.known), ("positives", outcome.is_positive))
        },
        member.categories,
    )
    return counts[counts["rows"] > 0].sort_values("rows", ascending=False, kind="stable")


def _comparable(counts: pd.DataFrame) -> tuple[str, ...]:
    """The largest groups that have enough positive rows."""
    able = counts.index[(counts["positives"] >= FEWEST_POSITIVES) & (counts.index != MISSING)]
    return tuple(sorted(able[:MAX_GROUPS]))


def usual_cut(column: Column) -> float | None:
    """Where to cut a column that has too many numbers for each to be a group."""
    many_numbers = column.numbers is not None and column.distinct > MAX_GROUPS
    return middle_cut(column) if many_numbers else None


def _guess_group(experiment: Experiment, table: Table, outcome: Outcome) -> Column | None:
    """A column with the name of a protected attribute, if its groups can be compared."""
    for pattern in _PROTECTED:
        for name, column in columns_of(experiment, table).items():
            named = re.search(rf"(?i)(?<![a-z])({pattern})(?![a-z])", name)
            if named and name != outcome.label and not column.unfit:
                counts = count_groups(members(column, usual_cut(column)), outcome)
                if len(_comparable(counts)) >= 2:
                    return column
    return None


def _compared(column: Column, counts: pd.DataFrame, wanted: Sequence[str]) -> tuple[str, ...]:
    title = quoted(column.name)
    if wanted:
        found = cells.positions(cells.words(wanted).fill_null(MISSING), cells.words(counts.index))
        if (found < 0).any():
            raise InputError(
                f"groups cannot include {quoted(wanted[int(found.argmin())])}: {title} has no such "
                f"group. Choose from {listed(counts.index, MAX_GROUPS)}."
            )
        names = list(dict.fromkeys(counts.index[found]))
    else:
        names = sorted(counts.index.drop(MISSING, errors="ignore"))
    if len(names) > MAX_GROUPS:
        cut = "" if column.numbers is None else ", or cut the numbers in two with group_threshold"
        raise InputError(
            f"group {title} gives {len(names):,} groups, and at most {MAX_GROUPS} can be compared. "
            f"Name the ones to compare in groups{cut}."
        )
    if len(names) < 2:
        raise InputError(
            f"{'groups' if wanted else 'group'} gives fewer than two groups of {title} to compare. "
            f"Choose two or more, another group column, or {NO_GROUP} for group."
        )
    return tuple(names)
