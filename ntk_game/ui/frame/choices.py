"""How a page's address changes: by a link, by the menu, or by a control."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from ntk_game.changes import Change
from ntk_game.errors import InputError
from ntk_game.experiment import OWN_DATA, TABLE_SETTINGS, Experiment
from ntk_game.problems.levels import LEVELS, named_constraints, own_levels, settings_for
from ntk_game.runner.runner import Runner
from ntk_game.settings import Settings, as_text
from ntk_game.training.obstacles import workable
from ntk_game.ui.frame import browser
from ntk_game.ui.frame.address import FOLLOWING, OF_THE_DATA, TABLE, PageSettings, part_of, without
from ntk_game.ui.frame.visitor import Link, View, visitor

S = TypeVar("S", bound=Settings)

MOST_PARAMETERS = 100


@dataclass
class Choices:
    """The settings of the open page, read from its link and written back to it."""

    page_settings: PageSettings
    trains: bool = True
    """Whether the page shows runs of the visitor's experiment."""
    path: str = field(default_factory=lambda: visitor().path)
    _resolved: dict[str, tuple[Runner, list[str]]] = field(default_factory=dict)

    @property
    def runner(self) -> Runner:
        """For the link's experiment, with constraints that cannot be used replaced."""
        return self._resolve(visitor().link)[0]

    @property
    def experiment(self) -> Experiment:
        """The runner's."""
        return self.runner.experiment

    @property
    def stand_ins(self) -> list[str]:
        """A sentence on each constraint that had to give way to another."""
        return self._resolve(visitor().link)[1]

    def options(self, kind: type[S]) -> S:
        """The link's values of one class of settings."""
        return kind.of(visitor().link)

    def owner(self, name: str) -> type[Settings]:
        """The class that declares a setting, for the section that is open."""
        return self.page_settings.at(visitor().link).owner(name)

    def value(self, name: str) -> Any:
        """A setting as it stands at the step that is on screen."""
        kind = self.owner(name)
        if kind is not Experiment:
            return getattr(self.options(kind), name)
        experiment = self.experiment
        return getattr(experiment.at(int(visitor().link.get("at", experiment.steps))), name)

    def fix(self, experiment: Experiment) -> None:
        """For a page that works out its own experiment from its options."""
        self.page_settings = replace(self.page_settings, pinned=dict(experiment))
        self._resolved.clear()

    def _resolve(self, link: Link) -> tuple[Runner, list[str]]:
        if (key := repr(link)) not in self._resolved:
            runner = self.page_settings.runner(link, visitor().tables)
            experiment, notes = workable(runner.experiment, runner.dataset)
            self._resolved[key] = replace(runner, experiment=experiment), notes
        return self._resolved[key]

    # A control

    def choose(self, **values: Any) -> None:
        """Apply all the values, or none of them and queue a message."""
        if self.path != visitor().path:
            return  # a browser may still send the controls of a page that it has just left
        try:
            self.apply(values)
        except InputError as error:
            visitor().has_acted = True
            visitor().messages.append(("warning", f"{error} Nothing was changed."))

    def apply(self, values: Mapping[str, Any]) -> None:
        """Like `choose`, but a refusal is raised."""
        me = visitor()
        link, notes = self._link_after(values)
        # Data is never refused over settings that do not suit it. The page then asks for others.
        changes_the_run = any(map(self.page_settings.takes, values)) and "data" not in values
        if changes_the_run and (refusal := self._refusal(link)) and not self._refusal(me.link):
            raise InputError(refusal)
        self._adopt(link, chosen=values.keys())
        me.has_acted = True
        for note in notes:
            me.tell(note)

    def refusal_of(self, **values: Any) -> str:
        """Why choosing these would be refused. Empty if it would not."""
        try:
            link, _ = self._link_after(values)
        except InputError as error:
            return str(error)
        return "" if self._refusal(visitor().link) else self._refusal(link)

    def _refusal(self, link: Link) -> str:
        """Why no run can begin with this link."""
        try:
            if self.trains:
                runner, _ = self._resolve(link)
                runner.begin()
        except InputError as error:
            return str(error)
        return ""

    def _link_after(self, values: Mapping[str, Any]) -> tuple[Link, list[str]]:
        """The link, and a sentence on whatever else these values took out of it."""
        me = visitor()
        link: dict[str, Any] = me.link
        if "data" in values:
            link = without(link, OF_THE_DATA) | me.roles.get(values["data"], {})
        link = link | dict(values)
        if "constraint" in values and values.keys().isdisjoint(LEVELS):
            link |= self._with_own_levels(values["constraint"])
        notes: list[str] = []
        if "changes" in me.link and "changes" not in values:
            link["changes"], notes = self._changes_after(values)
        return self.page_settings.link_for(link, me.tables), notes

    def _with_own_levels(self, constraint: str) -> dict[str, Any]:
        """A level stays with its constraint, and leaves with it."""
        kept = own_levels(self.experiment)
        named = named_constraints(Experiment(constraint=constraint))
        return settings_for({name: kept.get(name) if own is None else own for name, own in named})

    def _changes_after(self, values: Mapping[str, Any]) -> tuple[list[Change], list[str]]:
        """Mid-run changes stay, unless their setting is set afresh or the run ends before them."""
        experiment = self.page_settings.experiment(visitor().link, visitor().tables)
        steps = int(values.get("steps") or experiment.steps)
        kept = []
        notes = []
        for change in experiment.changes:
            if change.name in values:
                notes.append(f"{in_words(change)} is gone: it now has one value throughout.")
            elif change.step >= steps:
                notes.append(f"{in_words(change)} is gone: the run now ends before that.")
            else:
                kept.append(change)
        return kept, notes

    # An address

    def arrive(self) -> None:
        """Bring the link in line with the address, or the address with the link."""
        me = visitor()
        address = st.query_params.to_dict()
        by_history = browser.came_by_history()
        is_other_page = me.link_path != me.path
        if is_other_page and me.link_path is not None and not address and not by_history:
            self._start_over(self._link_from_menu(), chosen=())
        # A control that is used twice in a row may send the address from before the first time.
        elif is_other_page or by_history or (address != me.link and not me.has_acted):
            self._start_over(self._usable_part(address), chosen=(*FOLLOWING, "data"))
        me.has_acted = False

    def write_address(self) -> None:
        """Show the link in the browser's address bar."""
        if visitor().link != st.query_params.to_dict():
            st.query_params.from_dict(visitor().link)

    def show_step(self, step: int | None) -> None:
        """Put the timeline's position in the link. Slow motion counts its moves from there."""
        me = visitor()
        if me.link.get("at") != (None if step is None else str(step)):
            at = {} if step is None else {"at": str(step)}
            self._adopt(without(me.link, ("at", "move")) | at, chosen=())

    def _start_over(self, link: Link, chosen: Container[str]) -> None:
        me = visitor()
        me.playback = None
        me.draft = None
        self._adopt(link, chosen)

    def _adopt(self, link: Link, chosen: Container[str]) -> None:
        """``chosen`` names what the visitor has just decided, and so takes along to other pages."""
        me = visitor()
        me.link = link
        me.left_at[me.path] = link
        me.link_path = me.path
        decided = [name for name in FOLLOWING if name in chosen]
        if any(name in chosen for name in OF_THE_DATA):
            decided += OF_THE_DATA
        names = {*View.model_fields, *filter(self.page_settings.takes, decided)}
        me.carried = without(me.carried, names) | part_of(link, names)
        if link.get("data", OWN_DATA) != OWN_DATA:
            me.roles[link["data"]] = part_of(link, TABLE_SETTINGS)

    def _usable_part(self, address: Link) -> Link:
        """The link of an address, with a message on each part that is a slip."""
        me = visitor()
        try:
            return self.page_settings.link_for(address, me.tables)
        except InputError:
            pass
        # Mid-run changes are declared last, and so are tried after the steps that they need.
        order = {name: place for place, name in enumerate((TABLE, *Experiment.model_fields))}
        kept: Link = {}
        for name in sorted(address, key=lambda name: order.get(name, -1))[:MOST_PARAMETERS]:
            try:
                self.page_settings.link_for(kept | {name: address[name]}, me.tables)
            except InputError as error:
                me.messages.append(("error", f"Part of this link was not used. {error}"))
            else:
                kept[name] = address[name]
        return self.page_settings.link_for(kept, me.tables)

    def _link_from_menu(self) -> Link:
        """The page as it was left, with what the visitor carries, where the page can use it."""
        me = visitor()
        page_settings = self.page_settings
        link = without(me.left_at.get(me.path, {}), View.model_fields)
        link |= part_of(me.carried, View.model_fields)
        if "data" in me.carried and page_settings.takes("data"):
            link = without(link, OF_THE_DATA) | part_of(me.carried, OF_THE_DATA)
        following = {
            name: value
            for name, value in part_of(me.carried, FOLLOWING).items()
            if page_settings.takes(name)
        }
        if not following or not self._refusal(link | following) or self._refusal(link):
            return self._usable_part(link | following)
        for name, value in following.items():
            if refusal := self._refusal(link | {name: value}):
                title = Experiment.title_of(name)
                me.tell(f"{title} = {value} was not taken along to this page. {refusal}")
            else:
                link[name] = value
        return self._usable_part(link)

    def reset(self) -> None:
        """Back to the page's own settings. The data and its roles stay."""
        me = visitor()
        self._start_over(part_of(me.link, (*OF_THE_DATA, *View.model_fields)), chosen=())
        me.has_acted = True


def in_words(change: Change) -> str:
    """The subject of a sentence about a mid-run change."""
    title = Experiment.title_of(change.name)
    return f"The change of {title} to {as_text(change.value)} at step {change.step:,}"
