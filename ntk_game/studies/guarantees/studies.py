"""The paper's guarantees, measured: regrets, Proposition 4, Theorems 9 and 11."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.model import model_class
from ntk_game.runner.pool import map_parallel
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.guarantees import bounds
from ntk_game.studies.guarantees.charts import (
    Varied,
    promise_charts,
    regret_charts,
    terms_chart,
    violation_chart,
)
from ntk_game.studies.guarantees.regrets import refuse_outside_theory
from ntk_game.studies.study import OWN_VALUES, Report, Study
from ntk_game.typed_lists import RisingList
from ntk_game.wording import counted

GRIDS: dict[str, tuple[float, ...]] = {
    "steps": (100, 300, 1000, 3000, 10_000),
    "kappa": (0.1, 0.3, 1, 3, 10),
    "width": (16, 64, 256, 1024),
    "radius": (1, 2, 5, 10, 30),
}
TITLES = {name: Experiment.title_of(name) for name in GRIDS}
RUNS_EACH = 4
"""A run and the searches for its comparators cost about this many runs."""


class VariedStudy(Study):
    """Repeats a run over several values of one setting, and several seeds."""

    experiment_defaults: ClassVar[dict[str, Any]] = {
        "data": "screening",
        "constraint": "recall",
        "step_sizes": "theorem-corrected",
    }
    seeds: int = setting(
        3,
        "Seeds",
        "Runs for each point. Bands are 95% intervals of their mean.",
        ge=1,
        le=30,
        stops=(1, 2, 3, 5, 10, 20),
    )
    values: RisingList[Annotated[float, Field(gt=0)]] = setting(
        (),
        "Values to try",
        "For the setting that varies, such as 100,1000. Empty for the usual.",
        max_length=12,
    )

    def runs_varying(
        self, runner: Runner, name: str, work: Callable[[Runner], dict[str, float]]
    ) -> Varied:
        """``work`` at each value of the setting ``name``, for each seed."""
        refuse_outside_theory(runner)
        values: Sequence[float] = self.values or GRIDS[name]
        cells = [{name: v, "seed": seed} for v in values for seed in runner.seeds(self.seeds)]
        found = map_parallel(runner, work, cells, RUNS_EACH)
        runs = pd.DataFrame([cell | row for cell, row in zip(cells, found, strict=True)])
        return Varied(TITLES[name], values, runs)


def _means(varied: Varied) -> dict[str, Any]:
    columns = varied.runs.columns[2:]
    return {"values": list(varied.values)} | {c: varied.band(c).mean.tolist() for c in columns}


class Regrets(VariedStudy):
    """The three players' regrets (11a–c) against the number of steps."""

    name = "regrets"
    is_long = True
    sets_itself = ("steps",)
    chart_names = ("theta", "xi", "lam")
    table_names = ("runs",)

    def report(self, runner: Runner) -> Report:
        varied = self.runs_varying(runner, "steps", bounds.regrets)
        total = np.sum([varied.band(player).mean for player in ("theta", "xi", "lam")], axis=0)
        ends = (f"{total[i]:.3g} after {varied.values[i]:,.0f} steps" for i in (0, -1))
        finding = f"The three regrets add up to {' and to '.join(dict.fromkeys(ends))}."
        if (varied.runs[["theta", "xi", "lam"]] < 0).any(axis=None):
            finding += " A regret can be negative: a player who moves can beat every fixed choice."
        charts = regret_charts(varied, curved=not runner.begin().task.problem.is_linear)
        notes = {"finding": finding}
        return Report(charts, {"runs": varied.runs}, notes, _means(varied))


class Guarantees(VariedStudy):
    """Proposition 4 and Theorem 11 beside measured optimality and feasibility."""

    name = "guarantees"
    is_long = True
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
        varied = self.runs_varying(runner, self.vary, bounds.promises)
        covered = np.isfinite(varied.band("excess_loss").mean)
        numbers = _means(varied) | {"applies": bool(covered.any())}
        if not covered.any():
            charts = {"feasibility": violation_chart(varied, with_bound=False)}
            return Report(
                charts, {"runs": varied.runs}, {"finding": _no_benchmark(runner)}, numbers
            )

        return Report(
            promise_charts(varied), {"runs": varied.runs}, _notes(varied, covered), numbers
        )


def _notes(varied: Varied, covered: np.ndarray) -> dict[str, str]:
    """``covered`` says at which values every seed has a benchmark."""
    runs = varied.runs.dropna()
    is_near_optimal = runs["excess_loss"] <= runs["excess_loss_proposition"] + 1e-5
    is_near_feasible = runs["violation"] <= runs["violation_sharper"] + 1e-5
    held = (is_near_optimal & is_near_feasible).sum()
    notes = {
        "finding": f"Proposition 4 holds in {held} of these {len(runs)} runs. None violates by "
        f"more than {max(runs['violation'].max(), 0):.2g}, while Theorem 11's (25) never promises "
        f"less than {runs['violation_printed'].min():.3g}, with its constant set to 1."
    }
    if below := int(np.sum(runs["excess_loss"] < 0)):
        notes["below"] = (
            f"The mixture's loss is below the benchmark's in {counted(below, 'run')}: the "
            "benchmark must satisfy the surrogates, which is harder than satisfying the constraint."
        )
    if not covered.all():
        missing = ", ".join(f"{value:,.7g}" for value in np.array(varied.values)[~covered])
        notes["missing"] = (
            f"At {varied.title.split()[-1]} = {missing}, no network that satisfies the surrogates "
            "was found for some seed, so no bound is drawn there."
        )
    return notes


def _no_benchmark(runner: Runner) -> str:
    if bounds.is_provably_empty(runner.begin().task):
        return (
            "This constraint has two sides, and no network satisfies both surrogates at once. The "
            "bounds compare with an empty set, so they say nothing, and none is drawn."
        )
    return (
        "No network that satisfies this constraint's surrogates was found, so the bounds are not "
        "known to apply, and none is drawn. Loosen the target, raise D, or choose a recall floor."
    )


class RegretTerms(VariedStudy):
    """Theorem 9's split of the network's regret into terms I, II and III, against the width."""

    name = "regret-terms"
    is_long = True
    sets_itself = ("width",)
    chart_names = ("terms",)
    table_names = ("runs",)

    def report(self, runner: Runner) -> Report:
        if model_class(runner.experiment).is_linear:
            raise InputError(
                "The split compares a network with its linearization. Set model to network."
            )
        varied = self.runs_varying(runner, "width", bounds.regret_terms)
        return Report({"terms": terms_chart(varied)}, {"runs": varied.runs}, {}, _means(varied))
