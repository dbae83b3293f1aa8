"""The message that the player's script draws. Each is complete, so any may be lost or repeated."""

import base64
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from ntk_game.charts.boundary import boundary_chart, boundary_layers
from ntk_game.charts.chart import Chart
from ntk_game.charts.to_plotly import CONFIG, Json, chart_layout, traces
from ntk_game.evaluation.history import Performance
from ntk_game.studies.play.one_run import OneRun
from ntk_game.studies.play.summary import readings
from ntk_game.studies.play.timeline import Growing, Timeline
from ntk_game.ui.frame.address import part_of
from ntk_game.ui.player.playback import Playback


def _typed_array(array: np.ndarray) -> Json:
    packed = base64.b64encode(np.ascontiguousarray(array, "<f4").tobytes()).decode()
    return {"float32": packed, "shape": array.shape}


def _card(name: str, chart: Chart, playback: Playback, scale: float) -> Json:
    layers = [*playback.previous_lines.get(chart.title, ()), *chart.layers]
    data = [
        trace | {"growing": isinstance(layer, Growing), "label": layer.name}
        for layer in layers
        for trace in traces([layer], scale)
    ]
    layout = chart_layout(chart, scale)
    # Fixed margins keep the axes still, and the script draws a legend that can wrap.
    margin = {"l": 50 * scale, "r": 14 * scale, "t": 8, "b": 36 * scale}
    layout |= {"showlegend": False, "margin": margin}
    for axis in ("xaxis", "yaxis"):
        layout[axis] |= {"automargin": False, "nticks": 6, "ticks": "", "ticklabelstandoff": 3}
        layout[axis]["title"]["standoff"] = 5
    return {
        "name": name,
        "title": chart.title,
        "data": data,
        "layout": layout,
    }


def _captions(timeline: Timeline, indices: Sequence[int]) -> list[str]:
    task = timeline.run.task

    def reading(performance: Performance, index: int) -> str:
        metrics = readings(task, performance.rates[index])
        return ", ".join([*metrics, f"accuracy {performance.accuracy[index]:.1%}"])

    return [
        f"On the training rows, the mixture so far: {reading(timeline.mixture, index)}. "
        f"The current model: {reading(timeline.current, index)}."
        for index in indices
    ]


def _summaries(playback: Playback, charts: dict[str, Chart], surrogates: bool) -> Json:
    """Each chart's sentence, for the frame on which the timeline stands."""
    run = playback.run
    frame = playback.shown
    if playback.playing:
        return {"frame": None, "texts": {}}
    if frame < len(run.checkpoints) - 1:
        charts = Timeline(run.rewound(frame)).charts(surrogates) | part_of(charts, ["boundary"])
    return {"frame": frame, "texts": {name: chart.summary for name, chart in charts.items()}}


def _charts(timeline: Timeline, options: OneRun, only: Sequence[str]) -> dict[str, Chart]:
    """The map comes first if the data has two inputs, and otherwise the orbit."""
    charts = timeline.charts(options.show_surrogates)
    if not timeline.run.dataset.axes_2d:
        charts = {"orbit": charts["orbit"]} | charts
    else:
        charts = {"boundary": boundary_chart(timeline.run, None)} | charts
        if not (options.show_orbit or "orbit" in only):
            del charts["orbit"]
    return part_of(charts, only) if only else charts


def message(
    playback: Playback,
    wanted: Sequence[int],
    *,
    options: OneRun,
    scale: float,
    only: Sequence[str],
    **extra: Any,
) -> bytes:
    """The charts so far, and the caption and boundary of each wanted frame that exists."""
    run = playback.run
    timeline = Timeline(playback.run)
    charts = _charts(timeline, options, only)
    last = len(run.checkpoints) - 1
    indices = sorted({min(index, last) for index in wanted})
    frames = {
        index: {
            "counter": f"Step {timeline.steps[index]:,} of {run.experiment.steps:,}",
            "caption": caption,
            "boundary": traces(boundary_layers(run, index), scale) if "boundary" in charts else [],
        }
        for index, caption in zip(indices, _captions(timeline, indices), strict=True)
    }
    content = {
        "token": playback.token,
        "cursor": playback.cursor,
        "playing": playback.playing,
        "last": last,
        "end": playback.end,
        "outcome": playback.summary,
        "cards": [_card(name, chart, playback, scale) for name, chart in charts.items()],
        "frames": frames,
        "summaries": _summaries(playback, charts, options.show_surrogates),
        "config": CONFIG | {"displayModeBar": False, "doubleClick": False, "showTips": False},
        "scale": scale,
        **extra,
    }
    return json.dumps(content, default=_typed_array).encode()
