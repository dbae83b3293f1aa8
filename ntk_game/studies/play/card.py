"""What the player draws: cards, each with a chart and what changes on it from frame to frame."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from ntk_game.charts.chart import Chart, Layer
from ntk_game.studies.play.neurons import Creases

Extra = Literal["twin", "creases", "refused", "rate prices", "previous run"]
"""What a card draws only once the reader has met it."""


class Moment(NamedTuple):
    """A card at one checkpoint."""

    note: str = ""
    number: str = ""
    """Set large. The note says what it is."""
    layers: Sequence[Layer] = ()
    creases: Creases | None = None


class Offer(NamedTuple):
    """A button on a card."""

    label: str
    action: Literal["choose", "open lab"]
    values: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Card:
    """Without a chart, it only invites the reader to take one of its offers."""

    heading: str
    chart: Chart | None
    at: Callable[[int], Moment] = lambda index: Moment()
    picks: Literal["places", "people"] | None = None
    """What a click on the chart picks. Among places, it may also hit a person."""
    offers: Sequence[Offer] = ()
    is_map: bool = False
    """A map has no grid, whose lines would pass for creases."""

    def still(self) -> Chart:
        """Its chart at the latest checkpoint, for an export."""
        assert self.chart
        return replace(self.chart, layers=[*self.chart.layers, *self.at(-1).layers])
