"""A bound on the violation that needs no feasible point, no convexity in θ and no width.

Each multiplier obeys λ′ ≥ λ + η·v − o, where v is its sampled violation and o is what the cap κ cut
off. Summing over t steps, mean v ≤ (λ − λ¹ + Σ o)/(η·t).
"""

import numpy as np
import pandas as pd

from ntk_game.charts import style
from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.errors import InputError
from ntk_game.evaluation.history import history, measured_run, multipliers
from ntk_game.problems.problem import Multipliers
from ntk_game.problems.rates import AnyRate, Rate
from ntk_game.runner.runner import Runner
from ntk_game.studies.guarantees.bounds import benchmark, surrogate_floor
from ntk_game.studies.guarantees.charts import BOUND_LOOKS
from ntk_game.studies.guarantees.comparators import opposed_pair
from ntk_game.studies.guarantees.regrets import game_of, refuse_outside_theory
from ntk_game.studies.study import Report, Study
from ntk_game.training.driver import watch

NOT_COVERED = (
    "Theorem 11 compares a run with the best network whose surrogates meet the constraint. For a "
    "gap between groups there is none, so the theorem does not cover the paper's own experiment."
)
PRICES_VOUCH = (
    "The referee's prices still vouch for the run. A price is the running total of its "
    "violations, so a price that stays low proves that they were small on average."
)
CAPPED = "Here a price hit its cap κ, and what the cap cut off is added to the certificate."
NEVER_CAPPED = "Here no price ever hit its cap κ, so the certificate is the prices alone."


def certificate(runner: Runner) -> pd.DataFrame:
    """At each checkpoint, for the steps so far: the bound, and the violation that it bounds."""
    run = measured_run(runner)
    task = run.task
    eta = game_of(run).eta_lambda.joined().astype(float)
    if not eta.all():
        raise InputError(
            "The certificate divides by the referee's step. Raise eta_lambda or κ above 0."
        )

    sums = []
    for index, part in runner.each(range(len(run.checkpoints) - 1)):
        part.progress(0, "Replaying every step")
        seen = watch(run.rewound(index), run.spacing)
        uncapped = seen.multipliers.joined() + eta * seen.violations.joined()
        cut = (uncapped - run.experiment.kappa).clip(min=0)
        sums.append([each.sum(axis=0, dtype=float) for each in (cut, seen.xi, seen.batch.rates)])
    steps = run.checkpoint_steps[1:, None]
    cut, xi, sampled = (np.cumsum(each, axis=0) / steps for each in zip(*sums, strict=True))

    # λ starts at 0. The mean rates are at most ξ̄ plus their own bounds, and g increases.
    prices = multipliers(run).joined()[1:]
    bounds = Multipliers.split((prices / steps + cut) / eta, len(task.inequalities))
    highest_rates = np.minimum(xi + bounds.rates, [_highest(rate) for rate in task.rates])
    rise = task.outer(highest_rates) - task.outer(xi)

    checkpoints_so_far = np.arange(1, len(steps) + 1)[:, None]
    all_rows = np.cumsum(history(run).rates[1:], axis=0) / checkpoints_so_far
    return pd.DataFrame(
        {
            "step": steps[:, 0],
            "certificate": (bounds.inequalities + rise).max(axis=1),
            "sampled": task.violation(sampled),
            "all_rows": task.violation(all_rows),
            "capped": cut.any(axis=1),
        }
    )


def _highest(rate: AnyRate) -> float:
    return max(rate.if_positive, rate.if_negative) if isinstance(rate, Rate) else np.inf


def _with_loose_slack(runner: Runner) -> str:
    found = "a network" if benchmark(runner) else "no network"
    return (
        "With this much slack, every classifier meets the constraint, and the surrogates' sum no "
        f"longer rules them out. A search found {found} whose surrogates meet it."
    )


def empty_set_chart(exact: np.ndarray, surrogate: np.ndarray, floor: float) -> Chart:
    """``exact`` and ``surrogate`` are (T, 2): two opposed inequalities at each checkpoint."""
    low = min(exact.min(), 0) - 0.4
    high = max(surrogate.max(), floor) + 0.2
    line = np.array([low, high])
    corner = [low, 0, 0, low, low], [low, low, 0, 0, low]
    layers = [
        Series("Both sides met", *corner, "area", style.GREEN, weight=0.5),
        Series("Exact rates", exact[:, 0], exact[:, 1], "points", opacity=0.7),
        Series("Surrogates", surrogate[:, 0], surrogate[:, 1], "points", **style.look(1)),
        Series(f"Least sum, {floor:.3g}", line, floor - line, color=style.LIMIT, dash="dash"),
    ]
    summary = (
        "Each mark is a checkpoint. The two surrogates add up to "
        f"{surrogate.sum(axis=1).min():.3f} or more "
        f"here, and to at least {floor:.3g} for every network there is. Meeting both "
        "sides takes a sum of at most 0."
    )
    x, y = (Axis(name, range=(low, high)) for name in ("One side of the gap, g₁", "The other, g₂"))
    return Chart("Can the surrogates meet the constraint?", x, y, layers, summary)


def certificate_chart(table: pd.DataFrame) -> Chart:
    """The certificate, above the violations that it does and does not cover."""
    lines = [
        Series("Certificate", table["step"], table["certificate"], **BOUND_LOOKS["corrected"]),
        Series("On the sampled rows", table["step"], table["sampled"]),
        Series("On all training rows", table["step"], table["all_rows"], **style.look(2)),
    ]
    end = table.iloc[-1]
    summary = (
        f"After {end['step']:,} steps the certificate is {end['certificate']:.3g} and the sampled "
        f"violation is {end['sampled']:.3g}. The checkpoints' violation on all rows, "
        f"{end['all_rows']:.3g}, differs from that by chance, which is not certified."
    )
    y_axis = Axis("Violation of the mixture so far")
    return Chart("A certificate that does hold", Axis("Step"), y_axis, lines, summary)


class Certificate(Study):
    """Why Theorem 11 misses equal opportunity, and a feasibility certificate that covers it."""

    name = "certificate"
    chart_names = ("empty-set", "certificate")
    table_names = ("certificate",)

    def report(self, runner: Runner) -> Report:
        refuse_outside_theory(runner)
        run = measured_run(runner)
        table = certificate(runner)
        end = table.iloc[-1]
        charts = {}
        notes = {}
        numbers = {key: float(end[key]) for key in ("certificate", "sampled", "all_rows")}
        if pair := opposed_pair(run.task):
            measured = history(run)
            floor = surrogate_floor(run.task, pair)
            exact, surrogate = (
                run.task.outer(rates)[:, pair] for rates in (measured.rates, measured.surrogates)
            )
            charts["empty-set"] = empty_set_chart(exact, surrogate, floor)
            numbers["least_surrogate_sum"] = float(surrogate.sum(axis=1).min())
            notes["empty-set"] = NOT_COVERED if floor > 0 else _with_loose_slack(runner)
        charts["certificate"] = certificate_chart(table)
        notes["certificate"] = f"{PRICES_VOUCH} {CAPPED if end['capped'] else NEVER_CAPPED}"
        return Report(charts, {"certificate": table}, notes, numbers)
