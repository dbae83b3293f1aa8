"""Put a study's charts, tables and notes on the page, each with its downloads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ntk_game.charts.chart import Chart
from ntk_game.charts.sizes import SIZES, USUAL_SIZE
from ntk_game.charts.style import PROJECTOR_SCALE, STUDY_SCALE
from ntk_game.charts.to_plotly import CONFIG, plotly_json
from ntk_game.export.study_result import FORMATS, PICTURES, StudyResult
from ntk_game.studies.reports import IDLE
from ntk_game.ui.frame.text import plain
from ntk_game.ui.frame.visitor import visitor

TALL = 430
"""The height of a chart that has the page to itself."""


def chart_scale() -> float:
    """How much larger than usual type and lines are drawn."""
    return PROJECTOR_SCALE if visitor().view.projector else 1.0


def _files(result: StudyResult, name: str, size: str) -> dict[str, Callable[[], bytes | str]]:
    """What builds the file, for each format that this chart or table has."""
    if name in result.report.charts:
        kinds = (*PICTURES, "html", "csv")
        return {kind: partial(result.chart_file, name, kind, size) for kind in kinds}
    files: dict[str, Callable[[], bytes | str]] = {"csv": partial(result.table_file, name)}
    if name in result.report.typeset:
        files["tex"] = partial(result.latex, name)
    return files


@st.fragment
def downloads(result: StudyResult, name: str, key: str) -> None:
    """Buttons that build each file on a click, and the code that gives the same numbers."""
    size = USUAL_SIZE
    if name in result.report.charts:
        size = st.pills(
            "Picture size",
            list(SIZES),
            default=USUAL_SIZE,
            required=True,
            format_func=lambda each: SIZES[each].title,
            key=f"{key}_size",
        )
    with st.container(horizontal=True, gap="small"):
        for kind, make in _files(result, name, size).items():
            label = "LaTeX" if kind == "tex" else kind.upper()
            file = f"{name}.{kind}" if size == USUAL_SIZE else f"{name}-{size}.{kind}"
            st.download_button(label, make, file, FORMATS[kind], f"{key}_{kind}", on_click="ignore")
    st.caption("Copy as Python")
    st.code(result.as_python(name, size), wrap_lines=True, width=460)
    st.caption("Copy as command")
    st.code(result.as_command(name, size), language="bash", wrap_lines=True, width=460)


def _card_heading(title: str, result: StudyResult, name: str, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**{plain(title)}**", width="stretch")
        with st.popover("Export", type="tertiary", icon=":material/download:"):
            downloads(result, name, key)


@contextmanager
def chart_card(result: StudyResult, name: str, key: str) -> Iterator[Chart]:
    """A frame to draw a chart in, with its title and Export above, and its caption below."""
    chart = result.report.charts[name]
    with st.container(border=True, key=f"card_{key}"):
        _card_heading(chart.title, result, name, key)
        yield chart
        st.caption(plain(chart.summary))


def show_chart(
    result: StudyResult, name: str, *, height: int = 360, key: str = "", **plot: Any
) -> None:
    """``plot`` goes to `st.plotly_chart`: pass a callback as ``on_select`` to get clicks back."""
    key = key or f"{result.study.name}_{name}"
    with chart_card(result, name, key) as chart:
        draw(chart, key, height, **plot)


def draw(chart: Chart, key: str, height: int, **plot: Any) -> None:
    """The figure alone."""
    figure = plotly_json(chart, STUDY_SCALE * chart_scale())
    st.plotly_chart(
        figure, height=height, config=CONFIG, key=f"plot_{key}", alt=chart.title, **plot
    )


def show_charts(result: StudyResult, *names: str, height: int = 360) -> None:
    """Charts side by side. They stack on a phone."""
    for column, name in zip(st.columns(len(names)), names, strict=True):
        with column:
            show_chart(result, name, height=height)


def show_table(result: StudyResult, name: str, title: str, key: str = "", **frame: Any) -> None:
    """``frame`` goes to `st.dataframe`."""
    table = result.tables[name]
    key = f"{key or result.study.name}_table_{name}"
    with st.container(border=True, key=f"card_{key}"):
        _card_heading(title, result, name, key)
        st.dataframe(table, hide_index=table.index.names == [None], placeholder="–", **frame)


def show_notes(result: StudyResult, *names: str) -> None:
    """The named notes that the report has, or all of them."""
    for name, note in result.report.notes.items():
        if name in names or not (names or name.startswith(IDLE)):
            st.markdown(plain(note))


def show_so_far(place: DeltaGenerator, chart: Chart, title: str, key: str) -> None:
    """A chart that stands in while the rest is computed. It has no export."""
    box = place.container()
    box.markdown(f"**{plain(title)}**")
    figure = plotly_json(chart, 1.1 * chart_scale())
    box.plotly_chart(figure, height=TALL, config=CONFIG, key=key, alt=title)
