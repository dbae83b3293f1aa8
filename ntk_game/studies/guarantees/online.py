"""Online learning by itself, with no network and no data."""

from typing import Any, Literal

import numpy as np

from ntk_game.charts import style
from ntk_game.charts.axes import log_axis
from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.guarantees import mirror_descent
from ntk_game.studies.guarantees.bounds import DELTA
from ntk_game.studies.guarantees.charts import BOUND_LOOKS, floored
from ntk_game.studies.study import Report, Study

HORIZONS = (10, 30, 100, 300, 1000, 3000, 10_000)
PATH_HORIZON = 1000
REPEATS = 20
SEESAW_STEPS = 100
SEESAW_SIZES = (0.1, 0.3, 1, 3, 10, 30, 100)


def _path_chart(
    shape: mirror_descent.Geometry, played: mirror_descent.Tracking, is_biased: bool
) -> Chart:
    outline, path, best = (
        shape.axes @ (np.atleast_2d(points) - shape.centre).T
        for points in (shape.outline, played.path, played.best)
    )
    layers = [
        Series("Allowed set Θ", outline[0], outline[1], "area", style.FAINT, weight=0.5),
        Series("Learner's path", path[0], path[1], weight=0.6),
        Series(
            "Last step", path[0, -1:], path[1, -1:], "points", style.PINK, "solid", "square", 1.4
        ),
        Series("Best fixed point", best[0], best[1], "points", style.GREEN, "solid", "star", 2),
    ]
    summary = (
        f"After {PATH_HORIZON:,} steps the learner is {np.linalg.norm(path[:, -1:] - best):.2f} "
        "from the best fixed point."
    )
    if is_biased:
        summary += " Noise averages out; bias does not."
    return Chart("Where the learner goes", Axis("Across Θ"), Axis("Up Θ"), layers, summary)


def _misprint_chart() -> Chart:
    most = mirror_descent.GEOMETRIES["ball"].most
    sizes = SEESAW_SIZES
    versions: dict[str, tuple[Any, Any, str, style.Marker]] = {
        "printed": (
            mirror_descent.printed_step,
            mirror_descent.printed_lemma_5,
            style.ORANGE,
            "triangle-up",
        ),
        "corrected": (
            mirror_descent.corrected_step,
            mirror_descent.corrected_lemma_5,
            style.MEASURED,
            "circle",
        ),
    }
    layers = []
    for name, (step, bound, color, marker) in versions.items():
        regrets = [
            mirror_descent.alternating_regret(w, SEESAW_STEPS, step(most, w, SEESAW_STEPS))
            for w in sizes
        ]
        claims = [bound(most, size, SEESAW_STEPS) for size in sizes]
        layers += [
            Series(f"Regret, {name} step", sizes, regrets, "line+points", color, marker=marker),
            Series(f"Bound, {name}", sizes, claims, color=color, dash=BOUND_LOOKS[name]["dash"]),
        ]
    regret, claim, fixed, promise = (layer.y[-1] for layer in layers)
    summary = (
        f"Losses of slope +W and −W take turns for {SEESAW_STEPS} steps. At W = {sizes[-1]} the "
        f"printed step gives a regret of {regret:.3g} against a printed bound of {claim:.3g}. With "
        f"W² in place of W it is {fixed:.3g} against {promise:.3g}."
    )
    x_axis = Axis("Gradient size W", log=True, ticks=sizes)
    y_axis = log_axis("Average regret", layers)
    return Chart("Lemma 5 as printed is false", x_axis, y_axis, layers, summary)


class MirrorDescent(Study):
    """Mirror descent with biased gradients, beside Lemma 5 and Proposition 6."""

    name = "mirror-descent"
    reads_only = ("seed",)
    chart_names = ("regret", "path", "misprint")
    bias: float = setting(
        0.3,
        "Gradient bias ‖β‖",
        "An error in every gradient that always points the same way.",
        ge=0,
        le=2,
        stops=(0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 2),
    )
    noise: float = setting(
        0.3,
        "Gradient noise",
        "An error that points a new, random way at every step.",
        ge=0,
        le=2,
        stops=(0, 0.1, 0.3, 0.5, 1, 2),
    )
    geometry: Literal["ball", "simplex"] = setting(
        "ball",
        "Mirror map h",
        "On a disc, this is the game's projected gradient descent.",
        names={"ball": "Squared distance, on a disc", "simplex": "Entropy, on a triangle"},
    )

    def report(self, runner: Runner) -> Report:
        shape = mirror_descent.GEOMETRIES[self.geometry]
        seed = runner.experiment.seed
        played = {
            t: mirror_descent.track_target(shape, t, self.bias, self.noise, REPEATS, seed)
            for t in HORIZONS
        }
        size = played[PATH_HORIZON].size
        mean = np.mean([each.regrets for each in played.values()], axis=1)
        lemma = [mirror_descent.corrected_lemma_5(shape.most, size, t) for t in HORIZONS]
        proposition = [
            mirror_descent.proposition_6(shape.most, size, t, self.bias, DELTA) for t in HORIZONS
        ]
        layers = [
            floored(Series("Measured", HORIZONS, mean, "line+points")),
            Series("Lemma 5, corrected (no bias)", HORIZONS, lemma, **BOUND_LOOKS["proposition"]),
            Series("Proposition 6, corrected", HORIZONS, proposition, **BOUND_LOOKS["corrected"]),
        ]
        summary = (
            f"After {HORIZONS[-1]:,} steps the mean regret of {REPEATS} repeats is {mean[-1]:.2g}: "
            f"{'above' if mean[-1] > lemma[-1] else 'below'} Lemma 5's "
            f"{lemma[-1]:.2g}, which assumes true gradients. Proposition 6 allows "
            f"{proposition[-1]:.2g}, with probability {1 - DELTA:.0%}."
        )
        x_axis = Axis("Steps T", log=True, ticks=HORIZONS)
        y_axis = log_axis("Average regret", layers)
        return Report(
            charts={
                "regret": Chart("Regret with biased gradients", x_axis, y_axis, layers, summary),
                "path": _path_chart(shape, played[PATH_HORIZON], self.bias > 0),
                "misprint": _misprint_chart(),
            },
            numbers={"regret": mean[-1], "lemma_5": lemma[-1], "proposition_6": proposition[-1]},
        )
