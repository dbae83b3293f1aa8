"""Draw a `Chart` for print or for a slide, without a browser."""

import io
import logging
import textwrap
import threading
from typing import Any

import numpy as np
from matplotlib import rcParams, style
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import NullLocator, PercentFormatter

from ntk_game.charts.chart import Axis, Chart, Field, Rule, Series, Span
from ntk_game.charts.fonts import fonts_for
from ntk_game.charts.sizes import SIZES, USUAL_SIZE, Size
from ntk_game.charts.style import SCALES
from ntk_game.wording import listed

_POINTS = {
    "font.size": 7,
    "axes.titlesize": 8,
    "axes.labelpad": 4,
    "axes.linewidth": 0.5,
    "grid.linewidth": 0.3,
    "legend.fontsize": 6,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.2,
    "lines.markeredgewidth": 0.5,
    "xtick.major.size": 3.5,
    "ytick.major.size": 3.5,
}
"""Lengths, which grow with a size's zoom."""
_STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # embedded TrueType, which publishers ask for
    "svg.fonttype": "path",
}
TITLE_LETTERS_PER_INCH = 13
MOST_BESIDE = 12
"""A legend with more entries would be taller than the picture."""
_STYLE_LOCK = threading.Lock()  # Matplotlib's style is global
_DASHES: dict[str, Any] = {
    "solid": "-",
    "dash": "--",
    "dot": ":",
    "dashdot": "-.",
    "longdash": (0, (8, 3)),
}
_HATCHES = {"solid": "", "dash": "///", "dot": "...", "dashdot": "xxx", "longdash": "\\\\\\"}
_MARKERS = {
    "circle": "o",
    "square": "s",
    "diamond": "D",
    "triangle-up": "^",
    "triangle-down": "v",
    "x": "X",
    "cross": "P",
    "star": "*",
}


def _text(text: str, width: int = 60) -> str:
    return textwrap.fill(text, width).replace("$", r"\$")


def _thin() -> float:
    """The width of rules and error bars."""
    return 0.64 * rcParams["lines.linewidth"]


def _draw_series(axes: Axes, series: Series, bars: list[Series], letters: int) -> None:
    """``letters`` is how many fit on a line of the legend."""
    x = np.asarray(series.x)
    y = np.asarray(series.y)
    label = _text(series.name, letters) if series.legend else None
    common: dict[str, Any] = {"color": series.color, "alpha": series.opacity, "label": label}
    if series.kind == "area":
        axes.fill(x, y, linewidth=0.5, color=series.color, alpha=0.2, label=label)
        return
    if x.dtype.kind in "OUT":
        labels = [_text(str(value), 14) for value in x]
        axes.xaxis.update_units(labels)
        x = np.asarray(axes.xaxis.convert_units(labels))
    if series.kind == "bars":
        width = 0.8 * (np.diff(np.unique(x)).min() if len(x) > 1 else 1) / len(bars)
        x = x + width * (bars.index(series) - (len(bars) - 1) / 2)
        axes.bar(x, y, width, hatch=_HATCHES[series.dash], edgecolor="white", lw=0, **common)
    else:
        axes.plot(
            x,
            y,
            linestyle="none" if series.kind == "points" else _DASHES[series.dash],
            linewidth=rcParams["lines.linewidth"] * series.weight,
            drawstyle="steps-pre" if series.kind == "steps" else "default",
            marker=_MARKERS[series.marker.removesuffix("-open")] if "points" in series.kind else "",
            markersize=rcParams["lines.markersize"] * series.weight,
            markeredgewidth=None if series.marker.endswith("-open") else 0,
            fillstyle="none" if series.marker.endswith("-open") else "full",
            **common,
        )
    if series.low is not None and series.kind in ("points", "bars"):
        color = "black" if series.kind == "bars" else series.color
        axes.vlines(x, series.low, series.high, color=color, linewidth=_thin())
    elif series.low is not None:
        axes.fill_between(x, series.low, series.high, color=series.color, alpha=0.2, linewidth=0)


def _draw_field(figure: Figure, axes: Axes, field: Field) -> None:
    low, high = field.range or (None, None)
    mesh = axes.pcolormesh(
        field.x,
        field.y,
        field.z,
        cmap=LinearSegmentedColormap.from_list(field.scale, SCALES[field.scale]),
        vmin=low,
        vmax=high,
        shading="nearest",
        rasterized=field.z.size > 400,
        zorder=0,
    )
    if field.colorbar:
        figure.colorbar(mesh, label=_text(field.name, 45))


def _draw_mark(axes: Axes, mark: Rule | Span) -> None:
    words: dict[str, Any] = {
        "s": _text(mark.name),
        "color": mark.color,
        "size": rcParams["legend.fontsize"],
        "clip_on": True,
    }
    upright: dict[str, Any] = {"y": 0.99, "va": "top", "transform": axes.get_xaxis_transform()}
    if isinstance(mark, Span):
        axes.axvspan(mark.start, mark.stop, color=mark.color, alpha=0.1, linewidth=0)
        axes.text(mark.start, **upright, **words)
        return
    line = {"color": mark.color, "linestyle": _DASHES[mark.dash], "linewidth": _thin()}
    if mark.x is not None:
        axes.axvline(mark.x, **line)
        axes.text(mark.x, **upright, **words)
    elif mark.y is not None:
        axes.axhline(mark.y, **line)
        axes.text(1, mark.y, ha="right", va="bottom", transform=axes.get_yaxis_transform(), **words)


def _set_axis(axes: Axes, name: str, axis: Axis) -> None:
    target = getattr(axes, f"{name}axis")
    target.set_label_text(_text(axis.title, 55 if name == "x" else 42))
    if axis.log:
        axes.set(**{f"{name}scale": "log"})
    if len(axis.ticks):
        labels = axis.tick_labels or [f"{tick:,.7g}" for tick in axis.ticks]
        target.set_ticks(axis.ticks, [_text(label, 14) for label in labels])
        target.set_minor_locator(NullLocator())
        if name == "x" and sum(map(len, labels)) > 36 and not axis.tick_labels:
            target.set_tick_params(labelrotation=45)
    if axis.percent and not axis.tick_labels:
        target.set_major_formatter(PercentFormatter(1))
    if axis.range:
        axes.set(**{f"{name}lim": axis.range})


def picture(chart: Chart, kind: str, description: str, size: Size = SIZES[USUAL_SIZE]) -> bytes:
    """A ``pdf``, ``svg`` or ``png`` file, with ``description`` in its metadata."""
    fonts = fonts_for(frozenset(_words(chart)))
    own: dict[Any, Any] = {name: size.zoom * points for name, points in _POINTS.items()}
    own |= {f"figure.constrained_layout.{side}_pad": 0.04 * size.zoom**1.5 for side in "wh"}
    own["font.family"] = fonts.families
    if len(fonts.families) > 1:
        own["pdf.fonttype"] = 3  # an installed font may not be TrueType
    with _STYLE_LOCK, style.context(["default", _STYLE, own]):  # not the user's own style
        figure = _figure(chart, size)
        if fonts.lacking:
            _spell_out(figure, fonts.lacking)
        file = io.BytesIO()
        key = "Subject" if kind == "pdf" else "Description"
        figure.savefig(file, format=kind, dpi=size.dots_per_inch, metadata={key: description})
    return file.getvalue()


def _words(chart: Chart) -> str:
    """All text in a chart, users' names among it."""
    words = [chart.title, chart.x.title, chart.y.title, *chart.x.tick_labels, *chart.y.tick_labels]
    for layer in chart.layers:
        words.append(layer.name)
        if isinstance(layer, Series) and np.asarray(layer.x).dtype.kind in "OUT":
            words += map(str, layer.x)
    return "".join(words)


def _spell_out(figure: Figure, lacking: frozenset[str]) -> None:
    """Write the code of each letter that no font has. Unlike a box, it tells names apart."""
    codes = {ord(letter): f"<U+{ord(letter):04X}>" for letter in lacking}
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            labels = [label.get_text() for label in axis.get_ticklabels()]
            if lacking.intersection("".join(labels)):
                axis.set_ticks(axis.get_ticklocs(), [label.translate(codes) for label in labels])
    for text in figure.findobj(Text):
        text.set_text(text.get_text().translate(codes))
    logging.getLogger("ntk_game").warning(
        f"No installed font has {listed(sorted(lacking), 4)}, so the picture shows their codes. "
        "Install a font that has them, such as Noto Sans, or export to .html."
    )


def _figure(chart: Chart, size: Size) -> Figure:
    named = [layer.name for layer in chart.layers if isinstance(layer, Series) and layer.legend]
    bars = [layer for layer in chart.layers if isinstance(layer, Series) and layer.kind == "bars"]
    width, height = size.inches
    is_beside = size.legend_beside and len(named) <= MOST_BESIDE
    columns = 1 if is_beside or max(map(len, named), default=0) > 28 else 2
    if size.legend_beside and not is_beside:
        columns += 1
    if not size.legend_beside:
        height += 0.13 * len(named) / columns

    figure = Figure((width, height), layout="constrained")
    axes = figure.subplots()
    title = _text(chart.title, int(TITLE_LETTERS_PER_INCH * width / size.zoom))
    figure.suptitle(title, size=rcParams["axes.titlesize"], weight="bold")
    axes.grid(alpha=0.5)
    for layer in chart.layers:
        if isinstance(layer, Series):
            _draw_series(axes, layer, bars, letters=28 if is_beside else 60)
        elif isinstance(layer, Field):
            _draw_field(figure, axes, layer)
        else:
            _draw_mark(axes, layer)
    _set_axis(axes, "x", chart.x)
    _set_axis(axes, "y", chart.y)
    if named:
        place: Any = "outside right center" if is_beside else "outside lower center"
        figure.legend(loc=place, ncols=columns, handlelength=3)
    return figure
