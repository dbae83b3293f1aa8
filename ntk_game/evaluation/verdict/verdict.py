"""Was the constraint met? The answer says on which rows, and no more than they show."""

import re
from dataclasses import dataclass
from typing import Literal

from ntk_game.data.split import SPLIT_WORDS, SPLITS
from ntk_game.evaluation import mixtures
from ntk_game.evaluation.picking import pick
from ntk_game.evaluation.verdict.causes import Cause
from ntk_game.evaluation.verdict.diagnosis import find_causes, gives_one_answer
from ntk_game.evaluation.verdict.evidence import Evidence, evidence_on
from ntk_game.problems.rates import Metric
from ntk_game.progress import Progress, silent
from ntk_game.training.run import Run

ONE_ANSWER = "The model gives nearly everyone the same answer."


@dataclass(frozen=True)
class Verdict:
    """One classifier, judged against all its constraints."""

    met: bool
    """Whether every constraint holds within its tolerance, on the training rows or, for a
    classifier that was picked on validation rows, on those."""
    headline: str
    causes: tuple[Cause, ...]
    """The likeliest first. A constraint that is met may still have warnings here."""
    tolerance: str
    """What counts as met, as a sentence."""
    standing: Literal["good", "unsure", "bad"]
    """Good if met on the test rows too. Bad if missed, or if everyone gets one answer."""


def diagnose(run: Run, classifier: str = "uniform") -> Verdict:
    """Judge one of a run's classifiers, by its name."""
    return judge(pick(run, classifier).mixture)


def judge(
    mixture: mixtures.Mixture, explained: bool = True, progress: Progress = silent
) -> Verdict:
    """Causes are checked by training again. Without ``explained``, none is looked for."""
    cases = evidence_on(mixture)
    causes = find_causes(mixture, progress) if explained else ()
    missed = [case for case in cases if not case.met]
    if cases:
        headline = f"{_where_judged(cases)} {_on_test_rows(missed or cases)}"
        tolerance = f"“Met” means within {_allowance(cases)} of the limit."
    else:
        train, test = (mixture.performance(split).accuracy for split in ("train", "test"))
        headline = (
            f"No constraint was set. Accuracy is {train:.1%} on the training rows and {test:.1%} "
            "on the test rows."
        )
        tolerance = ""
    if mixture.run.task.problem.objective:
        headline += f" {_on_objective(mixture)}"
    if gives_one_answer(mixture):
        return Verdict(not missed, f"{ONE_ANSWER} {headline}", causes, tolerance, "bad")
    if missed:
        return Verdict(False, headline, causes, tolerance, "bad")
    holds_up = all(case.met_on_test for case in cases)
    return Verdict(True, headline, causes, tolerance, "good" if holds_up else "unsure")


def shortcomings(mixture: mixtures.Mixture) -> list[str]:
    """What someone who is about to use a classifier must know. Only its members are scored."""
    sentences = [ONE_ANSWER] if gives_one_answer(mixture) else []
    if missed := mixture.missed():
        rows = mixture.judged_on
        readings = "; ".join(_reading(metric, mixture.value(metric, rows)) for metric in missed)
        sentences.append(f"It missed its constraint on the {SPLIT_WORDS[rows]} rows: {readings}.")
    return sentences


def _on_objective(mixture: mixtures.Mixture) -> str:
    run = mixture.run
    found = (mixture.performance(split) for split in SPLITS)
    train, test = (abs(float(run.task.cost(each.loss, each.rates))) for each in found)
    return (
        f"The {run.experiment.objective.capitalize()}, which is the objective, is {train:.1%} on "
        f"the training rows and {test:.1%} on the test rows."
    )


def _where_judged(cases: list[Evidence]) -> str:
    missed = [case for case in cases if not case.met]
    readings = "; ".join(_reading(case.metric, case.value(case.rows)) for case in missed or cases)
    rows = f"the {SPLIT_WORDS[cases[0].rows]} rows"
    if missed:
        return f"Not met on {rows}: {readings}."
    if all(case.excess <= mixtures.ROUNDING for case in cases):
        return f"Met on {rows}: {readings}."
    return f"Met on {rows}, to within {_allowance(cases)}: {readings}."


def _on_test_rows(cases: list[Evidence]) -> str:
    readings = []
    for case in cases:
        metric = case.metric
        subject = f"the {metric.name}" if len(cases) > 1 else "it"
        reading = f"{subject} is {metric.show(case.value('test'))}"
        if case.test_interval:
            low, high = (metric.show(end).removesuffix(" points") for end in case.test_interval)
            reading += f" (95% interval {low} to {high})"
        readings.append(reading)
    return f"On the test rows {'; '.join(readings)}."


def _reading(metric: Metric, value: float) -> str:
    word = "target" if metric.is_floor else "limit"
    return f"the {metric.name} is {metric.show(value)} ({word} {_short(metric.show(metric.limit))})"


def _allowance(cases: list[Evidence]) -> str:
    each = (_short(case.metric.show_difference(case.metric.tolerance)) for case in cases)
    return " or ".join(dict.fromkeys(each))


def _short(figure: str) -> str:
    """80.0% → 80%, and 1.0 points → 1 point."""
    return re.sub(r"^1 points", "1 point", re.sub(r"\.0(?=[ %])", "", figure))
