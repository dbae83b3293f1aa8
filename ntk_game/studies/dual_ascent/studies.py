"""The poster's experiments, on real networks. No Γ appears here: none can be computed."""

from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from ntk_game.charts.chart import Axis
from ntk_game.charts.style import CLASSIFIER_NAMES
from ntk_game.errors import InputError
from ntk_game.evaluation.intervals import interval
from ntk_game.evaluation.mixtures import Mixture, best, last, uniform
from ntk_game.evaluation.results import late_violations
from ntk_game.experiment import Experiment
from ntk_game.problems.catalogue import chosen_levels
from ntk_game.problems.counterfactual import chosen_flips
from ntk_game.runner.runner import Runner
from ntk_game.settings import NumberList, setting
from ntk_game.studies.dual_ascent import charts as draw
from ntk_game.studies.dual_ascent.charts import decimal
from ntk_game.studies.dual_ascent.flipped_row import flipped_row
from ntk_game.studies.dual_ascent.rounds import effort, richness, rounds, standing, unconstrained
from ntk_game.studies.study import Report, Study

NOT_HELD = (
    "Counterfactual fairness is not enforced in this run, so nothing holds these moves small."
)


class DualAscentStudy(Study):
    experiment_defaults: ClassVar[dict[str, Any]] = {
        "algorithm": "dual-ascent",
        "constraint": "counterfactual",
        "width": 64,
        "steps": 4000,
        "inner_steps": 50,
    }

    def _refuse_other_runs(self, runner: Runner) -> None:
        if runner.experiment.algorithm != "dual-ascent":
            raise InputError(f"The study {self.name} needs algorithm set to dual-ascent.")
        if not runner.begin().task.inequalities:
            raise InputError("There is no constraint to break. Choose one, such as counterfactual.")


class LastIterate(DualAscentStudy):
    """Dual ascent's last, randomised and best classifiers: accuracy and violation."""

    name = "last-iterate"
    chart_names = ("violation", "accuracy", "dual-value", "residual")
    table_names = ("classifiers", "rounds")

    def report(self, runner: Runner) -> Report:
        self._refuse_other_runs(runner)
        run = runner.run()
        mixtures = {"last": last(run), "uniform": uniform(run), "best": best(run)}
        mixtures["unconstrained"] = unconstrained(runner)
        numbers = {name: standing(mixture) for name, mixture in mixtures.items()}
        standings = pd.DataFrame(numbers).T
        by_round, late = rounds(run), late_violations(run)
        infeasible, final, mixed = float(np.mean(late > 0)), numbers["last"], numbers["uniform"]
        by_at_most = f", by at most {decimal(late.max())}" if infeasible else ""
        finding = (
            f"In the second half of this run, {infeasible:.0%} of the rounds break a "
            f"constraint{by_at_most}. The largest violation is {decimal(final['train_violation'])} "
            f"for the last model and {decimal(mixed['train_violation'])} for the uniform mixture, "
            "which draws a round at random. Their test accuracies are "
            f"{100 * abs(final['test_accuracy'] - mixed['test_accuracy']):.1f} points apart."
        )
        return Report(
            charts={
                "violation": draw.violation_chart(standings),
                "accuracy": draw.accuracy_chart(standings),
                "dual-value": draw.dual_value_chart(by_round, int(mixtures["best"].members[0])),
                "residual": draw.residual_chart(by_round),
            },
            tables={
                "classifiers": standings.rename(CLASSIFIER_NAMES).reset_index(names="classifier"),
                "rounds": by_round.reset_index(drop=True),
            },
            notes={"finding": finding},
            numbers={**numbers, "infeasible_fraction": infeasible},
        )


class FlipOneRow(DualAscentStudy):
    """One test row's prediction before and after each flip, with and without the constraint."""

    name = "flip"
    chart_names = ("flip",)
    table_names = ("row", "predictions")

    row: int | None = setting(
        None, "Test row",
        "Its number. On auto, the row that the flips move most when there is no constraint.",
        ge=1, le=10**9,
    )  # fmt: skip

    def report(self, runner: Runner) -> Report:
        chosen_flips(runner.dataset)  # refuse columns that cannot be flipped before any training
        trained = last(runner.run())
        models = {"unconstrained": unconstrained(runner), "last": trained}
        row = flipped_row(models, self.row)
        is_held = (
            "counterfactual" in chosen_levels(runner.experiment) and runner.experiment.kappa > 0
        )
        table, positive = row.probabilities, runner.dataset.story.positive
        return Report(
            charts={"flip": draw.flipped_row_chart(row, positive, is_held)},
            tables={
                "row": row.inputs,
                "predictions": table.rename(columns=CLASSIFIER_NAMES).reset_index(),
            },
            notes={"proxies": _proxies(trained)} if is_held else {"constraint": NOT_HELD},
            numbers={"row": row.number, "largest_move": dict((table - table.iloc[0]).abs().max())},
        )


def _proxies(model: Mixture) -> str:
    warning = (
        "This is invariance to one input, not a causal guarantee. Other columns can stand in for "
        "a protected one, and a model that uses those proxies passes every flip."
    )
    test, groups = model.performance("test"), model.run.dataset.groups
    shares = {name: float(test.shares(k)["positive_rate"]) for k, name in enumerate(groups)}
    listed = [f"{share:.0%} of {name} rows" for name, share in shares.items() if np.isfinite(share)]
    if len(listed) < 2:
        return warning
    found = f"{', '.join(listed[:-1])} and {listed[-1]}"
    return f"{warning} In testing, the last model predicts the positive outcome for {found}."


class Richness(DualAscentStudy):
    """The largest violation among dual ascent's late rounds, against the network's width."""

    name = "richness"
    sets_itself = ("width",)
    chart_names = ("violation", "accuracy")
    table_names = ("runs",)

    widths: NumberList[Annotated[int, Field(ge=1, le=4096)]] = setting(
        (2, 4, 16, 64), "Widths m", "Two or more, with commas between.", max_length=12
    )
    seeds: int = setting(
        4, "Seeds", "Runs at each width. Each has its own split and first weights.",
        ge=2, le=50, stops=(2, 3, 4, 5, 8, 10, 20),
    )  # fmt: skip
    both_starts: bool = setting(
        False, "Compare fresh and warm starts", "Runs everything twice, once with each inner start."
    )

    def report(self, runner: Runner) -> Report:
        widths = sorted(set(self.widths))
        if len(widths) < 2:
            raise InputError("widths needs two or more different widths, such as 2,16,64.")
        self._refuse_other_runs(runner.using(width=widths[-1]))
        every_start = list(Experiment.choices("inner_start"))
        starts = every_start if self.both_starts else [runner.experiment.inner_start]
        runs = richness(runner, widths, self.seeds, starts)
        means = runs.drop(columns="seed").groupby(["inner_start", "width"]).mean()
        notes = {start: richness_finding(runs, start) for start in starts}
        accuracy, worst = means["last_test_accuracy"], runs["max_violation"]
        charts = {
            "violation": draw.by_width_chart(
                runs, "max_violation", "Largest violation against width",
                Axis("Largest late violation"),
                "The worst round of each run's second half, on the training rows: "
                f"{decimal(worst.min())} to {decimal(worst.max())} over "
                f"{len(runs)} runs. A run that broke nothing counts as 0.",
            ),
            "accuracy": draw.by_width_chart(
                runs, "last_test_accuracy", "Accuracy of the last model",
                Axis("Test accuracy", percent=True),
                f"The means run from {accuracy.min():.1%} to {accuracy.max():.1%}. A network too "
                "poor to learn can meet a constraint by saying the same of everyone.",
            ),
        }  # fmt: skip
        numbers = {start: means.loc[start, "max_violation"].to_dict() for start in starts}
        return Report(charts, {"runs": runs}, notes, {"max_violation": numbers})


def richness_finding(runs: pd.DataFrame, start: str) -> str:
    own = runs[runs["inner_start"] == start]
    by_seed = own.pivot(index="seed", columns="width", values="max_violation")
    narrow, wide = by_seed.iloc[:, 0], by_seed.iloc[:, -1]
    fell = int((wide < narrow).sum())
    if not (narrow.any() or wide.any()):
        verdict = "Neither breaks a constraint, so there is nothing for width to mend."
    elif wide.mean() >= narrow.mean():
        verdict = "It does not fall with width here, although the poster reports that it does."
    else:
        factor = f"by a factor of {narrow.mean() / wide.mean():.1f}" if wide.any() else "to 0"
        verdict = (
            f"It falls {factor}, and in {fell} of {len(by_seed)} seeds. The poster reports up to "
            "an order of magnitude."
        )
        if interval(narrow - wide).low <= 0:
            verdict += " The seeds differ so much that the 95% interval of the fall includes 0."
    shares = own.groupby("width")["infeasible_fraction"].mean()
    return (
        f"With {start} starts, the largest late violation averages {decimal(narrow.mean())} at "
        f"width {narrow.name} and {decimal(wide.mean())} at width {wide.name}. {verdict} The share "
        f"of late rounds that break a constraint at all is {shares.iloc[0]:.0%} at the first "
        f"width and {shares.iloc[-1]:.0%} at the second."
    )


class GameOrDual(DualAscentStudy):
    """The game and dual ascent on one problem, by gradient evaluations."""

    name = "game-or-dual"
    chart_names = ("violation", "accuracy")

    game_steps: int = setting(
        10_000, "Steps of the game", "The game takes many small steps, each on a few rows.",
        ge=100, le=1_000_000, stops=(1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000),
    )  # fmt: skip

    def unused(self, experiment: Experiment) -> dict[str, str]:
        return {}  # both algorithms run

    def report(self, runner: Runner) -> Report:
        self._refuse_other_runs(runner)
        # A step size means something else in each algorithm, so the game keeps its preset's.
        game = {"steps": self.game_steps, "eta_theta": None, "eta_lambda": None, "changes": ()}
        settings: dict[str, Any] = {"game": game, "dual-ascent": {}}
        runs = {
            name: part.run(algorithm=name, **settings[name])
            for name, part in runner.each(list(settings), "Algorithm")
        }
        efforts = {name: effort(run) for name, run in runs.items()}
        numbers = {
            name: {field: values[-1].item() for field, values in spent._asdict().items()}
            for name, spent in efforts.items()
        }
        rows = {n: run.method.rows_per_step(run.experiment, run.task) for n, run in runs.items()}
        ratio = numbers["dual-ascent"]["evaluations"] / numbers["game"]["evaluations"]
        finding = (
            f"A step of the game looks at {rows['game']:,} sampled rows, and then moves the prices "
            f"at once. A step of dual ascent looks at all {rows['dual-ascent']:,} distinct rows, "
            f"and the prices wait for a whole inner solve. In all, dual ascent used "
            f"{decimal(ratio)} times as many gradient evaluations."
        )
        return Report(draw.effort_charts(efforts), notes={"finding": finding}, numbers=numbers)
