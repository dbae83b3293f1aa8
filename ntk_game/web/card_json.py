"""A card as the browser's script reads it. Fields that end in ``Html`` are escaped here."""

import base64
from collections.abc import Sequence

import numpy as np
from pydantic_core import to_json

from ntk_game.charts import style
from ntk_game.charts.chart import Chart, Growing, Layer, Series
from ntk_game.charts.to_plotly import CONFIG, Json, chart_layout, traces
from ntk_game.lessons.terms import with_terms
from ntk_game.studies.play.card import Card, Moment

MOST_LETTERS = 44
"""If the growing lines' labels have more than this, they would not fit, and a legend names them."""
LABEL_ROOM = 70
CARD_SCRIPTS = ("labels.js", "picture.js", "cards.js")
DRAWING = {
    "config": CONFIG | {"displayModeBar": False, "doubleClick": False, "showTips": False},
    "colors": {"crease": style.FAINT, "pointed": style.LINEARIZED},
}


def _typed_array(array: np.ndarray) -> Json:
    kind, stored = ("Int8Array", "i1") if array.dtype == np.int8 else ("Float32Array", "<f4")
    content = base64.b64encode(np.ascontiguousarray(array, stored).tobytes()).decode()
    return {"typed": kind, "base64": content, "shape": array.shape}


def packed(content: Json) -> bytes:
    """With arrays as their bytes, which are smaller and quicker than digits."""
    return to_json(content, fallback=_typed_array)


def labelled_traces(layers: Sequence[Layer], scale: float) -> list[Json]:
    """Plotly's traces, each with its label or its entry in the legend."""
    letters = sum(len(layer.end_label) for layer in layers if isinstance(layer, Growing))
    found = []
    for layer in layers:
        own: Json = {"growing": isinstance(layer, Growing)}
        if isinstance(layer, Series):
            own["rows"] = layer.rows
            if layer.end_label and letters <= MOST_LETTERS:
                own["labelHtml"] = with_terms(layer.end_label)
            elif layer.legend:
                own["legendHtml"] = with_terms(layer.name)
        found += [trace | own for trace in traces([layer], scale)]
    return found


def _layout(chart: Chart, scale: float, right: float) -> Json:
    layout = chart_layout(chart, scale)
    # Fixed margins keep the axes still, and the script draws a legend that can wrap.
    margin = {"l": 52 * scale, "r": right * scale, "t": 8, "b": 34 * scale}
    layout |= {"showlegend": False, "margin": margin, "barmode": "overlay"}
    for axis in ("xaxis", "yaxis"):
        layout[axis] |= {"automargin": False, "nticks": 5, "ticks": "", "ticklabelstandoff": 3}
        layout[axis]["title"]["standoff"] = 4
    return layout


def card_json(name: str, card: Card, scale: float, earlier: Sequence[Series] = ()) -> Json:
    """What is the same in every frame. ``earlier`` lines are drawn behind the chart's own."""
    found: Json = {
        "name": name,
        "heading": card.heading,
        "picks": card.picks,
        "offers": [offer._asdict() for offer in card.offers],
    }
    if card.chart:
        data = labelled_traces([*earlier, *card.chart.layers], scale)
        has_labels = any("labelHtml" in trace for trace in data)
        layout = _layout(card.chart, scale, LABEL_ROOM if has_labels else 12)
        for axis in ("xaxis", "yaxis"):
            layout[axis]["showgrid"] = not card.is_map
        found |= {"title": card.chart.title, "data": data, "layout": layout}
    return found


def moment_json(moment: Moment, scale: float) -> Json:
    """What differs from frame to frame."""
    return {
        "number": moment.number,
        "noteHtml": with_terms(moment.note),
        "data": labelled_traces(moment.layers, scale),
        "creases": moment.creases and moment.creases._asdict(),
    }
