"""Who is in which group, and which groups are compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ntk_game.data.limits import MAX_GROUPS
from ntk_game.data.read import cells
from ntk_game.data.read.names import column_position
from ntk_game.data.schema.columns import MISSING, Column, find_column, free_columns
from ntk_game.data.schema.outcome import Outcome, middle_cut, numbers_to_cut
from ntk_game.data.schema.weights import Weights
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.settings import as_text
from ntk_game.typed_lists import split_commas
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
    columns: tuple[str, ...] = ()
    threshold: float | None = None
    cut_column: str | None = None
    """The one of ``columns`` that the threshold cuts in two."""
    compared: tuple[str, ...] = ()
    counts: dict[str, dict[str, float]] = field(default_factory=dict)
    """Rows and positives of every group, compared or not, up to `MOST_LISTED` of the latter."""
    guesses: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def setting(self) -> str | None:
        """The value of ``group`` that names these columns."""
        return group_setting(self.columns)


def group_setting(columns: Sequence[str]) -> str | None:
    """Undo `group_names`."""
    return as_text(list(columns)) if len(columns) > 1 else next(iter(columns), None)


def choose_groups(
    experiment: Experiment, table: Table, outcome: Outcome, weights: Weights
) -> Grouping:
    """From the experiment, else the table's defaults, else a guess. There may be no groups."""
    columns, cut, wanted = named_group(experiment, table, outcome.label, outcome)
    if not columns:
        if wanted or cut is not None:
            raise InputError("groups and group_threshold need a group column. Set group too.")
        return Grouping(np.full(len(table.frame), -1))
    names = tuple(column.name for column in columns)
    title = " and ".join(map(quoted, names))
    if outcome.label in names:
        raise InputError(f"group and label are both {quoted(outcome.label)}. Choose two columns.")
    guesses = []
    if not experiment.group and names[0] != table.defaults.get("group"):
        at = "" if cut is None else f", cut at {as_text(cut)}"
        guesses.append(f"Guessed that the group column is {title}{at}.")

    member = members(columns, cut)
    counts = count_groups(member, outcome)
    compared = _compared(columns, title, counts, wanted)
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
            f"{title} {'is' if len(names) == 1 else 'are'} {others} in {counted(outside, 'row')}. "
            "These are used for training and testing, but their group is not compared."
        )
    if weights.column:
        counts["weight"] = _totals(member, weights.values)
        counts["positive_weight"] = _totals(member, weights.values * outcome.is_positive)
    return Grouping(
        index=index,
        columns=names,
        threshold=cut,
        cut_column=None if cut is None else column_to_cut(columns).name,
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
) -> tuple[list[Column], float | None, tuple[str, ...]]:
    """The group columns, their cut, and the groups asked for, if any. A guess needs an outcome."""
    name = experiment.group
    cut = experiment.group_threshold
    wanted = experiment.groups
    default = table.defaults.get("group")
    if not name and default != label:
        name = default
    if not name and outcome and (guess := _guess_group(experiment, table, outcome)):
        cut = usual_cut(guess) if cut is None else cut
        return [guess], cut, wanted or _comparable(count_groups(members([guess], cut), outcome))
    if not name:
        return [], cut, wanted

    found = (find_column(experiment, table, "group", part) for part in group_names(name, table))
    columns = list(dict.fromkeys(found))
    if [column.name for column in columns] == [default] and cut is None:
        wanted = wanted or tuple(table.defaults.get("groups", ()))
    if len(columns) > 1 and outcome and not wanted:
        wanted = _with_both_outcomes(count_groups(members(columns, cut), outcome))
    return columns, cut, wanted


def group_names(setting: str, table: Table) -> list[str]:
    """The columns that ``group`` names. A column's own name may hold a comma."""
    if column_position(setting, table.frame.columns) >= 0:
        return [setting]
    if setting.lower() == NO_GROUP:
        return []
    try:
        return [name for name in split_commas(setting) if name] or [setting]
    except ValueError:
        return [setting]


def column_to_cut(columns: Sequence[Column]) -> Column:
    """The one to which ``group_threshold`` applies: that with the most distinct numbers."""
    return max(columns, key=lambda column: 0 if column.numbers is None else column.distinct)


def members(columns: Sequence[Column], cut: float | None) -> pd.Categorical:
    """Each row's group, such as "Asian & Female". A gap in any of the columns is `MISSING`."""
    cut_column = None if cut is None else column_to_cut(columns)
    if len(columns) == 1:
        return columns[0].categories if cut is None else _halves(columns[0], cut)
    parts = [
        _halves(column, cut) if cut is not None and column is cut_column else _named_values(column)
        for column in columns
    ]
    first, *others = (pd.Series(part).astype(cells.TEXT).mask(part == MISSING) for part in parts)
    return pd.Categorical(first.str.cat(others, sep=" & ").fillna(MISSING))


def _halves(column: Column, cut: float) -> pd.Categorical:
    numbers = numbers_to_cut(column, "group_threshold", cut)
    names = [f"{column.name} < {as_text(cut)}", f"{column.name} ≥ {as_text(cut)}", MISSING]
    return pd.Categorical.from_codes(np.where(np.isnan(numbers), 2, numbers >= cut), names)


def _named_values(column: Column) -> pd.Categorical:
    """Beside another column's value, a bare number would not say what it counts."""
    if not cells.holds_numbers(column.raw):
        return column.categories
    return column.categories.rename_categories(
        lambda value: value if value == MISSING else f"{column.name} {value}"
    )


def _totals(member: pd.Categorical, weights: np.ndarray) -> pd.Series:
    return pd.Series(np.bincount(member.codes, weights, len(member.categories)), member.categories)


def count_groups(member: pd.Categorical, outcome: Outcome) -> pd.DataFrame:
    """Rows and positives for each group, largest first."""
    chosen = {"rows": outcome.known, "positives": outcome.is_positive}
    counts = pd.DataFrame({name: _totals(member, own) for name, own in chosen.items()}).astype(int)
    return counts[counts["rows"] > 0].sort_values("rows", ascending=False, kind="stable")


def _with_both_outcomes(counts: pd.DataFrame) -> tuple[str, ...]:
    """Combining columns nearly always leaves some groups with too few rows to measure a rate on."""
    return _comparable(counts[counts["rows"] - counts["positives"] >= FEWEST_POSITIVES])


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
        for column in free_columns(experiment, table):
            named = re.search(rf"(?i)(?<![a-z])({pattern})(?![a-z])", column.name)
            if named and column.name != outcome.label and not column.unfit:
                counts = count_groups(members([column], usual_cut(column)), outcome)
                if len(_comparable(counts)) >= 2:
                    return column
    return None


def _compared(
    columns: Sequence[Column], title: str, counts: pd.DataFrame, wanted: Sequence[str]
) -> tuple[str, ...]:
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
        has_numbers = column_to_cut(columns).numbers is not None
        cut = ", or cut the numbers in two with group_threshold" if has_numbers else ""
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
