"""Find a study by its name."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

from ntk_game import studies
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.problems.levels import check_levels
from ntk_game.settings import unknown_setting
from ntk_game.studies.study import Study
from ntk_game.wording import typed

S = TypeVar("S", bound=Study)


def _descendants(base: type[Study]) -> Iterator[type[Study]]:
    for child in base.__subclasses__():
        yield child
        yield from _descendants(child)


@cache
def all_studies() -> dict[str, type[Study]]:
    """Every subclass of `Study` that has a name, from any module under `studies`."""
    for module in pkgutil.walk_packages(studies.__path__, f"{studies.__name__}."):
        importlib.import_module(module.name)
    return dict(sorted((s.name, s) for s in _descendants(Study) if "name" in vars(s)))


def find_study(name: str) -> type[Study]:
    """A study by a name that a user gave."""
    if name not in all_studies():
        raise InputError(
            f"There is no study {typed(name)}. Choose from {', '.join(all_studies())}."
        )
    return all_studies()[name]


def configure(study: type[S], values: Mapping[str, Any]) -> tuple[S, Experiment]:
    """Sort one flat set of values into the study's options and its experiment's settings."""
    if "seeds" in values and (alias := study.seeds_alias()):
        if alias in values:
            raise InputError(f"seeds and {alias} are one option of {study.name}. Give only one.")
        values = {alias if name == "seeds" else name: value for name, value in values.items()}
    known = [*study.model_fields, *Experiment.model_fields]
    for name in values.keys() - known:
        raise InputError(unknown_setting(name, known))
    options = {name: value for name, value in values.items() if name in study.model_fields}
    settings = {name: value for name, value in values.items() if name not in options}
    experiment = Experiment(**study.experiment_defaults | settings)
    check_levels(experiment, settings)
    return study(**options), experiment
