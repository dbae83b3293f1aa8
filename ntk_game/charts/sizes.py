"""The sizes at which a chart is exported as a picture."""

from typing import NamedTuple

from ntk_game.errors import InputError
from ntk_game.wording import typed


class Size(NamedTuple):
    """A picture is meant to be placed at this size, so that its type comes out as planned."""

    title: str
    inches: tuple[float, float]
    zoom: float
    """Multiplies type, lines and marks. At 1, type is 7 points."""
    dots_per_inch: int
    legend_beside: bool
    """If not, the legend is underneath, and makes the picture taller."""


SIZES = {
    "column": Size("Column", (3.4, 2.6), zoom=1, dots_per_inch=400, legend_beside=False),
    "page": Size("Page", (7, 3.6), zoom=1.3, dots_per_inch=400, legend_beside=True),
    "slide": Size("Slide", (40 / 3, 7.5), zoom=2.6, dots_per_inch=144, legend_beside=True),
}
USUAL_SIZE = "column"


def find_size(name: str) -> Size:
    """A size by a name that a user gave."""
    if name not in SIZES:
        raise InputError(f"size cannot be {typed(name)}. Choose from {', '.join(SIZES)}.")
    return SIZES[name]
