"""Run the lab's sweep on the page: fill it in as cells arrive, and let the visitor stop it."""

import time
from dataclasses import dataclass
from functools import cache
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ntk_game.charts.to_plotly import CONFIG, plotly_json
from ntk_game.experiment import Experiment
from ntk_game.export.study_result import StudyResult
from ntk_game.parts import MODELS
from ntk_game.studies.linearization.sweep.measures import MEASURES
from ntk_game.studies.linearization.sweep.slopes import Against
from ntk_game.studies.linearization.sweep.store import Cells
from ntk_game.studies.linearization.sweep.study import SAVED_CELLS, Lab
from ntk_game.studies.linearization.sweep.view import LabView
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.controls import control
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import chart_scale
from ntk_game.ui.frame.text import plain

REDRAW_SECONDS = 0.5
HEIGHT = 430


_saved_cells = cache(SAVED_CELLS.read_text)


def held_control(page: Page, name: Literal["shown_radius", "shown_width"]) -> None:
    """A slider whose stops are the sweep's own radii or widths."""
    lab = page.options(Lab)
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
    cells: Cells
    place: DeltaGenerator
    last_drawn: float = 0.0
    count: int = 0

    def redraw(self) -> None:
        if time.perf_counter() < self.last_drawn + REDRAW_SECONDS or self.cells.table().empty:
            return
        lab = self.page.options(Lab)
        view = self.page.options(LabView)
        against: Against = "radius" if view.section == "radius" else "width"
        held = lab.held(self.cells.grid)[against]
        chart = lab.charts(self.cells).measure(MEASURES[view.measure], against, held)
        so_far = self.place.container()
        so_far.markdown(f"**{plain(chart.title)}, so far**")
        so_far.plotly_chart(
            plotly_json(chart, 1.1 * chart_scale()),
            height=HEIGHT,
            config=CONFIG,
            key=f"sweep_so_far_{self.count}",
            alt=f"{chart.title}, so far",
        )
        self.last_drawn = time.perf_counter()
        self.count += 1


def _remember_stop(sweep: object) -> None:
    st.session_state["stopped_sweep"] = sweep


def run_sweep(page: Page) -> StudyResult | None:
    """The finished sweep, or None if the visitor has stopped it."""
    lab = page.options(Lab)
    grid = lab.grid(page.experiment)
    this_sweep = grid, page.experiment
    if idle_model := lab.idle_settings(page.experiment).get("model"):
        st.caption(plain(idle_model))
    controls = st.empty()

    with page.working() as runner:
        cells = Cells(grid, runner)
        preview = _Preview(page, cells, st.empty())
        if cells.missing():
            cells.load(_saved_cells())
        if missing := cells.missing():
            preview.redraw()
            if st.session_state.get("stopped_sweep") == this_sweep:
                with controls.container(horizontal=True, vertical_alignment="center"):
                    st.button(
                        "Go on", icon=":material/play_arrow:", on_click=_remember_stop, args=[None]
                    )
                    st.markdown(
                        f"Stopped, with {grid.size - len(missing):,} of {grid.size:,} cells done."
                    )
                return None
            controls.button(
                "Stop", icon=":material/stop:", on_click=_remember_stop, args=[this_sweep]
            )
            try:
                cells.fill(finished=lambda places: preview.redraw())
            finally:
                controls.empty()
                preview.place.empty()
    return page.result(lab)
