"""The poster's picture and bounds, on a toy problem where they can be computed."""

import numpy as np
import pandas as pd

from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.dual_ascent import duality_charts
from ntk_game.studies.dual_ascent.toy_problem import TIE, ToyProblem
from ntk_game.studies.study import Report, Study

GRIDS = (2, 3, 4, 6, 8, 10, 16, 32, 64, 128, 256, 512, 1024)
ROUNDS = 400
OPTIMA = ("coarseness", "best_price", "primal_optimum", "dual_optimum", "gap", "gamma_1")
DEVIATIONS = ("deviation", "sharper_bound", "gamma_2", "objective_deviation", "objective_bound")


class Duality(Study):
    """The duality gap and the poster's bounds, on a toy problem that uses no data."""

    name = "duality"
    reads_only = ()
    chart_names = ("sets", "dual", "ascent", "gap", "deviation")
    table_names = ("bounds",)

    grid: int = setting(
        4,
        "Richness n",
        "The models are 0, 1/n, …, 1, so no φ is more than ν = 1/(2n) from one.",
        ge=GRIDS[0],
        le=GRIDS[-1],
        stops=GRIDS,
    )
    price: float | None = setting(
        None,
        "Price λ",
        "The multiplier on the constraint. On auto, it is the best one, λ*.",
        ge=0,
        le=duality_charts.HIGHEST_PRICE,
        stops=tuple(k / 20 for k in range(25)),
    )
    ceiling: float = setting(
        0.42,
        "Limit c",
        "The constraint is φ ≤ c.",
        ge=0.26,
        le=0.98,
        stops=tuple(k / 50 for k in range(13, 50)),
    )
    price_step: float = setting(
        0.2,
        "Price step η",
        "Each round, λ moves by η times the violation.",
        ge=0.01,
        le=10,
        stops=(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10),
    )

    def report(self, runner: Runner) -> Report:
        toy = ToyProblem(self.grid, self.ceiling)
        price = toy.best_price if self.price is None else self.price
        family = [ToyProblem(grid, self.ceiling) for grid in sorted({*GRIDS, self.grid})]
        table = pd.DataFrame([_facts(member) for member in family])
        slopes = {
            name: float(np.polyfit(np.log(table["coarseness"]), np.log(table[name]), 1)[0])
            for name in ("deviation", "gamma_2")
        }
        _, chosen = toy.ascend(self.price_step, ROUNDS)
        infeasible = float(np.mean(toy.constraint(chosen[ROUNDS // 2 :]) > TIE))
        return Report(
            charts={
                "sets": duality_charts.sets_chart(toy, price),
                "dual": duality_charts.dual_chart(toy, price),
                "ascent": duality_charts.ascent_chart(toy, chosen, infeasible),
                "gap": duality_charts.gap_chart(toy, family),
                "deviation": duality_charts.deviation_chart(toy, family, slopes),
            },
            tables={"bounds": table},
            numbers=_facts(toy) | {"infeasible_fraction": infeasible, "slopes": slopes},
        )


def _facts(toy: ToyProblem) -> dict[str, float]:
    return {"grid": toy.intervals} | {name: getattr(toy, name) for name in OPTIMA + DEVIATIONS}
