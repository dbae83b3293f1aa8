"""What an address means on one page. Nothing here remembers anything but the browser's tables."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ntk_game.data.builtin import BUILT_IN, built_in_table
from ntk_game.data.dataset import load_dataset
from ntk_game.errors import InputError
from ntk_game.experiment import OWN_DATA, TABLE_SETTINGS, Experiment
from ntk_game.problems.levels import check_levels
from ntk_game.runner.runner import Runner
from ntk_game.settings import Settings, as_text, unknown_setting
from ntk_game.studies.study import Study
from ntk_game.ui.frame.table_store import KEPT_HOURS, OwnData, TableStore
from ntk_game.ui.frame.visitor import Link, View
from ntk_game.wording import typed

TABLE = "table"
"""The parameter that holds the key of a visitor's own table."""
OF_THE_DATA = ("data", TABLE, *TABLE_SETTINGS)
FOLLOWING = ("width", "radius", "kappa", "seed")
"""With the data, these follow a visitor who has set them. All others stay on their page."""
LIMIT_SECONDS = 600
"""The app refuses any one piece of work that is estimated to take longer."""


class GoneError(InputError):
    """The address names a table that this browser does not have."""

    def __init__(self) -> None:
        super().__init__(
            "This page is about a table that is not here, so nothing is trained. Your own data "
            "never travels in a link. It stays with the browser that sent it, for "
            f"{KEPT_HOURS} hours after the last visit and while the server has room."
        )


@dataclass
class PageSettings:
    """The settings that one page knows."""

    option_classes: Sequence[type[Settings]] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Where this page's experiment differs from `Experiment`'s defaults."""
    pinned: Mapping[str, Any] = field(default_factory=dict)
    """Settings that this page fixes."""
    sections: Mapping[str, type[Study]] = field(default_factory=dict)
    """The sections that show a study with defaults of its own. It is an option class too."""

    def at(self, link: Mapping[str, Any]) -> "PageSettings":
        """Under the defaults of the link's section."""
        if not (study := self.sections.get(link.get("section", ""))):
            return self
        classes = (study, *self.option_classes)
        return PageSettings(classes, study.experiment_defaults, self.pinned)

    @property
    def classes(self) -> tuple[type[Settings], ...]:
        """Where a name is looked for, in order."""
        return (*self.option_classes, Experiment, View)

    def owner(self, name: str) -> type[Settings]:
        """The class that declares a setting."""
        for kind in self.classes:
            if name in kind.model_fields:
                return kind
        known = [name for kind in self.classes for name in kind.model_fields]
        raise InputError(unknown_setting(name, known))

    def takes(self, name: str) -> bool:
        """Whether the visitor decides this experiment setting here."""
        name = "data" if name == TABLE else name
        return self.owner(name) is Experiment and name not in self.pinned

    def experiment(self, link: Mapping[str, Any], tables: TableStore) -> Experiment:
        """The page's defaults, then the table's roles, the link and what is pinned."""
        own = own_data(link, tables)
        given = {name: value for name, value in link.items() if name != TABLE and self.takes(name)}
        defaults = self.at(link).defaults
        return Experiment(**{**defaults, **(own.roles if own else {}), **given, **self.pinned})

    def runner(self, link: Mapping[str, Any], tables: TableStore) -> Runner:
        """The app's only way to a table, so that no link can name a file on the server."""
        experiment = self.experiment(link, tables)
        if experiment.data in BUILT_IN:
            return Runner(experiment, built_in_table(experiment.data), limit_seconds=LIMIT_SECONDS)
        if experiment.data != OWN_DATA:
            raise InputError(
                f"data cannot be {typed(experiment.data)}. Choose from {', '.join(BUILT_IN)}, or "
                "upload a file under Your data."
            )
        if not (own := own_data(link, tables)):
            raise GoneError
        return Runner(experiment, own.table, limit_seconds=LIMIT_SECONDS)

    def link_for(self, values: Mapping[str, Any], tables: TableStore) -> Link:
        """The shortest link that means these values, in which None is a default. Refuses slips."""
        given = {name: value for name, value in values.items() if value is not None}
        for name in given.keys() - {TABLE}:
            is_fixed = self.owner(name) is Experiment and name in self.pinned
            if is_fixed and as_text(given[name]) != as_text(self.pinned[name]):
                raise InputError(f"This page fixes its own settings, such as {name}.")
        if given.get("data") == OWN_DATA and TABLE not in given:
            given[TABLE] = next(reversed(tables.latest()), None)
        experiment = self.experiment(given, tables)
        check_levels(experiment, given)
        link = self._data_part(given, tables)
        # A setting that follows the visitor is kept at its default too: other pages have others.
        changed = experiment.differences(self.experiment(part_of(given, ["section"]), tables))
        named = changed.keys() | part_of(given, FOLLOWING).keys()
        for name, value in experiment:
            if name in named and name not in OF_THE_DATA and self.takes(name):
                link[name] = value
        for kind in self.option_classes:
            link |= kind.of(given).differences()
        link |= View.of(given).differences()
        return {name: as_text(value) for name, value in link.items() if value is not None}

    def _data_part(self, given: Mapping[str, Any], tables: TableStore) -> dict[str, Any]:
        """A built-in table's roles are spelled out. Those of an own one hide behind its key."""
        if not self.takes("data") or given.keys().isdisjoint(OF_THE_DATA):
            return {}
        try:
            runner = self.runner(given, tables)
        except GoneError:
            return {"data": OWN_DATA, TABLE: str(given.get(TABLE) or "")[:40] or None}
        experiment = runner.experiment
        load_dataset(experiment, runner.table)  # refuses roles that do not fit the table
        roles = part_of(experiment.differences(), TABLE_SETTINGS)
        if own := own_data(given, tables):
            return {"data": OWN_DATA, TABLE: tables.put(own.with_roles(roles))}
        return {"data": experiment.data, **roles}


def own_data(link: Mapping[str, Any], tables: TableStore) -> OwnData | None:
    """The visitor's own table that a link names, if they still have it."""
    return tables.find(link.get(TABLE)) if link.get("data") == OWN_DATA else None


def part_of(values: Mapping[str, Any], names: Container[str]) -> dict[str, Any]:
    """The values that have these names."""
    return {name: value for name, value in values.items() if name in names}


def without(values: Mapping[str, Any], names: Container[str]) -> dict[str, Any]:
    """The values that have other names."""
    return {name: value for name, value in values.items() if name not in names}
