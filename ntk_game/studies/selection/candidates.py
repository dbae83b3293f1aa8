"""Every checkpoint of a run, and the classifiers that can be made of them."""

from typing import Any

import pandas as pd
from pydantic import field_validator

from ntk_game.data.split import SPLIT_WORDS
from ntk_game.evaluation import mixtures
from ntk_game.evaluation.history import history, measured_run
from ntk_game.evaluation.mixtures import CLASSIFIER_NAMES, CLASSIFIERS, Mixture
from ntk_game.evaluation.picking import names_a_model, pick
from ntk_game.evaluation.results import headline_figures, measure_everything
from ntk_game.evaluation.verdict.causes import Cause
from ntk_game.evaluation.verdict.verdict import judge, shortcomings
from ntk_game.progress import Progress
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.over_seeds import SEED_TABLES, RepeatableStudy
from ntk_game.studies.selection.candidate_charts import (
    boundaries_chart,
    checkpoints_chart,
    fairness_chart,
    groups_chart,
)
from ntk_game.studies.selection.mixture_hull import place, place_of
from ntk_game.studies.study import Report, refuse_if_unconstrained
from ntk_game.training.run import Run


def _classifier_row(title: str, mixture: Mixture) -> dict[str, Any]:
    row = {"Classifier": title, "Models kept": len(mixture.members)}
    for split in mixture.run.dataset.splits:
        for metric in mixture.run.task.metrics:
            row[f"{split.title()} {metric.name}"] = metric.show(mixture.value(metric, split))
        row[f"{split.title()} accuracy"] = f"{mixture.performance(split).accuracy:.1%}"
    return row


def _members_table(mixture: Mixture) -> pd.DataFrame:
    run = mixture.run
    found = history(run, mixture.judged_on, mixture.members)
    columns = {
        "Step": run.checkpoint_steps[mixture.members],
        "Probability": mixture.probabilities[mixture.members],
        "Violation": run.task.violation(found.rates),
        f"{SPLIT_WORDS[mixture.judged_on].title()} accuracy": found.accuracy,
    }
    return pd.DataFrame(columns)


def _places(run: Run, named: dict[str, Mixture]) -> dict[str, list[float]]:
    """Where the chart has each model that can be opened: by its name, or by its step."""
    places = {name: place_of(each).tolist() for name, each in named.items()}
    for step, point in zip(
        run.checkpoint_steps, place(run.task, history(run, run.dataset.picked_on)), strict=True
    ):
        places[str(step)] = point.tolist()
    return places


def _shrinking_note(small: Mixture, epsilon: float) -> str:
    task = small.run.task
    count = len(small.members)
    kept = f"keeps {count} of {len(mixtures.uniform(small.run).members)} checkpoints"
    if not small.feasible:
        least = small.violation(small.judged_on)
        return (
            f"No mixture was found within ε = {epsilon:g}, so the shrunk mixture is the least "
            f"violating one, at {least:.2g}. It {kept}. Raise ε to give it a choice."
        )
    if task.problem.is_linear:
        return (
            f"The shrunk mixture {kept}. A linear program picks the mixture of least loss within "
            f"ε = {epsilon:g} of the constraint, and never needs more than J + 1 = "
            f"{len(task.inequalities) + 1}. Least loss need not be highest accuracy."
        )
    most = max(len(task.inequalities), len(task.rates)) + 1
    return (
        f"The shrunk mixture {kept}. Here g is curved, so the paper's linear program can miss good "
        "mixtures. A second one holds each rate to the uniform mixture's, and the better of the "
        f"two answers is shown. Neither needs more than {most}."
    )


def _recommendation(run: Run) -> str:
    network = mixtures.averaged(run)
    name = mixtures.recommended(run)
    rows = SPLIT_WORDS[network.judged_on]
    if faults := shortcomings(CLASSIFIERS[name](run)):
        best = CLASSIFIER_NAMES[name].lower()
        return f"We recommend nothing from this run, not even the {best}. {' '.join(faults)}"
    if name == "averaged":
        return (
            f"We recommend the averaged network: it meets the constraint on the {rows} rows, and "
            "tosses no coin. Its weights are a mean of the later ones. No theorem covers that, so "
            "its figures here are the only evidence."
        )
    fault = f"loses {100 * mixtures.accuracy_lost(network):.1f} points of {rows} accuracy"
    if network.missed():
        fault = "misses the constraint"
    return (
        f"We recommend the shrunk mixture, because the averaged network {fault}. No theorem "
        "says that a mean of weights must work."
    )


class Candidates(RepeatableStudy):
    """Every checkpoint's accuracy and violation, and the mixtures that can be made of them."""

    name = "ship"
    chart_names = ("checkpoints", "opened", "fairness")
    table_names = ("classifiers", "members", *SEED_TABLES)
    epsilon: float = setting(
        0.0,
        "Extra violation allowed ε",
        "How far past its limit the shrunk mixture may go.",
        ge=0,
        le=1,
        stops=(0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5, 1),
    )
    opened: str | None = setting(
        None,
        "Model opened",
        f"{', '.join(CLASSIFIERS)}, or the step of a checkpoint. If not set, the recommended one.",
    )

    @field_validator("opened")
    @classmethod
    def _names_a_model(cls, opened: str | None) -> str | None:
        if opened is not None and not names_a_model(opened):
            raise ValueError(f"Give a step number, or one of {', '.join(CLASSIFIERS)}")
        return opened

    def one_seed(self, runner: Runner) -> Report:
        refuse_if_unconstrained(runner)
        run = measured_run(runner)
        measure_everything(run, runner.progress)
        named = {name: choose(run) for name, choose in CLASSIFIERS.items()}
        small = mixtures.shrunk(run, self.epsilon)
        named["shrunk"] = small
        key, title, opened = pick(run, self.opened, self.epsilon)
        candidates = {CLASSIFIER_NAMES[name]: mixture for name, mixture in named.items()}
        candidates[title] = opened

        headline, causes = self._verdict(opened, runner.progress)
        notes = {
            "recommendation": _recommendation(run),
            "shrinking": _shrinking_note(small, self.epsilon),
            "verdict": f"{title}. {headline}",
        }
        if causes:
            notes["cause"] = causes[0].text
        return Report(
            charts={
                "checkpoints": checkpoints_chart(named, opened, self.epsilon),
                "opened": boundaries_chart(opened) if run.dataset.axes_2d else groups_chart(opened),
                "fairness": fairness_chart(opened),
            },
            tables={
                "classifiers": pd.DataFrame(
                    [_classifier_row(*item) for item in candidates.items()]
                ),
                "members": _members_table(small),
            },
            notes=notes,
            numbers={
                **{name: headline_figures(mixture) for name, mixture in named.items()},
                "members": len(small.members),
                "feasible": small.feasible,
                "opened": key,
                "places": _places(run, named),
                "causes": causes[:1],
            },
        )

    def _verdict(self, opened: Mixture, progress: Progress) -> tuple[str, tuple[Cause, ...]]:
        """A miss that stays within ε was asked for, so no cause is sought for it."""
        violation = opened.violation(opened.judged_on)
        is_allowed = self.epsilon > 0 and violation <= self.epsilon + mixtures.ROUNDING
        verdict = judge(opened, explained=not is_allowed, progress=progress)
        if is_allowed and not verdict.met:
            allowance = f"Within the extra ε = {self.epsilon:g} that you allow."
            return f"{allowance} Against the limit itself: {verdict.headline}", verdict.causes
        return verdict.headline, verdict.causes
