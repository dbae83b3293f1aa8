"""The cards that show the thing itself: the map, the neurons, the people, and whoever is picked."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ntk_game.charts import style
from ntk_game.charts.boundary import boundary_chart, boundary_layers, scores_and_twin, tint_summary
from ntk_game.charts.chart import Axis, Chart, Field, Layer, Series
from ntk_game.charts.followed import Followed, decision, star
from ntk_game.charts.grid_2d import SHOWN_ROWS, grid_2d, people_at
from ntk_game.studies.play import neurons
from ntk_game.studies.play.card import Card, Extra, Moment, Offer
from ntk_game.training.run import Run

NOBODY = dict.fromkeys(("across", "up", "person"))
"""The settings under which nothing is picked."""


def _in_bytes(tint: Field) -> Field:
    """A quarter of the size, which counts when it is sent ten times a second to a whole class."""
    return replace(tint, z=(127 * tint.z).astype(np.int8), range=(-127, 127))


def _labelled_boundaries(run: Run, index: int, with_twin: bool) -> list[Layer]:
    """The twin's line runs backwards, so that the two labels are at opposite ends."""
    tint, network, *twins = boundary_layers(run, index)
    assert isinstance(tint, Field) and isinstance(network, Series)
    layers: list[Layer] = [
        _in_bytes(tint),
        replace(network, end_label="Network" if with_twin else "Boundary"),
    ]
    for twin in twins if with_twin else ():
        assert isinstance(twin, Series)
        layers.append(replace(twin, x=twin.x[::-1], y=twin.y[::-1], end_label="Linear twin"))
    return layers


def _wrongly_refused(run: Run, index: int) -> Series:
    train = run.dataset.train
    scores = scores_and_twin(run, index, train.x[:SHOWN_ROWS])[0]
    refused = (train.z[:SHOWN_ROWS] > 0) & (scores <= 0)
    x, y = grid_2d(run.dataset).places[refused].T
    return Series("Wrongly refused", x, y, "points", style.LIMIT, marker="circle-open", weight=2)


def decision_map(
    run: Run, extras: Collection[Extra], followed: Followed | None, picks: bool
) -> Card:
    """The people of two-dimensional data, and where the network draws the line."""
    chart = boundary_chart(run, None)
    with_creases = "creases" in extras and neurons.has_neurons(run)
    if "twin" not in extras:
        chart = replace(chart, summary=tint_summary(run))
    if with_creases:
        count = min(neurons.SHADOWED, run.experiment.width)
        name = f"Creases, with shadows for how far {count} of them moved"
        key = Series(name, [], [], "area", style.FAINT)
        summary = f"{chart.summary} {neurons.movement_summary(run)}"
        chart = replace(chart, layers=[*chart.layers, key], summary=summary)

    def at(index: int) -> Moment:
        layers = _labelled_boundaries(run, index, "twin" in extras)
        note = f"{chart.title}."
        if "refused" in extras:
            layers.append(_wrongly_refused(run, index))
        if followed and followed.place:
            layers.append(star(followed.place))
        if with_creases:
            note += " Each neuron is a crease: point at one to see what it adds."
        if picks:
            note += " Click a place or a person to follow them."
        return Moment(note, "", layers, neurons.creases(run, index) if with_creases else None)

    return Card(
        "What does the network decide?", chart, at, "places" if picks else None, is_map=True
    )


def neuron_cloud(run: Run) -> Card:
    """For a table with many columns, on which no crease can be drawn."""
    width = run.experiment.width
    drawn = "each neuron" if width <= neurons.DRAWN else f"{neurons.DRAWN} of the {width:,} neurons"

    def at(index: int) -> Moment:
        note = f"The share of all gates that have flipped. There is a dot for {drawn}."
        share = neurons.movement(run, index).switched_share
        return Moment(note, f"{share:.1%}", neurons.neuron_dots(run, index))

    return Card("How much have the neurons changed?", neurons.neurons_chart(run), at)


def people_by_score(run: Run, followed: Followed | None, picks: bool, names_shapes: bool) -> Card:
    """Each person at their y⁰ and their y. A linear model puts them all on the diagonal."""
    x = run.dataset.train.x[:SHOWN_ROWS]

    def places(index: int, rows: np.ndarray = x) -> np.ndarray:
        return scores_and_twin(run, index, rows)[[-1, 0]].T

    last = places(-1)
    reach = int(np.abs(last).max()) + 1
    ends = [-reach, reach]
    chart = Chart(
        "The network's scores against its twin's",
        Axis("Twin's score y⁰", range=(-reach, reach)),
        Axis("Network's score y", range=(-reach, reach)),
        [Series("y = y⁰", ends, ends, color=style.LINEARIZED, dash="dash", end_label="y = y⁰")],
        f"For these {len(x)} training rows, y and y⁰ differ by {np.ptp(last, axis=1).max():.2g} "
        "at most.",
    )
    note = "A mark for each person, at their score by network and by twin."
    if picks:
        note += " Click one to follow them."

    def at(index: int) -> Moment:
        people = people_at(run.dataset, places(index))
        layers: list[Layer] = [replace(each, legend=names_shapes) for each in people]
        if followed:
            layers.append(star(tuple(places(index, followed.x)[0])))
        return Moment(note, "", layers)

    return Card("Do network and twin agree?", chart, at, "people" if picks else None)


def followed_card(run: Run, followed: Followed) -> Card:
    """The decision on whoever is picked, and the scores behind it."""
    scores = followed.scores(run)

    def at(index: int) -> Moment:
        y, *twin = scores[:, index]
        readings = ", ".join([f"y = {y:z.2f}", *(f"y⁰ = {each:z.2f}" for each in twin)])
        return Moment(f"{readings.replace('-', '−')}. {followed.details}.", decision(run, y))

    chart = followed.chart(run, f"The scores of {followed.name}")
    return Card(
        f"★ What about {followed.name}?", chart, at, offers=[Offer("Let go", "choose", NOBODY)]
    )
