"""What a script in pages/ is written with."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ntk_game.classroom.network import is_classroom
from ntk_game.data.schema.overview import cautions
from ntk_game.errors import InputError
from ntk_game.experiment import OWN_DATA, TABLE_SETTINGS, Experiment
from ntk_game.export.study_result import StudyResult
from ntk_game.problems.levels import LEVELS
from ntk_game.resources import ASSETS, script
from ntk_game.runner.runner import Runner
from ntk_game.settings import Settings
from ntk_game.studies.play.one_run import OneRun
from ntk_game.studies.study import Study
from ntk_game.ui.frame import server
from ntk_game.ui.frame.address import FOLLOWING, OF_THE_DATA, GoneError, PageSettings, without
from ntk_game.ui.frame.choices import Choices
from ntk_game.ui.frame.controls import control
from ntk_game.ui.frame.early_looks import RunSoFar, early_looks
from ntk_game.ui.frame.layout import dock, folded
from ntk_game.ui.frame.preparing import preparer
from ntk_game.ui.frame.problem_controls import (
    constraint_control,
    constraints_with,
    data_control,
    level_control,
)
from ntk_game.ui.frame.sharing import share_button
from ntk_game.ui.frame.text import bullets, plain
from ntk_game.ui.frame.visitor import View, visitor
from ntk_game.ui.room.presence import way_to_the_room

PROGRESS_AFTER_SECONDS = 0.4
REDRAW_SECONDS = 0.5
"""A browser that is kept busy with the bar never gets round to the rest of the page."""
TRIED_FIRST = ("algorithm", "model", "objective", "eliminate_xi", "referee", "optimizer")
"""Some choices of these rule each other out, so each is tried before it is offered."""


@dataclass
class Page(Choices):
    """Draws controls for settings, and runs studies under a progress bar."""

    offered: set[str] = field(default_factory=set)
    """The settings that have a control here, be it hidden or folded away."""
    drawn: set[str] = field(default_factory=set)

    def shows(self, name: str) -> bool:
        """Ask this before drawing a setting's control. The link may hide it."""
        self.offered.add(name)
        if name in visitor().view.hide:
            return False
        self.drawn.add(name)
        return True

    def controls(
        self,
        *names: str,
        columns: int | None = None,
        choose: Callable[..., Any] | None = None,
        buttons: bool = False,
    ) -> None:
        """Widgets for these settings, side by side, except those that the link hides.

        With ``buttons``, a choice is a row of buttons instead of a list that drops down.
        """
        choose = choose or self.choose
        widgets = [draw for name in names for draw in self._widgets(name, choose, buttons)]
        per_row = columns or max(len(widgets), 1)
        for first in range(0, len(widgets), per_row):
            cells = st.columns(per_row, gap="medium") if per_row > 1 else [st.container()]
            for cell, draw in zip(cells, widgets[first:], strict=False):
                with cell:
                    draw()

    def _widgets(
        self, name: str, choose: Callable[..., Any], buttons: bool
    ) -> list[Callable[[], None]]:
        if not self.shows(name):
            return []
        if name == "data":
            return [partial(data_control, choose, self.value("data"), buttons)]
        if name == "constraint":
            return [partial(constraint_control, self.runner, choose)]
        if name in LEVELS:
            constraints = constraints_with(name, self.experiment)
            return [partial(level_control, each, self.experiment, choose) for each in constraints]
        kind = self.owner(name)
        value = self.value(name)
        refused = {}
        if name in TRIED_FIRST:
            others = (other for other in kind.choices(name) or (True, False) if other != value)
            refused = {each: why for each in others if (why := self.refusal_of(**{name: each}))}
        return [partial(control, kind, name, value, choose, buttons, refused)]

    def show_refusal(self, error: InputError) -> None:
        """Say why the rest of the page is missing, with a control for each setting it names."""
        st.warning(plain(str(error)))
        if isinstance(error, GoneError):
            if "data" not in self.drawn:
                data_control(self.choose, OWN_DATA, buttons=True)
            st.page_link(script("data"), label="Upload it again", icon=":material/upload:")
            return
        words = set(re.findall(r"\w+", str(error)))
        classes = self.page_settings.classes
        named = {name: kind for kind in classes for name in kind.model_fields if name in words}
        missing = [
            name
            for name, kind in named.items()
            if name not in self.drawn and (kind is not Experiment or self.page_settings.takes(name))
        ]
        self.controls(*(name for name in missing if name not in TABLE_SETTINGS), columns=4)
        if any(name in TABLE_SETTINGS for name in missing):
            st.page_link(script("data"), label="Choose what the columns mean")
        if without(visitor().link, (*OF_THE_DATA, *View.model_fields)):
            st.button("Go back to this page's own settings", on_click=self.reset)

    def front_controls(self, *names: str, choose: Callable[..., Any] | None = None) -> None:
        """The page's main `controls`, which stay in view on a phone."""
        with dock():
            self.controls(*names, choose=choose)

    def more_controls(self, *names: str, choose: Callable[..., Any] | None = None) -> None:
        """Further `controls`, folded away under More settings."""
        if self.shows("more"):
            with folded("More settings"):
                self.controls(*names, columns=4, choose=choose)

    def offer(self, label: str, /, **settings: Any) -> None:
        """A button that applies some settings."""
        st.button(label, on_click=partial(self.choose, **settings))

    @contextmanager
    def working(
        self, meanwhile: Callable[[DeltaGenerator], None] | None = None
    ) -> Iterator[Runner]:
        """The page's runner, with a progress bar that appears if the work takes a while.

        ``meanwhile`` is called whenever the bar is drawn, with a place under it.
        """
        place = st.empty()
        slots: list[DeltaGenerator] = []
        began = time.perf_counter()
        due = began + PROGRESS_AFTER_SECONDS

        def progress(share: float, text: str) -> None:
            nonlocal due
            now = time.perf_counter()
            preparer.note_visitor()
            if now < due:
                return
            due = now + REDRAW_SECONDS
            if not slots:
                box = place.container()
                slots.extend([box.empty(), box.empty()])
            bar, under_it = slots
            left = f" About {(now - began) * (1 / share - 1):,.0f} s left." if share > 0.03 else ""
            # Drawing is also where Streamlit stops the script when a control moves.
            bar.progress(min(share, 1.0), plain(f"{text or 'Working'}.{left}"))
            if meanwhile:
                meanwhile(under_it)

        try:
            # Without a server there is nobody else to keep waiting.
            asker = visitor().browser if server.is_serving() else ""
            yield replace(self.runner, progress=progress, asker=asker)
        finally:
            place.empty()

    def result(self, study: type[Study] | Study, **settings: Any) -> StudyResult:
        """Run a study with these settings changed. A class gets the visitor's options."""
        chosen = self.options(study) if isinstance(study, type) else study
        own = self.runner.using(**settings)
        with early_looks(chosen, own, self.working), self.working(RunSoFar(chosen, own)) as runner:
            result = StudyResult.compute(chosen, runner.using(**settings))
        for name, why in chosen.idle_settings(result.experiment).items():
            if name in FOLLOWING and name in visitor().link:
                st.caption(plain(why))
        return result


def _show_cautions(page: Page) -> None:
    """What the results on a visitor's own table rest on, such as a column that was left out."""
    sentences = cautions(page.runner.dataset) if page.experiment.data == OWN_DATA else []
    if not sentences:
        return
    first, *others = sentences
    more = f" And {len(others)} more." if others else ""
    with st.expander(plain(f"{first}{more}"), icon=":material/warning:"):
        st.markdown(bullets(others))
        st.page_link(script("data"), label="Change how the table is read")


def open_page(
    title: str,
    introduction: str,
    *options: type[Settings],
    defaults: Mapping[str, Any] | None = None,
    pinned: Mapping[str, Any] | None = None,
    sections: Mapping[str, type[Study]] | None = None,
    trains: bool = True,
) -> Page:
    """Read the address, draw the heading, and say what is to be said. Every page starts with this.

    Pass ``trains=False`` if the page shows no run of the visitor's experiment.
    """
    me = visitor()
    offered = me.page.offered if me.page and me.link_path == me.path else set()
    sections = sections or {}
    classes = (*options, *sections.values())
    page = Page(PageSettings(classes, defaults or {}, pinned or {}, sections), trains)
    me.page = page
    page.arrive()
    if me.playback and OneRun in options:
        page.show_step(me.playback.paused_step)
    page.write_address()
    with st.container(key="frame", horizontal=True, wrap=False, vertical_alignment="center"):
        if is_classroom() and me.path != "room":
            way_to_the_room()
        share_button(page, offered)
        if me.view.projector:
            st.html(ASSETS / "web" / "projector.css")
    # One container, whatever is in it, so that what follows keeps its place and is not redrawn.
    with st.container(key="heading"):
        if title:
            st.title(title, anchor=False)
        if introduction:
            st.markdown(introduction)
        while me.messages:
            kind, text = me.messages.pop(0)
            getattr(st, kind)(plain(text))
        if trains:
            for note in page.stand_ins:
                st.info(plain(note))
            _show_cautions(page)
    return page
