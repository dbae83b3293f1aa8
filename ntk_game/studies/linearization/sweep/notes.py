"""What a sweep found, in words."""

from typing import Any

from ntk_game.models.relu.bounds import NO_BOUND
from ntk_game.studies.linearization.sweep.cells import Direction
from ntk_game.studies.linearization.sweep.measures import (
    KINDS,
    MEASURES,
    SYMBOLS,
    Measure,
    held_at,
    signed,
    slope_text,
)
from ntk_game.studies.linearization.sweep.setup import Setup
from ntk_game.studies.linearization.sweep.slopes import Against, Slope, SweepTable

REASONS: dict[Direction, str] = {
    "random": "A random move also lets the errors cancel, and unlike training it is not aimed at "
    "the rows",
    "one-sided": "A one-sided move takes only neurons of one sign, so their errors add up",
    "searched": "The search spends the whole move on a few neurons that flip for many x at once, "
    "which is the case that Proposition 8 bounds",
    "worst": "The worst case picks a new θ for every x, so each move has only one row to suit",
}
"""Why each kind of θ has the error that it has, beside the kinds before it."""
_OWNERS: dict[Direction, str] = {
    "trained": "the trained network's",
    "random": "the random move's",
    "one-sided": "the one-sided move's",
    "searched": "the searched θ's",
}


def slope_note(results: SweepTable, measure: Measure, against: Against, held: Any) -> str:
    """One measure's slopes beside that of its bound. Empty if none could be fitted."""
    fits = _fits(results, measure.column, against, held)
    if not fits:
        return ""
    at = held_at(against, held)
    slopes = "; ".join(f"{KINDS[kind].lower()} {slope_text(fit)}" for kind, fit in fits.items())
    if not results.grid.method.in_paper:
        return f"Slopes of the {measure.title.lower()} in {SYMBOLS[against]}, at {at}: {slopes}."

    bound = "The paper's bound" if measure.of_output else "The corrected bound"
    return (
        f"{bound} on the {measure.title.lower()} has slope "
        f"{signed(measure.bounds_slope(against))} in {SYMBOLS[against]}. Measured at {at}: "
        f"{slopes}."
    )


def _ladder(results: SweepTable, radius: float) -> dict[str, str]:
    """A sentence for each kind of θ, which compares it with the largest of those before it."""
    sentences = {}
    earlier: dict[Direction, float] = {}
    for kind in results.grid.directions:
        error = results.curve("mean_squared_error", kind, "width", radius)[-1].mean()
        comparison = ""
        if any(earlier.values()):
            rival = max(earlier, key=earlier.__getitem__)
            comparison = (
                f": at m = {results.grid.widths[-1]:,} its squared error is "
                f"{_times(error / earlier[rival])} times {_OWNERS[rival]}"
            )
        if kind in REASONS:
            sentences[f"why-{kind}"] = f"{REASONS[kind]}{comparison}."
        earlier[kind] = error
    return sentences


def _times(ratio: float) -> str:
    """Two significant digits, written out."""
    return f"{float(f'{ratio:.2g}'):,.10g}"


def _fits(results: SweepTable, column: str, against: Against, held: Any) -> dict[Direction, Slope]:
    fits = {kind: results.slope(column, kind, against, held) for kind in results.grid.directions}
    return {kind: fit for kind, fit in fits.items() if fit}


def sweep_notes(setup: Setup, held: dict[Against, Any], worst_ratio: float) -> dict[str, str]:
    """``worst_ratio`` is the widest worst case over the bound, or 0 if there is none."""
    results = setup.results
    notes = {}
    for against, value in held.items():
        notes[str(against)] = slope_note(results, MEASURES["squared-error"], against, value)
        notes[f"{against}-too-narrow"] = _too_narrow(results, against, value)
    notes["fit-from"] = _too_few_to_fit(results)
    notes |= _ladder(results, held["width"])
    notes["premise"] = setup.premise.sentence if results.grid.method.in_paper else NO_BOUND
    if worst_ratio > 1:
        notes["above"] = (
            f"At m = {results.grid.widths[-1]:,} the worst case is {worst_ratio:.2g} times the "
            "bound. That does not refute the proposition: it averages one θ over smoothly spread "
            "x, while this θ is chosen anew for each x."
        )
    notes["not-reached"] = _not_reached(results)
    if (results.cells["flipped_share"] == 0).any():
        notes["zeros"] = (
            "In some cells no gate flipped, so the error is exactly 0. Logarithmic axes cannot "
            "show that, and slopes leave those seeds out."
        )
    return {name: note for name, note in notes.items() if note}


def _too_narrow(results: SweepTable, against: Against, held: Any) -> str:
    fits = _fits(results, "mean_squared_error", against, held).values()
    if all(fit.asymptotic for fit in fits):
        return ""
    radius = held if against == "width" else max(fit.fit_to for fit in fits)
    return (
        f"These networks are too narrow for the limiting slopes in {SYMBOLS[against]}: at D = "
        f"{radius:g} those need m of {results.asymptotic_width(radius):,.0f} or more "
        "throughout the fitting range."
    )


def _too_few_to_fit(results: SweepTable) -> str:
    if not results.fit_from or sum(m >= results.fit_from for m in results.grid.widths) >= 2:
        return ""
    return (
        f"Fewer than two widths reach {results.fit_from:,}, so slopes cannot be fitted from "
        "there. The widest networks are used instead."
    )


def _not_reached(results: SweepTable) -> str:
    if "trained" not in results.grid.directions:
        return ""
    radii = results.grid.radii
    short = [radius for radius in radii if not results.reached("trained", "width", radius).all()]
    if not short:
        return ""
    distance = results.curve("distance", "trained", "width", short[0]).mean(axis=1).min()
    listed = ", ".join(f"{radius:g}" for radius in short)
    overdrawn = " There the bound is drawn for a longer move than was made."
    return (
        f"Training did not always reach the edge of the ball at D = {listed}: at D = "
        f"{short[0]:g} it went as little as {distance:.3g}."
        f"{overdrawn if results.grid.method.in_paper else ''} Lower D, or take more steps."
    )
