"""Draw a `Chart` with Plotly. The result is plain JSON, cheap enough to build for every frame."""

import html
from typing import TYPE_CHECKING, Any

import numpy as np

from ntk_game.charts.chart import Axis, Chart, Field, Rule, Series, Span
from ntk_game.charts.style import SCALES

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Json = dict[str, Any]

CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "toImage", "autoScale2d"],
}
GRID = "rgba(132,138,152,0.18)"
_MODES = {"points": "markers", "line+points": "lines+markers"}


def _text(text: str) -> str:
    return html.escape(text, quote=False)


def _translucent(color: str, alpha: float | None = None) -> str:
    red, green, blue, opacity = bytes.fromhex(color[1:].ljust(8, "f"))
    return f"rgba({red},{green},{blue},{alpha or opacity / 255:.2f})"


def _plottable(values: Any) -> Any:
    array = np.asarray(values)
    return [_text(str(value)) for value in array] if array.dtype.kind in "OUT" else array


def _series(series: Series, scale: float) -> list[Json]:
    x = _plottable(series.x)
    y = _plottable(series.y)
    size = scale * series.weight
    trace: Json = {
        "type": "scatter",
        "name": _text(series.name),
        "legendgroup": _text(series.name),
        "showlegend": series.legend,
        "x": x,
        "y": y,
        "opacity": series.opacity,
        "mode": _MODES.get(series.kind, "lines"),
        "line": {"color": series.color, "dash": series.dash, "width": 2 * size},
        "marker": {"color": series.color, "symbol": series.marker, "size": 7 * size},
    }
    if len(series.notes):
        trace["hovertext"] = [_text(note) for note in series.notes]
    if series.kind == "steps":
        trace["line"]["shape"] = "vh"
    elif series.kind == "area":
        trace |= {"fill": "toself", "fillcolor": _translucent(series.color, 0.14)}
    elif series.kind == "bars":
        del trace["mode"], trace["line"]
        hatch = {"solid": "", "dash": "/", "dot": ".", "dashdot": "x", "longdash": "\\"}
        marker = {"color": series.color, "pattern": {"shape": hatch[series.dash]}}
        trace |= {"type": "bar", "marker": marker}
    if series.low is None:
        return [trace]
    low = np.asarray(series.low)
    high = np.asarray(series.high)
    if series.kind in ("points", "bars"):
        return [trace | {"error_y": {"array": high - y, "arrayminus": y - low, "thickness": scale}}]
    band = {
        "type": "scatter",
        "x": np.concatenate([x, x[::-1]]),
        "y": np.concatenate([low, high[::-1]]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": _translucent(series.color, 0.18),
        "legendgroup": trace["legendgroup"],
        "showlegend": False,
        "hoverinfo": "skip",
    }
    return [band, trace]


def _field(field: Field) -> Json:
    colors = SCALES[field.scale]
    low, high = field.range or (None, None)
    return {
        "type": "heatmap",
        "name": _text(field.name),
        "x": _plottable(field.x),
        "y": _plottable(field.y),
        "z": field.z,
        "zmin": low,
        "zmax": high,
        "zsmooth": "fast" if field.smooth else False,
        "colorscale": [[i / (len(colors) - 1), _translucent(c)] for i, c in enumerate(colors)],
        "showscale": field.colorbar,
        "hoverinfo": "x+y+z" if field.colorbar else "skip",
        "colorbar": {"title": {"text": _text(field.name), "side": "right"}, "thickness": 12},
    }


def _shape(mark: Rule | Span, scale: float) -> Json:
    label: Json = {"text": _text(mark.name), "font": {"color": mark.color, "size": 11 * scale}}
    upright = {"yref": "paper", "y0": 0, "y1": 1}
    if isinstance(mark, Span):
        return upright | {
            "type": "rect",
            "x0": mark.start,
            "x1": mark.stop,
            "layer": "below",
            "fillcolor": _translucent(mark.color, 0.1),
            "line": {"width": 0},
            "label": label | {"textposition": "top center"},
        }
    if mark.x is None:
        place = {"xref": "paper", "x0": 0, "x1": 1, "y0": mark.y, "y1": mark.y}
        label |= {"textposition": "end", "xanchor": "right", "yanchor": "bottom"}
    else:
        place = upright | {"x0": mark.x, "x1": mark.x}
        label |= {"textposition": "end", "textangle": 0, "xanchor": "left", "yanchor": "top"}
    line = {"color": mark.color, "dash": mark.dash, "width": 1.3 * scale}
    return place | {"type": "line", "line": line, "label": label}


def _decades_spanned(chart: Chart, name: str) -> float:
    """How many powers of ten a log axis spans."""
    drawn = [getattr(layer, name) for layer in chart.layers if isinstance(layer, Series | Field)]
    values = np.asarray(getattr(chart, name).range or np.concatenate([[], *drawn]), float)
    return float(np.ptp(np.log10(values[values > 0]))) if (values > 0).any() else 0


def _axis(chart: Chart, name: str, scale: float) -> Json:
    axis: Axis = getattr(chart, name)
    layout: Json = {
        "title": {
            "text": _text(axis.title),
            "standoff": 8 if name == "x" else 18,
            "font": {"size": 12 * scale},
        },
        "tickfont": {"size": 11 * scale},
        "gridcolor": GRID,
        "showgrid": True,
        "zeroline": False,
        "automargin": True,
    }
    if axis.log:
        layout |= {"type": "log", "exponentformat": "power", "minorloglabels": "complete"}
        if (decades := _decades_spanned(chart, name)) >= 2 and not len(axis.ticks):
            layout["dtick"] = int(np.ceil(decades / 6))
    if axis.range:
        layout["range"] = np.log10(axis.range).tolist() if axis.log else list(axis.range)
    if axis.percent:
        layout["tickformat"] = ".1~%"
    if len(axis.ticks):
        labels = axis.tick_labels or [
            f"{t:.0%}" if axis.percent else f"{t:,.7g}" for t in axis.ticks
        ]
        layout |= {"tickvals": list(axis.ticks), "ticktext": [_text(label) for label in labels]}
    return layout


def traces(layers: Any, scale: float = 1.0) -> list[Json]:
    """Plotly's traces for the layers that hold data. Rules and spans are in the layout."""
    drawn: list[Json] = []
    for layer in layers:
        if isinstance(layer, Series):
            drawn += _series(layer, scale)
        elif isinstance(layer, Field):
            drawn.append(_field(layer))
    return drawn


def chart_layout(chart: Chart, scale: float = 1.0) -> Json:
    """The axes, rules, spans and legend."""
    return {
        "xaxis": _axis(chart, "x", scale),
        "yaxis": _axis(chart, "y", scale),
        "shapes": [_shape(mark, scale) for mark in chart.layers if isinstance(mark, Rule | Span)],
        "showlegend": True,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.01,
            "yanchor": "bottom",
            "tracegroupgap": 0,
            "maxheight": 0.8,  # by default, a narrow chart cuts it off after a few rows
            "font": {"size": 11 * scale},
        },
        "margin": {"l": 10, "r": 10, "t": 10, "b": 44 * scale},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hovermode": "closest",
    }


def plotly_json(chart: Chart, scale: float = 1.0) -> Json:
    """The chart without its title or a background. ``scale`` enlarges type and lines."""
    return {"data": traces(chart.layers, scale), "layout": chart_layout(chart, scale)}


def plotly_figure(chart: Chart) -> "Figure":
    """The chart with its title, for a notebook or a page of its own."""
    from plotly.graph_objects import Figure

    return Figure(plotly_json(chart, 1.15)).update_layout(
        template="plotly_white",
        paper_bgcolor="white",
        title={"text": _text(chart.title), "y": 0.98, "yanchor": "top"},
        margin={"t": 110},
    )


def web_page(chart: Chart, description: str) -> bytes:
    """A page that needs nothing else, with the chart, its caption, and ``description`` unseen."""
    figure = plotly_figure(chart).to_html(full_html=False, config=CONFIG, default_height="80vh")
    return (
        f'<!doctype html><meta charset="utf-8"><meta name="description" content="{description}">'
        f"<title>{html.escape(chart.title)}</title>{figure}"
        f'<p style="font-family:sans-serif">{html.escape(chart.summary)}</p>'
    ).encode()
