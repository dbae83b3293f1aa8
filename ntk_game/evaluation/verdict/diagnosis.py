"""Why was a constraint missed? A cause is given only if a trial without it does better."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ntk_game.data.split import SPLIT_WORDS
from ntk_game.evaluation.history import history, multipliers
from ntk_game.evaluation.intervals import share_interval
from ntk_game.evaluation.mixtures import MOST_ACCURACY_LOST, Mixture, accuracy_lost, uniform
from ntk_game.evaluation.verdict.causes import (
    FEW_ROWS,
    Cause,
    causes_of_one_answer,
    possible_causes,
    swings,
)
from ntk_game.evaluation.verdict.evidence import Evidence, evidence_on
from ntk_game.evaluation.verdict.trials import Trials, in_words, throughout
from ntk_game.problems.rates import Rate, Slice
from ntk_game.progress import Progress
from ntk_game.wording import counted, quoted

NEARLY_CONSTANT = 0.15
"""A model is called constant if it gives an answer less than this share as often as it is true."""
WORTHWHILE_GAIN = 0.01


def find_causes(mixture: Mixture, progress: Progress) -> tuple[Cause, ...]:
    """Why constraints were missed, and what deserves a warning anyway."""
    trials = Trials(mixture.run, progress)
    cases = evidence_on(mixture)
    found = [_spoilt_by_averaging(mixture), _why_one_answer(mixture, trials)]
    for place, case in enumerate(cases):
        if not case.met:
            found.append(_why_missed(case, place, trials))
    found.append(_objective_cap(mixture, trials))
    for case in cases:
        found += [_small_groups(case), _test_rows(case)]

    first_of_each: dict[str, Cause] = {}
    for cause in filter(None, found):
        first_of_each.setdefault(cause.name, cause)
    return tuple(first_of_each.values())


def gives_one_answer(mixture: Mixture) -> bool:
    """Members are judged one by one: a coin toss between two constants has learnt nothing."""
    run = mixture.run
    members = mixture.members
    said = history(mixture.source, "train", members.tolist()).shares()["positive_rate"]
    true = run.dataset.prevalence
    rarer = np.minimum(said / true, (1 - said) / (1 - true))
    return bool(mixture.probabilities[members] @ (rarer < NEARLY_CONSTANT) >= 0.5)


def _spoilt_by_averaging(mixture: Mixture) -> Cause | None:
    if not mixture.own_models or (lost := accuracy_lost(mixture)) <= MOST_ACCURACY_LOST:
        return None
    text = (
        f"Averaging the weights failed: it costs {100 * lost:.1f} points of "
        f"{SPLIT_WORDS[mixture.judged_on]} accuracy beside the uniform mixture. No theorem says "
        "that a mean of weights must work. Ship another classifier."
    )
    return Cause("averaging", text)


def _why_missed(case: Evidence, place: int, trials: Trials) -> Cause:
    whole = evidence_on(uniform(case.run))[place]
    if whole.met and case.rows != whole.rows:
        text = (
            "It was picked on the validation rows, which the referee never saw. On the training "
            "rows the uniform mixture meets the constraint. More validation rows would lie closer."
        )
        return Cause("validation", text)
    if whole.met and case.mixture.own_models:
        text = (
            "Averaging the weights did not average the rates: no theorem says that it must. The "
            "uniform mixture, which averages the decisions, meets the constraint."
        )
        return Cause("averaging", text)
    if whole.met:
        text = (
            f"{swings(case)}, and this model was caught in mid-swing. The uniform mixture averages "
            "the swings, and meets the constraint."
        )
        return Cause("oscillation", text)
    for cause in possible_causes(whole):
        if outcome := trials.outcome(cause.remedy):
            after = evidence_on(outcome)[place]
            if after.met or after.excess < whole.excess / 2:
                result = f"the {case.metric.name} is {case.metric.show(after.value('train'))}"
                text = f"{cause.text} {trials.setting_of(cause.remedy)}, {result}."
                return replace(cause, text=text)
    return Cause("unknown", _nothing_found(trials))


def _nothing_found(trials: Trials) -> str:
    if not trials.tried:
        return "No cause is given, because a trial run would take too long to check one."
    tried = "; ".join(map(in_words, trials.tried))
    return f"No cause was found. Each of these was tried, and did not mend it: {tried}."


def _why_one_answer(mixture: Mixture, trials: Trials) -> Cause | None:
    if not gives_one_answer(mixture):
        return None
    true = mixture.run.dataset.prevalence
    text = (
        "One answer for everyone closes any gap and helps nobody: accuracy is "
        f"{mixture.performance().accuracy:.1%}, and always giving the commoner answer scores "
        f"{max(true, 1 - true):.1%}."
    )
    for cause in causes_of_one_answer(mixture.run):
        outcome = trials.outcome(cause.remedy)
        if outcome and not gives_one_answer(outcome):
            result = f"it gives both answers, with accuracy {outcome.performance().accuracy:.1%}"
            trial = f"{trials.setting_of(cause.remedy)}, {result}."
            return replace(cause, text=f"{text} {cause.text} {trial}")
    return Cause("constant", text)


def _objective_cap(mixture: Mixture, trials: Trials) -> Cause | None:
    """A metric objective reaches the network only through its rates' prices, which κ caps too."""
    run = mixture.run
    objective = run.task.problem.objective
    kappa = run.experiment.at(run.step).kappa
    if objective is None:
        return None
    late_prices = multipliers(run).rates[len(run.checkpoints) // 2 :, list(objective.positions)]
    if late_prices.mean(axis=0).max() < 0.9 * kappa:
        return None
    remedy = throughout(run.experiment, kappa=max(2, 4 * kappa))
    outcome = trials.outcome(remedy)
    if not outcome or _objective(outcome) < _objective(uniform(run)) + WORTHWHILE_GAIN:
        return None
    text = (
        f"The cap κ = {kappa:g} holds down the prices through which the network feels the "
        f"{run.experiment.objective.capitalize()} that it is to maximise. "
        f"{trials.setting_of(remedy)}, that rises from {_objective(uniform(run)):.1%} to "
        f"{_objective(outcome):.1%}."
    )
    return Cause("cap", text, "kappa", remedy)


def _objective(mixture: Mixture) -> float:
    performance = mixture.performance()
    return -float(mixture.run.task.cost(performance.loss, performance.rates))


def _small_groups(case: Evidence) -> Cause | None:
    sizes = case.slice_sizes("train")
    small = sorted((part for part in sizes if sizes[part] < FEW_ROWS), key=sizes.__getitem__)
    if not small:
        return None
    fewest = sizes[small[0]]
    compares = case.metric.compares_groups
    advice = "Compare larger groups, or collect more rows." if compares else "Collect more rows."
    text = (
        f"One rate rests on only {counted(fewest, 'training row')} ({small[0].name}), so one "
        f"person moves it by {100 / fewest:.0f} points and it says little about new people. "
        f"On the test rows, with 95% intervals: {'; '.join(_test_rates(case, small))}. {advice}"
    )
    return Cause("small-group", text, "groups" if compares else None)


def _test_rates(case: Evidence, parts: list[Slice]) -> Iterator[str]:
    """Such as "Recall, Asian & Male is 50% (9% to 91%) of 2 rows"."""
    sizes = case.slice_sizes("test")
    shares = case.said_positive("test")
    watched = (rate for rate in case.constraint.watched if isinstance(rate, Rate))
    names = {rate.rows: rate.name for rate in watched if rate.box == (0, 1) and rate.span > 0}
    for part in parts:
        share, low, high = share_interval(shares[part] * sizes[part], sizes[part])
        name = names.get(part, f"Predicted positive, {part.name}")
        rows = counted(sizes[part], "row")
        yield f"{quoted(name)} is {share:.0%} ({low:.0%} to {high:.0%}) of {rows}"


def _test_rows(case: Evidence) -> Cause | None:
    if not case.met or case.met_on_test or not case.slice_sizes("test"):
        return None
    metric = case.metric
    judged, tested = (min(case.slice_sizes(split).values()) for split in (case.rows, "test"))
    text = (
        f"The test rows miss the limit. With as few as {judged:,} {SPLIT_WORDS[case.rows]} rows "
        f"and {tested:,} test rows behind a rate, chance alone moves the {metric.name} by up to "
        f"{metric.show_difference(case.noise)} from the one to the other."
    )
    if abs(case.value("test") - case.value(case.rows)) > case.noise:
        text += (
            " This is further still: an unlucky split, or a fit to the "
            f"{SPLIT_WORDS[case.rows]} rows' quirks."
        )
    if case.settings.split:
        return Cause("sampling-noise", text)
    return Cause("sampling-noise", f"{text} Another seed draws another split.", "seed")
