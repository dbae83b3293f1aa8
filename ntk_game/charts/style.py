"""One meaning for each colour. All read on light and dark, and to colour-blind eyes.

Colour is never the only cue: whatever has a colour here also has a dash or a marker.
"""

from typing import Literal, TypedDict

Dash = Literal["solid", "dash", "dot", "dashdot", "longdash"]
Marker = Literal[
    "circle",
    "square",
    "diamond",
    "triangle-up",
    "triangle-down",
    "x",
    "cross",
    "star",
    "circle-open",
    "square-open",
    "diamond-open",
    "triangle-up-open",
]

BLUE = "#2b87d1"
ORANGE = "#e08a00"
GREEN = "#0fa07c"
PINK = "#cc6ba6"
RED = "#dc5226"
VIOLET = "#7c66e8"
SKY = "#4db4e0"
GREY = "#848a98"
TAN = "#a8875a"

MEASURED = VIOLET
"""The network's own measured quantity."""
LIMIT = RED
"""A cap, a target or a bound."""
LINEARIZED = GREEN
FAINT = GREY
"""Context: single checkpoints, figures quoted from a paper."""
EARLIER = TAN
"""The run before this one."""


STUDY_SCALE = 1.1
"""How much larger type and lines are in a study's chart than in the player's cards."""
PROJECTOR_SCALE = 1.35
"""How much larger type and lines are on a projector."""


class Look(TypedDict):
    """The three cues that tell one series from another."""

    color: str
    dash: Dash
    marker: Marker


_COLORS = (BLUE, ORANGE, GREEN, PINK, SKY, VIOLET, RED)
_DASHES: tuple[Dash, ...] = ("solid", "dash", "dashdot", "dot", "longdash")
_MARKERS: tuple[Marker, ...] = ("circle", "triangle-up", "square", "diamond", "triangle-down", "x")


def look(index: int) -> Look:
    """The look of the n-th group, or the n-th of any list of peers: ``Series(..., **look(n))``."""
    return {
        "color": _COLORS[index % len(_COLORS)],
        "dash": _DASHES[index % len(_DASHES)],
        "marker": _MARKERS[index % len(_MARKERS)],
    }


CLASSIFIER_LOOKS: dict[str, Look] = {
    "uniform": {"color": VIOLET, "dash": "solid", "marker": "diamond"},
    "shrunk": {"color": GREEN, "dash": "dash", "marker": "star"},
    "last": {"color": PINK, "dash": "dot", "marker": "square"},
    "best": {"color": SKY, "dash": "dashdot", "marker": "triangle-up"},
    "averaged": {"color": BLUE, "dash": "solid", "marker": "triangle-down"},
    "unconstrained": {"color": GREY, "dash": "longdash", "marker": "x"},
}

Scale = Literal["sequential", "tint", "region"]
SCALES: dict[Scale, tuple[str, ...]] = {
    "sequential": ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"),
    "tint": ("#7c66e80a", "#7c66e8b4"),
    "region": ("#7c66e800", "#7c66e838"),
}
"""Evenly spaced colours. ``tint`` and the fainter ``region`` are see-through, for under marks."""

SPLIT_NAMES = {"train": "Training rows", "test": "Test rows"}

SPLIT_LOOKS: dict[str, Look] = {
    "train": {"color": MEASURED, "dash": "solid", "marker": "circle"},
    "test": {"color": GREEN, "dash": "dash", "marker": "triangle-up"},
}
