"""Which setting gives each constraint its level, and which settings a run has no use for."""

from collections.abc import Collection, Mapping
from typing import Any

from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.problems.catalogue import CATALOGUE, chosen_levels, level_setting, named_constraints
from ntk_game.settings import as_text

LEVELS = ("slack", "target")

_ONLY_FOR = {
    "game": ("step_sizes", "eta_xi", "eliminate_xi", "batch_size"),
    "dual-ascent": ("inner_steps", "inner_start"),
}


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


def idle_for_algorithm(experiment: Experiment) -> dict[str, str]:
    """Each setting that this experiment's algorithm does not read, with why."""
    reasons = {
        setting: f"only the algorithm {algorithm} uses it"
        for algorithm, settings in _ONLY_FOR.items()
        if algorithm != experiment.algorithm
        for setting in settings
    }
    if experiment.algorithm == "dual-ascent" and experiment.kappa:
        reasons["kappa"] = "dual ascent has no cap, so only 0 matters"
    return reasons


def idle_settings(experiment: Experiment) -> list[str]:
    """A sentence for each other setting that is given and changes nothing in a training run."""
    names = [name for name, _ in named_constraints(experiment)]
    reasons = idle_for_algorithm(experiment)
    if "counterfactual" not in names:
        reasons["flips"] = "only the counterfactual constraint uses it"
    if experiment.objective == "loss" and names == ["counterfactual"]:
        reasons["surrogates"] = "the counterfactual constraint is smooth and needs none"
    given = experiment.differences()
    return [f"{name} has no effect here: {why}." for name, why in reasons.items() if name in given]
