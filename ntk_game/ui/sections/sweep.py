"""Run the lab's sweep on the page: fill it in as cells arrive, and let the visitor stop it."""

import time
from dataclasses import dataclass
from functools import cache
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ntk_game.experiment import Experiment
from ntk_game.export.study_result import StudyResult
from ntk_game.parts import MODELS
from ntk_game.studies.linearization.sweep.measures import KINDS, MEASURES
from ntk_game.studies.linearization.sweep.options import SAVED_CELLS, GridStudy
from ntk_game.studies.linearization.sweep.slopes import Against
from ntk_game.studies.linearization.sweep.store import Cells, fill_together
from ntk_game.studies.linearization.sweep.study import Lab
from ntk_game.studies.linearization.sweep.view import LabView
from ntk_game.ui.frame.address import FOLLOWING
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.controls import control
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import show_so_far
from ntk_game.ui.frame.text import plain

REDRAW_SECONDS = 0.5


_saved_cells = cache(SAVED_CELLS.read_text)


def lab_of(page: Page) -> Lab:
    """The page opens on fewer kinds of θ than the study has by default."""
    return page.options(Lab).replace(directions=page.options(LabView).directions)


def directions_control(page: Page) -> None:
    """A button for each kind of θ. The last one cannot be taken away."""
    if page.shows("directions"):
        st.pills(
            "Add another kind of move θ",
            list(KINDS),
            selection_mode="multi",
            format_func=lambda kind: KINDS[kind].partition(" (")[0],
            help=Lab.model_fields["directions"].description,
            **bound(
                "control_directions",
                list(page.value("directions")),
                lambda chosen: page.choose(directions=chosen or page.value("directions")),
            ),
        )


def held_control(page: Page, name: Literal["shown_radius", "shown_width"]) -> None:
    """A slider whose stops are the sweep's own radii or widths."""
    lab = lab_of(page)
    grid = lab.grid(page.experiment)
    stops = grid.radii if name == "shown_radius" else grid.widths
    if len(stops) < 2 or not page.shows(name):
        return
    held = lab.held(grid)["width" if name == "shown_radius" else "radius"]
    st.select_slider(
        Lab.title_of(name),
        stops,
        format_func="{:,.7g}".format,
        **bound(f"control_{name}", held, lambda new: page.choose(**{name: new}), stops),
    )


def model_control(page: Page) -> None:
    """Offers the models that have a linearization error, if there is a choice to make."""
    chosen = page.value("model")
    linear = {name for name, part in MODELS.items() if part.load().is_linear}
    if (len(MODELS) - len(linear) > 1 or chosen in linear) and page.shows("model"):
        refused = dict.fromkeys(linear - {chosen}, "It has no linearization error.")
        control(Experiment, "model", chosen, page.choose, refused=refused)


@dataclass
class _Preview:
    """The open chart, from the cells that have arrived so far."""

    page: Page
    lab: Lab
    cells: Cells
    place: DeltaGenerator
    last_drawn: float = 0.0
    count: int = 0

    def redraw(self) -> None:
        if time.perf_counter() < self.last_drawn + REDRAW_SECONDS or self.cells.table().empty:
            return
        lab = self.lab
        view = self.page.options(LabView)
        against: Against = "radius" if view.section == "radius" else "width"
        held = lab.held(self.cells.grid)[against]
        chart = lab.charts(self.cells).measure(MEASURES[view.measure], against, held)
        show_so_far(self.place, chart, f"{chart.title}, so far", f"sweep_so_far_{self.count}")
        self.last_drawn = time.perf_counter()
        self.count += 1


def _remember_stop(sweep: object) -> None:
    st.session_state["stopped_sweep"] = sweep


def run_sweep(page: Page, study: GridStudy) -> StudyResult | None:
    """The finished study, or None if the visitor has stopped it."""
    this_sweep = study.grids(page.experiment), page.experiment
    for name, why in study.idle_settings(page.experiment).items():
        if name not in FOLLOWING:  # those are told with the result
            st.caption(plain(why))
    controls = st.empty()
    so_far = st.empty()

    with page.working() as runner:
        parts = study.cells(runner)
        preview = _Preview(page, study, parts[0], so_far) if isinstance(study, Lab) else None
        redraw = preview.redraw if preview else lambda: None
        for cells in parts:
            if cells.missing():
                cells.load(_saved_cells())
        if missing := sum(len(cells.missing()) for cells in parts):
            redraw()
            if st.session_state.get("stopped_sweep") == this_sweep:
                size = sum(cells.grid.size for cells in parts)
                _offer_to_go_on(controls, size - missing, size)
                return None
            controls.button(
                "Stop", icon=":material/stop:", on_click=_remember_stop, args=[this_sweep]
            )
            try:
                fill_together(parts, finished=lambda places: redraw())
            finally:
                controls.empty()
                so_far.empty()
    return page.result(study)


def _offer_to_go_on(place: DeltaGenerator, done: int, size: int) -> None:
    with place.container(horizontal=True, vertical_alignment="center"):
        st.button("Go on", icon=":material/play_arrow:", on_click=_remember_stop, args=[None])
        st.markdown(f"Stopped, with {done:,} of {size:,} cells done.")
