"""The paper's guarantees, measured: regrets, Proposition 4, Theorems 9 and 11."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ntk_game.errors import InputError
from ntk_game.evaluation.history import history
from ntk_game.experiment import Experiment
from ntk_game.runner.pool import map_parallel, seeds_from
from ntk_game.runner.runner import Runner
from ntk_game.settings import NumberList, setting
from ntk_game.studies.guarantees import bounds as guarantees
from ntk_game.studies.guarantees import charts as draw
from ntk_game.studies.guarantees.certificate import certificate
from ntk_game.studies.guarantees.charts import Sweep
from ntk_game.studies.guarantees.comparators import opposed_pair
from ntk_game.studies.guarantees.regrets import refuse_outside_theory
from ntk_game.studies.study import OWN_VALUES, Report, Study
from ntk_game.wording import counted

GRIDS: dict[str, tuple[float, ...]] = {
    "steps": (100, 300, 1000, 3000, 10_000),
    "kappa": (0.1, 0.3, 1, 3, 10),
    "width": (16, 64, 256, 1024),
    "radius": (1, 2, 5, 10, 30),
}
TITLES = {name: str(Experiment.model_fields[name].title) for name in GRIDS}
RUNS_EACH = 4
"""A run and the searches for its comparators cost about this many runs."""


class Swept(Study):
    experiment_defaults: ClassVar[dict[str, Any]] = {
        "data": "screening",
        "constraint": "recall",
        "step_sizes": "theorem-corrected",
    }
    seeds: int = setting(
        3, "Seeds", "Runs for each point. Bands are 95% intervals of their mean.",
        ge=1, le=30, stops=(1, 2, 3, 5, 10, 20),
    )  # fmt: skip
    values: NumberList[Annotated[float, Field(gt=0)]] = setting(
        (), "Values to try", "For the setting that varies, such as 100,1000. Empty for the usual.",
        max_length=12,
    )  # fmt: skip

    def sweep(self, runner: Runner, name: str, work: Callable[[Runner], dict[str, float]]) -> Sweep:
        refuse_outside_theory(runner)
        values: Sequence[float] = sorted(set(self.values)) or GRIDS[name]
        cells = [{name: v, "seed": seed} for v in values for seed in seeds_from(runner, self.seeds)]
        found = map_parallel(runner, work, cells, RUNS_EACH)
        runs = pd.DataFrame([cell | row for cell, row in zip(cells, found, strict=True)])
        return Sweep(TITLES[name], values, runs)


def _means(sweep: Sweep) -> dict[str, Any]:
    columns = sweep.runs.columns[2:]
    return {"values": list(sweep.values)} | {c: sweep.band(c).mean.tolist() for c in columns}


class Regrets(Swept):
    """The three players' regrets (11a–c) against the number of steps."""

    name = "regrets"
    sets_itself = ("steps",)
    chart_names = ("theta", "xi", "lam")
    table_names = ("runs",)

    def report(self, runner: Runner) -> Report:
        sweep = self.sweep(runner, "steps", guarantees.regrets)
        total = np.sum([sweep.band(player).mean for player in ("theta", "xi", "lam")], axis=0)
        ends = (f"{total[i]:.3g} after {sweep.values[i]:,.0f} steps" for i in (0, -1))
        finding = f"The three regrets add up to {' and to '.join(dict.fromkeys(ends))}."
        if (sweep.runs[["theta", "xi", "lam"]] < 0).any(axis=None):
            finding += " A regret can be negative: a player who moves can beat every fixed choice."
        charts = draw.regret_charts(sweep, curved=not runner.begin().task.problem.is_linear)
        notes = {"finding": finding}
        return Report(charts, {"runs": sweep.runs}, notes, _means(sweep))


class Guarantees(Swept):
    """Proposition 4 and Theorem 11 beside measured optimality and feasibility."""

    name = "guarantees"
    chart_names = ("optimality", "feasibility", "optimality-bounds", "feasibility-bounds")
    table_names = ("runs",)
    vary: Literal["steps", "kappa", "width", "radius"] = setting(
        "steps", "Vary", "The setting along the horizontal axis.", names=TITLES
    )

    def unused(self, experiment: Experiment) -> dict[str, str]:
        return super().unused(experiment) | {self.vary: OWN_VALUES}

    def report(self, runner: Runner) -> Report:
        if runner.experiment.kappa == 0 and self.vary != "kappa":
            raise InputError(
                "kappa cannot be 0 here: the feasibility bounds divide by it. Raise it."
            )
        sweep = self.sweep(runner, self.vary, guarantees.promises)
        covered = np.isfinite(sweep.band("excess_loss").mean)
        numbers = _means(sweep) | {"applies": bool(covered.any())}
        if not covered.any():
            charts = {"feasibility": draw.violation_chart(sweep, with_bound=False)}
            return Report(charts, {"runs": sweep.runs}, {"finding": _no_benchmark(runner)}, numbers)

        runs = sweep.runs.dropna()
        held = (runs["excess_loss"] <= runs["excess_loss_proposition"] + 1e-5) & (
            runs["violation"] <= runs["violation_sharper"] + 1e-5
        )
        notes = {
            "finding": f"Proposition 4 holds in {held.sum()} of these {len(runs)} runs. None "
            f"violates by more than {max(runs['violation'].max(), 0):.2g}, while Theorem 11's (25) "
            f"never promises less than {runs['violation_printed'].min():.3g}, with its constant "
            "set to 1."
        }
        if below := int(np.sum(runs["excess_loss"] < 0)):
            notes["below"] = (
                f"The mixture's loss is below the benchmark's in {counted(below, 'run')}: the "
                "benchmark must satisfy the surrogates, which is harder than satisfying the "
                "constraint."
            )
        if not covered.all():
            missing = ", ".join(f"{value:,.7g}" for value in np.array(sweep.values)[~covered])
            notes["missing"] = (
                f"At {sweep.title.split()[-1]} = {missing}, no network that satisfies the "
                "surrogates was found for some seed, so no bound is drawn there."
            )
        return Report(draw.promise_charts(sweep), {"runs": sweep.runs}, notes, numbers)


def _no_benchmark(runner: Runner) -> str:
    if guarantees.is_provably_empty(runner.begin().task):
        return (
            "This constraint has two sides, and no network satisfies both surrogates at once. The "
            "bounds compare with an empty set, so they say nothing, and none is drawn."
        )
    return (
        "No network that satisfies this constraint's surrogates was found, so the bounds are not "
        "known to apply, and none is drawn. Loosen the target, raise D, or choose a recall floor."
    )


def _with_loose_slack(runner: Runner) -> str:
    found = "a network" if guarantees.benchmark(runner) else "no network"
    return (
        "With this much slack, every classifier meets the constraint, and the surrogates' sum no "
        f"longer rules them out. A search found {found} whose surrogates meet it."
    )


class Certificate(Study):
    """Why Theorem 11 misses equal opportunity, and a feasibility certificate that covers it."""

    name = "certificate"
    chart_names = ("empty-set", "certificate")
    table_names = ("certificate",)

    def report(self, runner: Runner) -> Report:
        refuse_outside_theory(runner)
        run, table = runner.run(), certificate(runner)
        end, charts, notes = table.iloc[-1], {}, {}
        numbers = {key: float(end[key]) for key in ("certificate", "sampled", "all_rows")}
        if pair := opposed_pair(run.task):
            measured, floor = history(run), guarantees.surrogate_floor(run.task, pair)
            exact, surrogate = (
                run.task.outer(rates)[:, pair] for rates in (measured.rates, measured.surrogates)
            )
            charts["empty-set"] = draw.empty_set_chart(exact, surrogate, floor)
            numbers["least_surrogate_sum"] = float(surrogate.sum(axis=1).min())
            notes["empty-set"] = (
                "Theorem 11 compares a run with the best network whose surrogates meet the "
                "constraint. For a gap between groups there is none, so the theorem does not cover "
                "the paper's own experiment."
                if floor > 0
                else _with_loose_slack(runner)
            )
        charts["certificate"] = draw.certificate_chart(table)
        notes["certificate"] = (
            "The referee's prices still vouch for the run. A price is the running total of its "
            "violations, so a price that stays low proves that they were small on average. "
        ) + (
            "Here a price hit its cap κ, and what the cap cut off is added to the certificate."
            if end["capped"]
            else "Here no price ever hit its cap κ, so the certificate is the prices alone."
        )
        return Report(charts, {"certificate": table}, notes, numbers)


class RegretTerms(Swept):
    """Theorem 9's split of the network's regret into terms I, II and III, against the width."""

    name = "regret-terms"
    sets_itself = ("width",)
    chart_names = ("terms",)
    table_names = ("runs",)

    def report(self, runner: Runner) -> Report:
        if runner.experiment.model != "network":
            raise InputError(
                "The split compares a network with its linearization. Set model to network."
            )
        sweep = self.sweep(runner, "width", guarantees.regret_terms)
        return Report({"terms": draw.terms_chart(sweep)}, {"runs": sweep.runs}, {}, _means(sweep))
