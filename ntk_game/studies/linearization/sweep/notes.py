"""What a sweep found, in words."""

from typing import Any

from ntk_game.experiment import Experiment
from ntk_game.parts import MODELS
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.sweep.cells import Direction
from ntk_game.studies.linearization.sweep.measures import (
    KINDS,
    MEASURES,
    Measure,
    signed,
    slope_text,
)
from ntk_game.studies.linearization.sweep.slopes import Against, Slope, SweepTable, asymptotic_width
from ntk_game.wording import counted

_SYMBOLS = {"width": "m", "radius": "D"}
_ROWS = {"test": "test rows", "train": "training rows", "sphere": "points uniform on the sphere"}


def method(results: SweepTable, runner: Runner) -> tuple[str, dict[Direction, str]]:
    """What the means are over, and a sentence that defines each kind of θ."""
    grid = results.grid
    experiment = runner.experiment
    algorithm = Experiment.choices("algorithm")[experiment.algorithm].lower()
    kinds: dict[Direction, str] = {
        "trained": f"Trained: the last θ after {counted(experiment.steps, 'step')} "
        f"({algorithm}, {experiment.constraint}, κ = {experiment.kappa:g}).",
        "random": "Random: a uniform direction of length D.",
        "worst": "Worst case: the exact maximum over the ball, for each x on its own.",
    }
    model = "" if grid.model == Experiment().model else f"{MODELS[grid.model].title}, "
    seeds = counted(len(grid.seeds), "seed")
    sample = (
        f"{results.cells['points'].iloc[0]:,} {_ROWS[grid.inputs]} ({model}"
        f"{runner.table.story.title}, d = {results.features}) and {seeds}"
    )
    return sample, kinds


def slope_note(results: SweepTable, measure: Measure, against: Against, held: Any) -> str:
    """One measure's slopes beside that of its bound. Empty if none could be fitted."""
    fits = _fits(results, measure.column, against, held)
    if not fits:
        return ""
    at = f"D = {held:g}" if against == "width" else f"m = {held:,}"
    slopes = "; ".join(f"{KINDS[kind].lower()} {slope_text(fit)}" for kind, fit in fits.items())
    if not results.grid.model_class.in_paper:
        return f"Slopes of the {measure.title.lower()} in {_SYMBOLS[against]}, at {at}: {slopes}."

    in_radius = 3 if measure.of_output else 1
    claimed = measure.power * (-0.5 if against == "width" else in_radius)
    bound = "The paper's bound" if measure.of_output else "The corrected bound"
    return (
        f"{bound} on the {measure.title.lower()} has slope {signed(claimed)} in "
        f"{_SYMBOLS[against]}. Measured at {at}: {slopes}."
    )


def _fits(results: SweepTable, column: str, against: Against, held: Any) -> dict[Direction, Slope]:
    fits = {kind: results.slope(column, kind, against, held) for kind in results.grid.directions}
    return {kind: fit for kind, fit in fits.items() if fit}


def sweep_notes(
    results: SweepTable, held: dict[Against, Any], worst_ratio: float
) -> dict[str, str]:
    """``worst_ratio`` is the widest worst case over the bound, or 0 if there is none."""
    notes = {}
    for against, value in held.items():
        notes[str(against)] = slope_note(results, MEASURES["squared-error"], against, value)
        notes[f"{against}-too-narrow"] = _too_narrow(results, against, value)
    notes["fit-from"] = _too_few_to_fit(results)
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
        f"These networks are too narrow for the limiting slopes in {_SYMBOLS[against]}: at D = "
        f"{radius:g} those need m of {asymptotic_width(radius, results.features):,.0f} or more "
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
        f"{overdrawn if results.grid.model_class.in_paper else ''} Lower D, or take more steps."
    )
