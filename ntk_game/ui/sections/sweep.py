"""Run the lab's sweep on the page: fill it in as cells arrive, and let the visitor stop it."""

import time
from functools import cache
from typing import Literal

import streamlit as st

from ntk_game.charts.to_plotly import CONFIG, plotly_json
from ntk_game.export.study_result import StudyResult
from ntk_game.settings import Settings, setting
from ntk_game.studies.linearization.sweep.cells import Place
from ntk_game.studies.linearization.sweep.charts import MEASURES
from ntk_game.studies.linearization.sweep.slopes import Against
from ntk_game.studies.linearization.sweep.store import Cells
from ntk_game.studies.linearization.sweep.study import SAVED_CELLS, Lab
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import chart_scale
from ntk_game.ui.frame.text import plain

REDRAW_SECONDS = 0.5
HEIGHT = 430


class LabView(Settings):
    section: Literal["width", "radius", "map", "premises"] = setting(
        "width", "Section", "The part of the page that is open.",
        names={
            "width": "Against width",
            "radius": "Against radius",
            "map": "Both at once",
            "premises": "The small print",
        },
    )  # fmt: skip
    measure: Literal["squared-error", "error", "gradient-error", "flips"] = setting(
        "squared-error", "Measure", "Each is drawn against the matching power of the bound.",
        names={
            "squared-error": "Squared error",
            "error": "Error",
            "gradient-error": "Gradient error",
            "flips": "Flipped gates",
        },
    )  # fmt: skip


_saved_cells = cache(SAVED_CELLS.read_text)


def held_control(page: Page, name: Literal["shown_radius", "shown_width"]) -> None:
    """A slider whose stops are the sweep's own radii or widths."""
    lab = page.options(Lab)
    grid, field = lab.grid(page.experiment), Lab.model_fields[name]
    stops = grid.radii if name == "shown_radius" else grid.widths
    if len(stops) < 2 or not page.shows(name):
        return
    key = f"control_{name}"
    st.session_state[key] = lab.held(grid)["width" if name == "shown_radius" else "radius"]

    def changed() -> None:
        page.choose(**{name: st.session_state[key]})

    st.select_slider(
        field.title or name, stops, format_func="{:,.7g}".format, key=key,
        on_change=changed,
    )  # fmt: skip


def run_sweep(page: Page) -> StudyResult | None:
    """The finished sweep, or None if the visitor has stopped it."""
    lab, controls = page.options(Lab), st.empty()
    asked = lab.grid(page.experiment), page.experiment

    def remember(stopped: object) -> None:
        st.session_state["stopped_sweep"] = stopped

    with page.working() as runner:
        cells, preview = Cells(asked[0], runner), st.empty()
        if cells.missing():
            cells.load(_saved_cells())
        drawn, count = 0.0, 0

        def draw(_: list[Place]) -> None:
            nonlocal drawn, count
            if time.perf_counter() < drawn + REDRAW_SECONDS or cells.table().empty:
                return
            view = page.options(LabView)
            against: Against = "radius" if view.section == "radius" else "width"
            held = lab.held(cells.grid)[against]
            chart = lab.charts(cells).measure(MEASURES[view.measure], against, held)
            so_far = preview.container()
            so_far.markdown(f"**{plain(chart.title)}, so far**")
            so_far.plotly_chart(
                plotly_json(chart, 1.1 * chart_scale()), height=HEIGHT, config=CONFIG,
                key=f"sweep_so_far_{count}", alt=f"{chart.title}, so far",
            )  # fmt: skip
            drawn, count = time.perf_counter(), count + 1

        if missing := cells.missing():
            draw([])
            if st.session_state.get("stopped_sweep") == asked:
                with controls.container(horizontal=True, vertical_alignment="center"):
                    st.button("Go on", icon=":material/play_arrow:", on_click=remember, args=[None])
                    size = cells.grid.size
                    st.markdown(f"Stopped, with {size - len(missing):,} of {size:,} cells done.")
                return None
            controls.button("Stop", icon=":material/stop:", on_click=remember, args=[asked])
            try:
                cells.fill(finished=draw)
            finally:
                controls.empty()
                preview.empty()
    return page.result(lab)
