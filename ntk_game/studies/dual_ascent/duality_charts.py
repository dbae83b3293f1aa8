"""The geometry of duality, on the toy problem."""

from collections.abc import Sequence

import numpy as np

from ntk_game.charts.chart import Axis, Chart, Layer, Rule, Series
from ntk_game.charts.style import BLUE, FAINT, GREEN, LIMIT, ORANGE, PINK
from ntk_game.studies.dual_ascent.toy_problem import TIE, ToyProblem, objective

HIGHEST_PRICE = 1.2
CONSTRAINT = "Constraint φ − c"


def sets_chart(toy: ToyProblem, price: float) -> Chart:
    """Each model's objective against its constraint, and the one that a price picks."""
    curve = np.linspace(0, 1, 101)
    touching = toy.minimisers(price)
    height = float(toy.dual(price))
    ends = toy.constraint(np.array([0.0, 1.0]))
    best = toy.best_feasible
    layers: list[Layer] = [
        Series("Convex problem: any φ", toy.constraint(curve), objective(curve), color=FAINT),
        Series(
            "Models",
            toy.constraint(toy.models),
            objective(toy.models),
            "points",
            weight=1.2 if toy.intervals <= 32 else 0.5,
        ),
        Series("Supporting line, slope −λ", ends, height - price * ends, color=ORANGE, dash="dash"),
        Series(
            "Chosen at this λ",
            toy.constraint(touching),
            objective(touching),
            "points",
            ORANGE,
            marker="circle-open",
            weight=2.6,
        ),
        Series(
            "Best feasible model, P*",
            [toy.constraint(best)],
            [toy.primal_optimum],
            "points",
            GREEN,
            marker="square-open",
            weight=1.8,
        ),
        Series(
            "Duality gap", [0, 0], [toy.dual_optimum, toy.primal_optimum], color=PINK, weight=2.2
        ),
        Series("Dual value", [0], [height], "points", ORANGE, marker="diamond", weight=1.4),
        Rule("Limit", x=0),
    ]
    verdicts = [
        f"φ = {phi:.3g}, which {'breaks' if toy.constraint(phi) > TIE else 'meets'} the constraint"
        for phi in touching
    ]
    summary = (
        f"Push a line of slope −{price:.3g} up until it touches a model. It touches "
        f"{', and '.join(verdicts)}. It crosses the limit at the dual value, {height:.3g}."
    )
    y = Axis("Objective ½(φ − 1)²", range=(-0.06, 0.54))
    return Chart(
        "What a price λ picks", Axis(f"{CONSTRAINT} (above 0 is broken)"), y, layers, summary
    )


def dual_chart(toy: ToyProblem, price: float) -> Chart:
    """The dual function, with the gap between its peak and the best feasible model."""
    smooth = np.linspace(0, HIGHEST_PRICE, 121)
    corners = np.concatenate([[0], toy.kinks, [HIGHEST_PRICE]])
    layers: list[Layer] = [
        Series("Convex problem", smooth, toy.convex_dual(smooth), color=FAINT, dash="dot"),
        Series("Models", corners, toy.dual(corners)),
        Series(
            "Duality gap P* − D*",
            [toy.best_price] * 2,
            [toy.dual_optimum, toy.primal_optimum],
            "line+points",
            PINK,
            marker="cross",
        ),
        Series("This λ", [price], [toy.dual(price)], "points", ORANGE, marker="diamond", weight=2),
        Rule("Best feasible model, P*", y=toy.primal_optimum, color=GREEN),
    ]
    summary = (
        "The dual value is the least objective + λ·constraint, and dual ascent climbs it. "
        f"Its peak is D* = {toy.dual_optimum:.3g}, at λ* = "
        f"{toy.best_price:.3g}. The best feasible model has P* = {toy.primal_optimum:.3g}, so the "
        f"duality gap is {toy.gap:.3g}."
    )
    y = Axis("Dual value")
    return Chart("The dual function", Axis("Price λ"), y, layers, summary)


def ascent_chart(toy: ToyProblem, chosen: np.ndarray, infeasible: float) -> Chart:
    """The model ``chosen`` in each round. ``infeasible`` is a share of the late ones."""
    values = toy.constraint(chosen)
    count = np.arange(1, len(chosen) + 1)
    late = len(chosen) // 2
    layers: list[Layer] = [
        Series("Each round's model", count, values, "points", weight=0.5),
        Series("Mean so far", count, values.cumsum() / count, color=BLUE, dash="dashdot"),
        Rule("Limit", y=0),
    ]
    summary = (
        f"In the second half, {infeasible:.0%} of the rounds break the constraint, by at most "
        f"{max(values[late:].max(), 0):.3g}. One drawn at random averages "
        f"{values[late:].mean():z.4f}."
    )
    return Chart("Dual ascent on these models", Axis("Round"), Axis(CONSTRAINT), layers, summary)


def _of(family: Sequence[ToyProblem], name: str) -> tuple[list[float], list[float]]:
    # A gap of exactly 0 has no place on a logarithmic axis.
    return [toy.coarseness for toy in family], [getattr(toy, name) or np.nan for toy in family]


def _against_coarseness(
    toy: ToyProblem, title: str, y: str, lines: list[Series], summary: str
) -> Chart:
    x = Axis("Coarseness ν (richer to the left)", log=True, ticks=(0.001, 0.01, 0.1))
    here = Rule("Now", x=toy.coarseness, color=FAINT, dash="dot")
    decades = (1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.1, 1)
    return Chart(title, x, Axis(y, log=True, ticks=decades), [*lines, here], summary)


def gap_chart(toy: ToyProblem, family: Sequence[ToyProblem]) -> Chart:
    """The duality gap of each member of ``family``, under Γ₁."""
    lines = [
        Series("Measured", *_of(family, "gap"), "line+points", PINK, marker="cross"),
        Series("Bound Γ₁", *_of(family, "gamma_1"), color=LIMIT, dash="dash"),
    ]
    summary = (
        f"At ν = {toy.coarseness:.3g} the gap is {toy.gap:.3g}, against Γ₁ = {toy.gamma_1:.3g}. It "
        "dips wherever a model lies just under c, and is 0, off this chart, if one lies on it."
    )
    return _against_coarseness(toy, "The gap as models get richer", "Duality gap", lines, summary)


def deviation_chart(
    toy: ToyProblem, family: Sequence[ToyProblem], slopes: dict[str, float]
) -> Chart:
    """How far from the limit the best price's models are, under Γ₂."""
    lines = [
        Series("Measured", *_of(family, "deviation"), "line+points"),
        Series("Bound Γ₂", *_of(family, "gamma_2"), color=LIMIT, dash="dash"),
        Series("Sharper bound", *_of(family, "sharper_bound"), color=ORANGE, dash="dot"),
    ]
    summary = (
        f"The models that λ* picks are up to {toy.deviation:.3g} from the limit, against Γ₂ = "
        f"{toy.gamma_2:.3g}. That shrinks like ν to the power {slopes['deviation']:.2f}, and Γ₂ "
        f"to the power {slopes['gamma_2']:.2f}."
    )
    return _against_coarseness(toy, "How far off the picks are", "Deviation from c", lines, summary)
