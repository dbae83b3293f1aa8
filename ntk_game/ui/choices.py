"""A page's settings: its defaults, overlaid with a link and with the visitor's choices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from ntk_game.analysis.bench import Bench
from ntk_game.data.builtin import BUILT_IN, built_in_table
from ntk_game.errors import InputError
from ntk_game.experiment import OWN_DATA, TABLE_SETTINGS, Experiment
from ntk_game.problems.unused import check_levels, ignored_levels, without_ignored_levels
from ntk_game.settings import Settings, as_text, unknown_setting
from ntk_game.ui.visitor import View, visitor

S = TypeVar("S", bound=Settings)

LIMIT_SECONDS = 600
"""The app refuses any one piece of work that is estimated to take longer."""


@dataclass
class Choices:
    option_classes: Sequence[type[Settings]] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Where this page's experiment differs from `Experiment`'s defaults."""
    pinned: Mapping[str, Any] = field(default_factory=dict)
    """Settings that hold on this page whatever the visitor chose elsewhere."""

    @property
    def experiment(self) -> Experiment:
        """A slack or target that was set for another page's constraint is not part of it."""
        return without_ignored_levels(self._experiment(visitor().settings))

    @property
    def bench(self) -> Bench:
        return _bench(self.experiment)

    def options(self, kind: type[S]) -> S:
        return _subset(kind, visitor().page_options)

    def owner(self, name: str) -> type[Settings]:
        """The class that declares a setting."""
        classes: tuple[type[Settings], ...] = (*self.option_classes, Experiment, View)
        for kind in classes:
            if name in kind.model_fields:
                return kind
        raise InputError(unknown_setting(name, [n for kind in classes for n in kind.model_fields]))

    def value(self, name: str) -> Any:
        kind = self.owner(name)
        if kind is Experiment:
            experiment = self.experiment
            return getattr(experiment.at(experiment.steps), name)
        return getattr(visitor().view if kind is View else self.options(kind), name)

    def choose(self, **values: Any) -> None:
        """Apply all the values, or none of them and queue a message."""
        try:
            self.apply(values)
        except InputError as error:
            visitor().messages.append(f"{error} Nothing was changed.")

    def _experiment(self, settings: Mapping[str, Any]) -> Experiment:
        if "data" in self.pinned and self.pinned["data"] != settings.get("data"):
            settings = {n: v for n, v in settings.items() if n not in TABLE_SETTINGS}
        return Experiment(**{**self.defaults, **settings, **self.pinned})

    def apply(self, values: Mapping[str, Any]) -> None:
        """Like `choose`, but a refusal is raised."""
        me = visitor()
        owners = {name: self.owner(name) for name in values}
        chosen = {name: value for name, value in values.items() if owners[name] is Experiment}
        looks = {name: value for name, value in values.items() if owners[name] is View}
        options = me.page_options | {n: v for n, v in values.items() if n not in chosen | looks}
        for kind in self.option_classes:
            _subset(kind, options)
        view = me.view.replace(**looks)
        if chosen:
            me.settings = self._settings_with(chosen)
        me.view = view
        me.page_options.update(options)

    def _settings_with(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """The visitor's experiment settings after this choice, if a run can begin with them."""
        me = visitor()
        settings = dict(me.settings)
        if "data" in chosen:
            settings = {n: v for n, v in settings.items() if n not in TABLE_SETTINGS}
            if chosen["data"] == OWN_DATA and me.table:
                settings |= me.table.origin.reading.settings
        if "changes" not in chosen:
            # A fresh start goes on with the values that the sliders show.
            settings |= {change.name: change.value for change in settings.pop("changes", ())}
        experiment = self._experiment({**settings, **chosen})
        # A level that is set now must be of use. An earlier one leaves with its constraint.
        left_over = set(ignored_levels(experiment)) - chosen.keys()
        experiment = experiment.with_defaults(left_over)
        check_levels(experiment, chosen)
        _bench(experiment).begin()
        if "constraint" in chosen:
            settings = {name: value for name, value in settings.items() if name not in left_over}
        return settings | {name: getattr(experiment, name) for name in chosen.keys() - self.pinned}

    def read_link(self) -> None:
        """If the address holds parameters that the app did not write, start from those."""
        me, link = visitor(), st.query_params.to_dict()
        if not me.is_new_link(link):
            return
        me.forget_settings()
        me.playback = None
        try:
            self.apply(link)
        except InputError:
            # Keep what can be kept. Mid-run changes are declared last, and so applied last.
            order = list(Experiment.model_fields)
            for name in sorted(link, key=lambda n: order.index(n) if n in order else -1)[:100]:
                try:
                    self.apply({name: link[name]})
                except InputError as error:
                    me.messages.append(f"Part of this link was not used. {error}")

    def write_link(self) -> None:
        """Put everything that differs from the page's defaults into the address bar."""
        me, experiment = visitor(), self.experiment
        values = experiment.differences(self._experiment({}))
        if experiment.data == OWN_DATA:
            values = {name: value for name, value in values.items() if name not in TABLE_SETTINGS}
        for options in (*map(self.options, self.option_classes), me.view):
            values |= options.differences()
        me.replace_link({n: as_text(value) for n, value in values.items() if value is not None})
        if me.link != st.query_params.to_dict():
            st.query_params.from_dict(me.link)


def _subset(kind: type[S], values: Mapping[str, Any]) -> S:
    return kind(**{name: value for name, value in values.items() if name in kind.model_fields})


def _bench(experiment: Experiment) -> Bench:
    """The app's only way to a table, so that no link or upload can name a file on the server."""
    if experiment.data in BUILT_IN:
        return Bench(experiment, built_in_table(experiment.data), limit_seconds=LIMIT_SECONDS)
    if experiment.data != OWN_DATA:
        raise InputError(
            f"data cannot be {experiment.data[:60]!r}. Choose from {', '.join(BUILT_IN)}, or "
            "upload a file under Your data."
        )
    if not (table := visitor().table):
        raise InputError("Uploaded data never travels in a link. Upload it under Your data.")
    return Bench(experiment, table, limit_seconds=LIMIT_SECONDS)
