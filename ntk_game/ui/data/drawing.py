"""The canvas on which a visitor places clusters. Python makes the points; the script shows them."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from ntk_game.charts.style import look
from ntk_game.data import drawing
from ntk_game.data.synthetic import Cluster
from ntk_game.errors import InputError
from ntk_game.experiment import OWN_DATA
from ntk_game.resources import web_file
from ntk_game.ui.data.source import store_table, train_on_it
from ntk_game.ui.frame.address import TABLE, own_data
from ntk_game.ui.frame.layout import dock
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.table_store import DRAWING, OwnData
from ntk_game.ui.frame.text import plain
from ntk_game.ui.frame.visitor import visitor
from ntk_game.wording import counted

_SCRIPT = web_file("draw.js")
_STYLE = web_file("draw.css")
_OUTCOMES = {True: "Positive (filled)", False: "Negative (hollow)"}
_SHAPES = dict(zip(drawing.GROUPS, "●▲■", strict=True))
_UNDO_STEPS = 50


def _versions() -> list[tuple[Cluster, ...]]:
    """The drawing after each edit; the last is on screen."""
    return visitor().tables.drawings or [drawing.EXAMPLE]


def _record(page: Page, clusters: tuple[Cluster, ...]) -> None:
    _keep(page, [*_versions()[-_UNDO_STEPS:], clusters])


def _undo(page: Page) -> None:
    _keep(page, _versions()[:-1] or _versions())


def _keep(page: Page, versions: list[tuple[Cluster, ...]]) -> None:
    """Once a drawing has been trained on, its table follows each edit that leaves it fit to be."""
    me = visitor()
    me.tables.drawings = versions
    me.tables.count_anew()
    if not _is_stored():
        return
    in_use = own_data(me.link, me.tables)
    with suppress(InputError):  # the page says what the drawing lacks
        key = _stored(versions[-1])
        if in_use and in_use.source == DRAWING:
            page.choose(data=OWN_DATA, **{TABLE: key})


def _is_stored() -> bool:
    return any(own.source == DRAWING for own in visitor().tables.latest().values())


def _stored(clusters: tuple[Cluster, ...]) -> str:
    drawing.check_drawing(clusters)
    table = drawing.drawn_table(clusters)
    return store_table(OwnData(table, table.story.title, source=DRAWING))


def _edited(page: Page) -> None:
    """The canvas sends a new cluster's place and spread, or an old one's index and new place."""
    state = st.session_state
    clusters = list(_versions()[-1])
    if not (edit := state.canvas.edit):
        return
    index = edit.get("index")
    if index is None and len(clusters) < drawing.MOST_CLUSTERS:
        brush = state.brush_group, state.brush_positive, state.brush_rows
        clusters.append(Cluster(*brush, edit["centre"], edit["spread"]))
    elif index in range(len(clusters)) and "centre" in edit:
        clusters[index] = clusters[index]._replace(centre=edit["centre"])
    elif index in range(len(clusters)):
        del clusters[index]
    _record(page, tuple(map(drawing.on_canvas, clusters)))


def _picture(clusters: tuple[Cluster, ...]) -> dict[str, Any]:
    points = drawing.drawn_table(clusters).frame[list(drawing.AXES)].to_numpy() if clusters else []
    shown = []
    first = 0
    for cluster in clusters:
        group = drawing.GROUPS.index(cluster.group)
        shown.append(
            {
                "name": f"{cluster.group}{'+' if cluster.positive else '−'}",
                "centre": cluster.centre,
                "filled": cluster.positive,
                **look(group),
                "points": [point.tolist() for point in points[first : first + cluster.rows]],
            }
        )
        first += cluster.rows
    return {"side": drawing.SIDE, "axes": drawing.AXES, "clusters": shown}


def _brush() -> None:
    st.segmented_control(
        "Outcome",
        list(_OUTCOMES),
        default=True,
        required=True,
        key="brush_positive",
        format_func=_OUTCOMES.__getitem__,
    )
    st.segmented_control(
        "Group",
        drawing.GROUPS,
        default=drawing.GROUPS[0],
        required=True,
        key="brush_group",
        format_func=lambda group: f"{_SHAPES[group]} {group}",
    )
    st.select_slider("Points in a new cluster", [25, 50, 100, 200, 400], 100, key="brush_rows")


def show_drawing(page: Page) -> None:
    """The canvas, its tools, and the button that trains on it."""
    clusters = _versions()[-1]
    canvas, tools = st.columns([3, 2], gap="large")
    with canvas:
        component = st.components.v2.component("drawing", js=_SCRIPT, css=_STYLE)
        component(data=_picture(clusters), key="canvas", on_edit_change=partial(_edited, page))
    with tools:
        with dock("brush"):
            _brush()
        st.caption(
            "Click to add a cluster, or drag to stretch it. Drag a cluster's tag to move it, and "
            "off the square to remove it. With the keyboard: Enter adds, arrows move, Delete "
            "removes. The network sees the two inputs, not the group."
        )
        with st.container(horizontal=True):
            st.button("Undo", on_click=_undo, args=(page,), disabled=len(_versions()) < 2)
            st.button("Clear", on_click=_record, args=(page, ()), disabled=not clusters)
        full = " That is the most it can hold." if len(clusters) == drawing.MOST_CLUSTERS else ""
        rows = sum(cluster.rows for cluster in clusters)
        positives = sum(cluster.rows for cluster in clusters if cluster.positive)
        st.markdown(
            f"{counted(len(clusters), 'cluster')}: {rows:,} points, {positives:,} positive.{full}"
        )
        try:
            drawing.check_drawing(clusters)
        except InputError as error:
            meanwhile = " Until then, the other pages keep the drawing as it was."
            st.info(plain(f"{error}{meanwhile if _is_stored() else ''}"))
            return
        if st.button("Train on this drawing", type="primary"):
            page.apply({"data": OWN_DATA, TABLE: _stored(clusters)})
            train_on_it(page)
