"""The cards that put a question to a run, and answer it with one number and one chart."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ntk_game.charts import style
from ntk_game.charts.chart import Axis, Chart, Growing, Layer, Series
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import multipliers, setting_at_checkpoints
from ntk_game.evaluation.mixtures import meets
from ntk_game.studies.play.card import Card, Extra, Moment, Offer
from ntk_game.studies.play.many_groups import with_extremes_named
from ntk_game.studies.play.timeline import RATE_PRICES, RMS, Timeline
from ntk_game.studies.play.tried_widths import TriedWidths

SUGGESTED_WIDTHS = (8, 4096)


def _without(chart: Chart, name: str) -> Chart:
    return replace(chart, layers=[layer for layer in chart.layers if layer.name != name])


def _briefly_labelled(chart: Chart) -> Chart:
    """With two groups and one rate, "Recall, Locals above Newcomers" can be "Locals ahead"."""
    lines = [layer for layer in chart.layers if isinstance(layer, Growing) and layer.end_label]
    kinds = {line.end_label.partition(", ")[0] for line in lines}
    if len(kinds) != 1:
        return chart
    prefix = f"{kinds.pop()}, "

    def brief(layer: Layer) -> Layer:
        if not (isinstance(layer, Growing) and layer.end_label.startswith(prefix)):
            return layer
        label = layer.end_label.removeprefix(prefix)
        if len(lines) == 2 and " above " in label:
            label = f"{label.partition(' above ')[0]} ahead"
        return replace(layer, end_label=label)

    return replace(chart, layers=[brief(layer) for layer in chart.layers])


def learning(timeline: Timeline) -> Card:
    """The loss, or whatever else is the objective."""
    objective = timeline.run.experiment.objective
    values = timeline.objective(timeline.mixture)
    name = "loss" if objective == "loss" else objective.capitalize()
    note = f"The mixture's {name} on the training rows. It began at {values[0]:.2f}."
    return Card("Is it learning?", timeline.loss(), lambda at: Moment(note, f"{values[at]:.2f}"))


def accurate(timeline: Timeline) -> Card:
    """Takes the place of `constrained` when there is no constraint."""
    values = timeline.mixture.accuracy
    note = "The mixture's accuracy on the training rows. There is no constraint."
    return Card(
        "Is it accurate?", timeline.accuracy(), lambda at: Moment(note, f"{values[at]:.1%}")
    )


def constrained(timeline: Timeline, number: int) -> Card:
    """One of the run's constraints."""
    task = timeline.run.task
    metric = task.metrics[number]
    values = metric.read(task.values(timeline.mixture.rates))

    def at(index: int) -> Moment:
        verdict = "met" if meets(metric, values[index]) else "not met"
        note = f"The {metric.name} on the training rows. Constraint {verdict}."
        return Moment(note, metric.show(values[index]))

    heading = "Is it fair?" if metric.compares_groups else f"Is the {metric.name} on target?"
    chart = with_extremes_named(timeline.rates(task.constraints[number], metric))
    return Card(heading, _briefly_labelled(chart), at)


def recall_bars(timeline: Timeline) -> Card:
    """Each group's recall as a bar, for a reader who has met no chart against time."""
    recalls = timeline.mixture.known_recalls
    # From the figures as they are printed, so that a reader's sum agrees.
    gaps = np.ptp(np.round(list(recalls.values()), 3), axis=0)

    def at(index: int) -> Moment:
        bars: list[Layer] = [
            Series(
                name,
                [place],
                [recall[index]],
                "bars",
                end_label=f"{recall[index]:.1%}",
                **style.look(place),
            )
            for place, (name, recall) in enumerate(recalls.items())
        ]
        note = "The gap between the two recalls, averaged over training."
        return Moment(note, f"{100 * gaps[index]:.1f} points", bars)

    places = range(len(recalls))
    groups = Axis("Group", range=(-0.6, places[-1] + 0.6), ticks=places, tick_labels=list(recalls))
    shares = Axis("Recall", range=(0, 1.18), percent=True, ticks=(0, 0.5, 1))
    summary = "; ".join(f"{name}: {recall[-1]:.1%}" for name, recall in recalls.items())
    return Card("Is it fair?", Chart("Each group's recall", groups, shares, [], f"{summary}."), at)


def linear(timeline: Timeline) -> Card:
    """The mean of |y − y⁰|."""
    errors = drift(timeline.run).mean_error
    note = "The mean error |y − y⁰| between the network and its linear twin."
    if timeline.run.model.is_linear:
        note = "Yes: this model is its own linear twin."
    chart = _without(timeline.error(), RMS)
    return Card("Is it linear?", chart, lambda at: Moment(note, f"{errors[at]:.2g}"))


def prices(timeline: Timeline, extras: Collection[Extra]) -> Card:
    """The highest price on a constraint."""
    highest = multipliers(timeline.run).inequalities.max(axis=1, initial=0)
    chart = _briefly_labelled(timeline.multipliers(between=True))
    chart = replace(chart, y=replace(chart.y, title="Price λ"))
    if "rate prices" not in extras:
        chart = _without(chart, RATE_PRICES)
    note = "The highest price λ at this step."
    return Card(
        "What does the referee charge?", chart, lambda at: Moment(note, f"{highest[at]:.2f}")
    )


def moved(timeline: Timeline) -> Card:
    """The distance from the start."""
    distances = drift(timeline.run).distance
    radii = setting_at_checkpoints(timeline.run, "radius")

    def at(index: int) -> Moment:
        note = (
            f"The distance of the weights θ from their start θ⁰, of D = {radii[index]:g} allowed."
        )
        return Moment(note, f"{distances[index]:.3g}")

    return Card("How far has it moved?", timeline.distance(), at)


def against_width(tried: TriedWidths, suggests: bool) -> Card:
    """The widths tried so far; or, until there are two, an invitation to try another."""
    heading = "Does width matter?"
    untried = [width for width in SUGGESTED_WIDTHS if suggests and width not in tried.widths]
    offers = [Offer(f"Try m = {width:,}", "choose", {"width": width}) for width in untried]
    if len(tried.widths) < 2:
        note = (
            "Theory says that the more neurons a network has, the closer it stays to its linear "
            "twin. Check it: each width that you try leaves a dot on a chart here."
        )
        if tried.runner.experiment.scale.is_mean_field:
            note = (
                "Under mean-field scaling, more neurons should not bring a network closer to its "
                "linear twin. Check it: each width that you try leaves a dot on a chart here."
            )
        return Card(heading, None, lambda at: Moment(note), offers=offers)
    note = f"A dot for each width tried, after training with D = {tried.radius:g}."
    if tried.unmeasured():
        note = "More dots will appear as each width finishes training."
    offers = [*offers[:1], Offer("Open in the lab", "open lab")]
    return Card(heading, tried.chart(), lambda at: Moment(note), offers=offers)
