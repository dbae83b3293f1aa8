"""A study is a recipe for figures. With an experiment, it is all that is needed to redo them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Chart
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.settings import Settings, as_text, setting
from ntk_game.training.idle_settings import idle_for_algorithm
from ntk_game.wording import LONGEST

OWN_VALUES = "the study tries values of its own"
NOT_TRAINED = "nothing is trained"
COUNTS_SEEDS = ("seeds", "map_seeds", "splits", "repeats", "starts")
"""The names that a study may give to its number of seeds."""


class Typeset(NamedTuple):
    """A table as a paper would print it."""

    table: pd.DataFrame
    caption: str


@dataclass(frozen=True, eq=False)
class Report:
    """What a study found. Keys are short, stable names, which exports refer to."""

    charts: dict[str, Chart] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    """Findings as plain sentences, with this study's numbers."""
    numbers: dict[str, Any] = field(default_factory=dict)
    """Headline values, for lessons and tests."""
    typeset: dict[str, Typeset] = field(default_factory=dict)
    """The tables that can be exported as LaTeX, as they are then printed."""

    def flat_numbers(self) -> dict[str, float]:
        """The single numbers among ``numbers``, under names such as ``last.test_accuracy``."""
        return _flattened(self.numbers)


def _flattened(numbers: Mapping[Any, Any], prefix: str = "") -> dict[str, float]:
    flat: dict[str, float] = {}
    for key, value in numbers.items():
        name = f"{prefix}{key}".replace("-", "_")
        if isinstance(value, Mapping):
            flat |= _flattened(value, f"{name}.")
        elif isinstance(value, int | float | np.number):
            flat[name] = float(value)
    return flat


class Study(Settings):
    """Its fields are its options: declare them with `setting`, and bound every one.

    Their names are link parameters and flags, so they must differ from the experiment's.
    """

    name: ClassVar[str]
    """What ``ntk-game study`` and `ntk_game.study` call it."""
    chart_names: ClassVar[tuple[str, ...]] = ()
    table_names: ClassVar[tuple[str, ...]] = ()
    typeset_names: ClassVar[tuple[str, ...]] = ()
    """All that its report may hold, so that a slip is refused before the work. N is any number."""
    experiment_defaults: ClassVar[dict[str, Any]] = {}
    """Where its experiment's defaults differ from `Experiment`'s."""

    is_long: ClassVar[bool] = False
    """Whether it trains many runs. The app then has it worked out in a worker process."""
    sets_itself: ClassVar[tuple[str, ...]] = ()
    """The experiment settings for which it tries values of its own."""
    reads_only: ClassVar[tuple[str, ...] | None] = None
    """For a study that trains nothing: the only experiment settings that matter to it."""

    @property
    def seed_count(self) -> int:
        """How many seeds it may use, counting up from the experiment's."""
        return max(getattr(self, option, 1) for option in COUNTS_SEEDS)

    @classmethod
    def seeds_alias(cls) -> str | None:
        """Its own word for the number of seeds that it compares, for which ``seeds`` may stand."""
        return next((name for name in ("splits", "repeats") if name in cls.model_fields), None)

    def first_look(self) -> Self:
        """The same on as few seeds as it allows. Its runs are among this study's own."""
        option = self.seeds_alias() or "seeds"
        if not (declared := type(self).model_fields.get(option)):
            return self
        (fewest,) = (rule.ge for rule in declared.metadata if hasattr(rule, "ge"))
        return self.replace(**{option: fewest})

    def unused(self, experiment: Experiment) -> dict[str, str]:
        """Each experiment setting that cannot change the report, with why."""
        if self.reads_only is not None:
            return dict.fromkeys(Experiment.model_fields.keys() - self.reads_only, NOT_TRAINED)
        return idle_for_algorithm(experiment) | dict.fromkeys(self.sets_itself, OWN_VALUES)

    def idle_settings(self, experiment: Experiment) -> dict[str, str]:
        """A sentence for each of those that is given."""
        reasons = self.unused(experiment)
        given = experiment.without_folder().differences(Experiment(**self.experiment_defaults))
        return {
            name: f"{Experiment.title_of(name)} = {as_text(value)[:LONGEST]} is not used "
            f"here: {reasons[name]}."
            for name, value in given.items()
            if name in reasons
        }

    @classmethod
    def may_draw(cls, name: str) -> bool:
        """Whether its report can have a chart of this name."""
        return name in cls.chart_names or re.sub(r"-\d+$", "-N", name) in cls.chart_names

    def report(self, runner: Runner) -> Report:
        """Do the work. The runner has the experiment, and shows the progress."""
        raise NotImplementedError


def refuse_if_unconstrained(runner: Runner) -> None:
    """For a study that has nothing to show without a constraint."""
    if not runner.begin().task.constraints:
        raise InputError("constraint is none, and this needs one. Choose one, such as recall.")


def refuse_if_split_is_given(runner: Runner) -> None:
    """For a study of how much the luck of the split matters."""
    if runner.experiment.split:
        raise InputError(
            "This draws several splits, and your split column allows only one. Unset split."
        )


def splits_setting(default: int = 10) -> Any:
    """The option of every study that repeats one run over several splits."""
    return setting(
        default,
        "Splits",
        "Each seed splits the table anew, unless a column gives the split.",
        ge=2,
        le=100,
        stops=(2, 3, 5, 10, 20, 50),
    )
