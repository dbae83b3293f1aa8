"""Which setting gives each constraint its level."""

from collections.abc import Collection, Mapping
from typing import Any

from ntk_game.data.dataset import Dataset
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.problems.rates import Constraint
from ntk_game.settings import as_text
from ntk_game.wording import typed

LEVELS = ("slack", "target")


def _levels_in_use(experiment: Experiment) -> set[str]:
    named = named_constraints(experiment)
    return {level_setting(name, experiment) for name, own_level in named if own_level is None}


def _unused_levels(experiment: Experiment) -> set[str]:
    """Which of ``slack`` and ``target`` no constraint reads."""
    return set(LEVELS) - _levels_in_use(experiment)


def ignored_levels(experiment: Experiment) -> list[str]:
    """Those of them that are nevertheless set."""
    fields = Experiment.model_fields
    unused = sorted(_unused_levels(experiment))
    return [name for name in unused if getattr(experiment, name) != fields[name].default]


def without_ignored_levels(experiment: Experiment) -> Experiment:
    """The same run, with a slack or target that nothing reads back at its default."""
    ignored = ignored_levels(experiment)
    return experiment.with_defaults(ignored) if ignored else experiment


def _why_unused(experiment: Experiment) -> str:
    """Why one of the two levels is not read."""
    used = _levels_in_use(experiment)
    if not named_constraints(experiment):
        return "No built-in constraint is chosen that would use it."
    if not used:
        return f"The constraint {experiment.constraint} has its own level, after the colon."
    return f"The constraint {experiment.constraint} takes its level from {used.pop()}."


def own_levels(experiment: Experiment) -> dict[str, float | None]:
    """Each chosen constraint with its level, or with None if that is its default."""
    return {
        name: None if level == (CATALOGUE[name].default_level or 0) else level
        for name, level in chosen_levels(experiment).items()
    }


def settings_for(levels: Mapping[str, float | None]) -> dict[str, Any]:
    """``constraint``, ``slack`` and ``target`` for these, so that no two share a level.

    None stands for a setting that is left out.
    """
    settings: dict[str, Any] = dict.fromkeys(LEVELS)
    if len(levels) == 1:
        ((name, level),) = levels.items()
        return settings | {"constraint": name, level_setting(name, Experiment()): level}
    items = (
        name if level is None else f"{name}:{as_text(level)}" for name, level in levels.items()
    )
    return settings | {"constraint": ",".join(items) or "none"}


def check_levels(experiment: Experiment, given: Collection[str] = ()) -> None:
    """Refuse a level that would be ignored. ``given`` names the settings that the user typed."""
    named = named_constraints(experiment)
    for name, level in named:
        if any(other == name and own != level for other, own in named):
            raise InputError(f"constraint gives {name} two levels. Name it once.")
    for setting in ignored_levels(experiment):
        value = as_text(getattr(experiment, setting))
        raise InputError(f"{setting} cannot be {value!r}. {_why_unused(experiment)}")
    # A slack of 0 is also the default, which leaves a ceiling at a default of its own.
    if "slack" in given and "target" not in given and "slack" in _unused_levels(experiment):
        for name, level in named:
            if CATALOGUE[name].is_ceiling and level is None and experiment.target is None:
                raise InputError(f"slack cannot be '0' for {name}. For a ceiling of 0, set target.")


def _own_level(name: str, text: str) -> float:
    try:
        return Experiment().replace(slack=text).slack
    except InputError:
        raise InputError(
            f"constraint: the level of {name} cannot be {typed(text)}. Give a number from 0 to 1."
        ) from None


def named_constraints(experiment: Experiment) -> list[tuple[str, float | None]]:
    """Each constraint in the setting, with the level that follows its colon, if one does."""
    named = []
    for item in experiment.constraint.lower().split(","):
        name, _, own_level = item.strip().partition(":")
        if name == "none":
            continue
        if name not in CATALOGUE:
            raise InputError(
                f"constraint cannot be {typed(name)}. Choose from {', '.join(CATALOGUE)} or none."
            )
        named.append((name, _own_level(name, own_level) if own_level else None))
    return named


def level_setting(name: str, experiment: Experiment) -> str:
    """Whether ``slack`` or ``target`` gives a constraint its level. A ceiling takes either."""
    entry = CATALOGUE[name]
    if entry.default_level is None:
        return "slack"
    by_slack = entry.is_ceiling and experiment.target is None and experiment.slack
    return "slack" if by_slack else "target"


def chosen_levels(experiment: Experiment) -> dict[str, float]:
    """Each constraint that the experiment names, with its slack or target."""
    levels = {}
    for name, own_level in named_constraints(experiment):
        shared = getattr(experiment, level_setting(name, experiment))
        candidates = own_level, shared, CATALOGUE[name].default_level
        levels[name] = next(level for level in candidates if level is not None)
    return levels


def chosen_constraints(experiment: Experiment, dataset: Dataset) -> list[Constraint]:
    """Each constraint that the experiment names, built at its level."""
    levels = chosen_levels(experiment)
    return [CATALOGUE[name].build(dataset, level) for name, level in levels.items()]
