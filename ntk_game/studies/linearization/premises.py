"""Assumption 7, Proposition 3 and the first part of Proposition 8, checked on the chosen data."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Axis, Chart, Rule, Series
from ntk_game.charts.style import BLUE, FAINT, LIMIT, look
from ntk_game.evaluation.history import setting_at_checkpoints
from ntk_game.models.relu import bounds
from ntk_game.models.relu.network import gates_of
from ntk_game.runner.cost import estimate
from ntk_game.runner.runner import Runner
from ntk_game.scale import PAPERS_SCALE, Scale
from ntk_game.settings import setting
from ntk_game.studies.linearization.premise_checks import (
    THICKNESSES,
    first_outputs,
    largest_along,
    slab_shares,
)
from ntk_game.studies.linearization.sweep.study import Lab
from ntk_game.studies.linearization.widths import trained_network
from ntk_game.studies.study import Report, Study

PROBE_ROWS = 1000
SLAB_ROWS = 20_000
RADII = np.geomspace(0.02, 10, 55)


def _gradient_chart(largest: pd.DataFrame, sample: str) -> Chart:
    return Chart(
        "Proposition 8.1: the gradient is at most 1",
        Axis("Step"),
        Axis("Largest ‖∇y‖", range=(0, 1.15)),
        [Series("Measured", largest["step"], largest["gradient"]), Rule("Bound", y=1)],
        f"The largest gradient norm {sample}, is {largest['gradient'].max():.2f}. Its square is "
        "the share of open gates, so it cannot pass 1, and it is near 0.71 when half are open.",
    )


def _output_chart(largest: pd.DataFrame, radius: np.ndarray, sample: str) -> Chart:
    steps = largest["step"]
    output = largest["output"]
    verb = "stays under" if (output < 2 * radius).all() else "reaches"
    return Chart(
        "Proposition 3: does |y| stay under 2D?",
        Axis("Step"),
        Axis("Largest |y|"),
        [
            Series("Measured", steps, output),
            Series("2D", steps, 2 * radius, "steps", LIMIT, "dash"),
            Series("Start + D", steps, output[0] + radius, "steps", FAINT, "dot"),
        ],
        f"The largest |y| {sample}, starts at {output[0]:.2f} and peaks at {output.max():.2f}, so "
        f"it {verb} 2D. Training adds D at most, so the claim can fail only if the start is above "
        "D.",
    )


def _slabs(x: np.ndarray, seed: int) -> tuple[Chart, float]:
    shares = slab_shares(x, seed)
    sphere = bounds.sphere_density(x.shape[1])
    needed = max(float((share / THICKNESSES).max()) for share in shares.values())
    crowded = max(share[0] for share in shares.values())
    lines = [
        Series(name, THICKNESSES[share > 0], share[share > 0], "line+points", **look(index))
        for index, (name, share) in enumerate(shares.items())
    ]
    allowed = np.minimum(sphere * THICKNESSES, 1)
    lines.append(Series(f"A sphere: c = {sphere:.2f}", THICKNESSES, allowed, "line", LIMIT, "dash"))
    chart = Chart(
        "Assumption 7: do thin slabs hold few rows?",
        Axis("Half-width γ of the slab", log=True),
        Axis("Share of rows with |eᵀx| ≤ γ", log=True),
        lines,
        f"Part 1 holds: the longest row has length {np.linalg.norm(x, axis=1).max():.2f}. Part 2 "
        f"wants every curve under one line cγ. Of {len(x):,} training rows, {crowded:.2%} lie "
        f"within {THICKNESSES[0]:.5f} of one plane, so c is at least {needed:,.0f}. No finite "
        "table has a finite c; one-hot columns break it for the population too.",
    )
    return chart, needed


def _chances(outputs: np.ndarray, features: int) -> Chart:
    """``outputs`` is |y(θ⁰; x)|, (starts, rows)."""
    largest = outputs.max(axis=1)
    one_row = [(outputs > radius).mean() for radius in RADII]
    any_row = [(largest > radius).mean() for radius in RADII]
    return Chart(
        "Proposition 3: how often it could fail",
        Axis("Radius D", log=True, ticks=(0.03, 0.1, 0.3, 1, 3, 10)),
        Axis("Chance that |y(θ⁰; x)| > D", percent=True),
        [
            Series("At one row", RADII, one_row),
            Series("At some row", RADII, any_row, color=BLUE, dash="dashdot"),
            Series(
                "Bound, one row: 2·exp(−dD²/2)",
                RADII,
                bounds.output_tail(RADII, features),
                color=LIMIT,
                dash="dash",
            ),
            Series(
                "Bound, every x: 2/D",
                RADII,
                bounds.output_tail_everywhere(RADII),
                color=FAINT,
                dash="dot",
            ),
        ],
        f"Over {len(outputs):,} random starts and {outputs.shape[1]:,} test rows, the largest "
        f"|y(θ⁰; x)| is {largest.max():.2f}: for any larger D, no θ in the ball reaches 2D. The "
        "paper proves its B/D for one x but uses it for all at once, which B = 2 covers.",
    )


class Premises(Study):
    """Assumption 7, Proposition 3 (|y| < 2D) and Proposition 8.1 (‖∇y‖ ≤ 1), on your data."""

    name = "premises"
    sets_itself = ("model", *Scale._fields)
    chart_names = ("assumption-7", "gradient", "output", "output-chance")
    experiment_defaults: ClassVar[dict[str, Any]] = Lab.experiment_defaults

    starts: int = setting(
        200,
        "Random starts",
        "Networks drawn to estimate Proposition 3's probability.",
        ge=10,
        le=10_000,
        stops=(50, 200, 1000),
    )

    def report(self, runner: Runner) -> Report:
        width = runner.experiment.width
        dataset = runner.dataset
        x = dataset.sample("test", PROBE_ROWS).x
        seconds = estimate(operations=2 * self.starts * x.size * width)
        runner.refuse_if_longer(seconds, "Lower starts or width.")

        run = trained_network(runner.using(**PAPERS_SCALE._asdict()), width)
        largest = largest_along(gates_of(run.model), run, x)
        starts = runner.each(runner.seeds(self.starts), "Start")
        outputs = np.array([first_outputs(x, width, seed) for seed, _ in starts])
        slabs, least_c = _slabs(dataset.sample("train", SLAB_ROWS).x, runner.experiment.seed)
        sample = f"over {len(x):,} test rows, at m = {width:,}"
        return Report(
            charts={
                "assumption-7": slabs,
                "gradient": _gradient_chart(largest, sample),
                "output": _output_chart(largest, setting_at_checkpoints(run, "radius"), sample),
                "output-chance": _chances(outputs, dataset.features),
            },
            numbers={
                "least_c": least_c,
                "largest_gradient": float(largest["gradient"].max()),
                "largest_output": float(largest["output"].max()),
            },
        )
