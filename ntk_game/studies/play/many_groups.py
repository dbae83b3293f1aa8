"""On a card, the names of many groups would leave no room for their lines."""

from dataclasses import replace

import numpy as np

from ntk_game.charts import style
from ntk_game.charts.chart import Chart, Growing, Layer, Rule, Series
from ntk_game.studies.play.timeline import MOST_NAMED


def with_extremes_named(chart: Chart) -> Chart:
    """A chart of rates by group. If they are many, only the highest and the lowest stand out."""
    lines = [layer for layer in chart.layers if isinstance(layer, Growing) and layer.end_label]
    by_rate: dict[str, list[Growing]] = {}
    for line in lines:
        by_rate.setdefault(line.name.partition(", ")[0], []).append(line)
    if len(lines) <= MOST_NAMED or len(by_rate) == len(lines) or not chart.y.percent:
        return chart

    layers: list[Layer] = [Series("Each group, in the mixture so far", [], [], color=style.FAINT)]
    layers += map(_faint, lines)
    summary = chart.summary
    for index, (rate, own) in enumerate(by_rate.items()):
        layers += _extremes(rate, own, index)
        ranked = sorted(own, key=lambda line: line.y[-1])
        summary += f" Highest: {_reading(ranked[-1])}. Lowest: {_reading(ranked[0])}."
    layers += [layer for layer in chart.layers if isinstance(layer, Rule)]
    return replace(chart, layers=layers, summary=summary)


def _faint(line: Growing) -> Growing:
    return Growing(line.name, line.x, line.y, color=style.FAINT, weight=0.4, legend=False)


def _extremes(rate: str, lines: list[Growing], index: int) -> list[Growing]:
    values = np.array([line.y for line in lines])
    extremes = {f"{rate}, highest": values.max(axis=0), f"{rate}, lowest": values.min(axis=0)}
    return [
        Growing(name, lines[0].x, y, end_label=name, **style.look(number))
        for number, (name, y) in enumerate(extremes.items(), 2 * index)
    ]


def _reading(line: Growing) -> str:
    return f"{line.name} at {line.y[-1]:.1%}"
