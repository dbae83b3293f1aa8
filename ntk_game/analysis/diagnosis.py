"""Why was a constraint missed, and which control should be turned?"""

from dataclasses import dataclass

import numpy as np

from ntk_game.analysis import mixtures
from ntk_game.analysis.evidence import Evidence
from ntk_game.analysis.history import history, multipliers
from ntk_game.training.run import Run

FEW_ROWS = 50
"""A rate measured on fewer training rows than this moves by two points for each person."""
NEARLY_CONSTANT = 0.15
"""A model is called constant if it gives an answer less than this share as often as it is true."""
SMALL_BALL = 5
"""No score can move by more than D. Most runs touch a larger ball too, and come to no harm."""
HIGH_PRICE = 0.5
"""From here on, a constraint weighs about as much with the network as the loss does."""


@dataclass(frozen=True)
class Cause:
    name: str
    text: str
    control: str | None
    """The `Experiment` setting to turn, if one would help."""


def find_causes(mixture: mixtures.Mixture, cases: list[Evidence]) -> tuple[Cause, ...]:
    """Why constraints were missed, the likeliest first, and what deserves a warning anyway."""
    reasons = [cause for case in cases if not case.met for cause in _reasons(case)]
    warnings = [find(case) for case in cases for find in (_small_group, _test_rows)]
    first_of_each: dict[str, Cause] = {}
    for cause in (one_answer(mixture), *reasons, _objective_cap(mixture.run), *warnings):
        if cause:
            first_of_each.setdefault(cause.name, cause)
    return tuple(first_of_each.values())


def _reasons(case: Evidence) -> list[Cause]:
    for decisive in (_switched_off, _frozen, _printed_surrogates, _one_swing):
        if cause := decisive(case):
            return [cause]
    # The ball or the target can be blamed only once a high price has failed.
    tried_hard = case.prices[case.late].mean() >= HIGH_PRICE
    small_ball = _ball(case) if case.settings.radius < SMALL_BALL else None
    usual = [_cap(case), _too_few_steps(case), _oscillation(case)]
    if tried_hard and small_ball:
        found = [small_ball, *usual]
    elif tried_hard and (hopeless := _out_of_reach(case)):
        found = [hopeless, _cap(case), _ball(case)]
    else:
        found = [*usual, small_ball]
    return [cause for cause in found if cause] or [_unsettled(case)]


def one_answer(mixture: mixtures.Mixture) -> Cause | None:
    """Members are judged one by one: a coin toss between two constants has learnt nothing."""
    run, members = mixture.run, mixture.members
    said = history(run, "train", members.tolist()).shares()["positive_rate"]
    true = np.mean(run.dataset.train.z > 0)
    rarer = np.minimum(said / true, (1 - said) / (1 - true))
    if mixture.probabilities[members] @ (rarer < NEARLY_CONSTANT) < 0.5:
        return None
    text = (
        "The model gives nearly everyone the same answer, whoever they are. That closes any gap "
        f"and helps nobody: accuracy is {mixture.performance().accuracy:.1%}, and always giving "
        f"the commoner answer scores {max(true, 1 - true):.1%}."
    )
    if run.experiment.surrogates == "printed":
        return Cause("constant", f"{text} Use the corrected surrogates.", "surrogates")
    if not run.task.constraints or run.experiment.kappa == 0 or run.experiment.radius < SMALL_BALL:
        return Cause("constant", f"{text} Give the network more room with a larger D.", "radius")
    control = "slack" if run.task.metrics[0].kind == "gap" else "target"
    return Cause("constant", f"{text} Loosen the constraint, or add a recall floor.", control)


def _objective_cap(run: Run) -> Cause | None:
    """A metric objective reaches the network only through its rates' prices, which κ caps too."""
    objective, kappa = run.task.problem.objective, run.experiment.at(run.step).kappa
    if objective is None:
        return None
    own = len(run.task.inequalities) + np.array(objective.positions)
    if multipliers(run)[len(run.checkpoints) // 2 :, own].mean(axis=0).max() < 0.9 * kappa:
        return None
    text = (
        f"The cap κ = {kappa:g} holds down the prices through which the network feels the "
        f"{run.experiment.objective.capitalize()} that it is to maximise. Raise κ to 2 or more."
    )
    return Cause("cap", text, "kappa")


def _switched_off(case: Evidence) -> Cause | None:
    text = "κ is 0, so breaking the constraint costs nothing. Raise κ."
    return Cause("cap", text, "kappa") if case.settings.kappa == 0 else None


def _frozen(case: Evidence) -> Cause | None:
    players = {"eta_theta": "network", "eta_lambda": "referee"}
    if case.settings.algorithm == "game" and not case.settings.eliminate_xi:
        players["eta_xi"] = "bookkeeper"
    for name, player in players.items():
        if getattr(case.settings, name) == 0:
            return Cause("frozen", f"The {player}'s step is 0, so it cannot move. Raise it.", name)
    return None


def _printed_surrogates(case: Evidence) -> Cause | None:
    if case.settings.surrogates != "printed" or not case.slice_sizes("train"):
        return None
    text = "The printed surrogates push each rate the wrong way. Use the corrected ones."
    return Cause("surrogates", text, "surrogates")


def _swings(case: Evidence) -> str:
    low, high = np.quantile(case.values[case.kept], [0.05, 0.95])
    show = case.metric.show
    return f"The {case.metric.name} swings between {show(low)} and {show(high)} during training"


def _calmer(case: Evidence) -> tuple[str, str]:
    settings = case.settings
    if settings.algorithm != "game" or settings.eta_lambda is not None:
        return "lower the referee's step", "eta_lambda"
    if settings.eta_theta is not None:
        return "lower the network's step", "eta_theta"
    if settings.step_sizes != "calm":
        return "choose the calm step sizes", "step_sizes"
    return "use larger batches", "batch_size"


def _one_swing(case: Evidence) -> Cause | None:
    """The run as a whole meets the constraint, and only this classifier does not."""
    if case.excess_of(case.kept) > case.metric.tolerance:
        return None
    advice, control = _calmer(case)
    text = (
        f"{_swings(case)}, and this model was caught in mid-swing. The uniform mixture averages "
        f"the swings and meets the constraint. Ship a mixture, or {advice}."
    )
    return Cause("oscillation", text, control)


def _oscillation(case: Evidence) -> Cause | None:
    """Checkpoints miss by far more than their mixture, or λ bounces between 0 and κ."""
    settled = case.kept[len(case.kept) // 2 :]
    misses = np.abs(case.metric.excess(case.values[settled])).mean()
    if misses < 2 * case.excess and not case.price_bounces:
        return None
    advice, control = _calmer(case)
    text = f"{_swings(case)}, and the swings have not averaged out. Train for longer, or {advice}."
    return Cause("oscillation", text, control)


def _cap(case: Evidence) -> Cause | None:
    if not case.cap_binds:
        return None
    text = (
        f"The price λ sat at its cap κ = {case.settings.kappa:g} at the end of training, "
        "so the network pays the fine instead of complying. Raise κ."
    )
    return Cause("cap", text, "kappa")


def _ball(case: Evidence) -> Cause | None:
    if case.on_edge[case.late].mean() < 0.5:
        return None
    text = (
        f"The weights press against the edge of their ball, D = {case.settings.radius:g}, so the "
        "network may not be able to move as far as the constraint needs. Raise D."
    )
    return Cause("ball", text, "radius")


def _out_of_reach(case: Evidence) -> Cause | None:
    """A high price bought little, and no checkpoint came close. Any gap can be closed."""
    price, metric = case.prices[case.late].mean(), case.metric
    nearest = int(np.argmin(metric.excess(case.values)))
    hopeless = metric.excess(case.values[nearest]) > metric.tolerance
    if metric.kind == "gap" or not hopeless:
        return None
    halfway = int(np.argmax(case.prices >= price / 2))
    remaining = case.excess_of(case.late)
    if case.excess_of(np.arange(halfway, min(halfway + 5, len(case.prices)))) > 1.4 * remaining:
        return None
    text = (
        f"The target seems out of reach for this model on this data. The price rose to {price:.2g} "
        f"and bought little: no checkpoint's {metric.name} was better than "
        f"{metric.show(case.values[nearest])}. Ask for less."
    )
    return Cause("out-of-reach", text, "target")


def _too_few_steps(case: Evidence) -> Cause | None:
    if case.cap_binds or case.price_bounces:
        return None
    early = case.kept[: -(-len(case.kept) // 4)]
    before, after = case.prices[early].mean(), case.prices[case.late].mean()
    if after <= 1.15 * before and len(case.kept) > 1:
        return None
    text = (
        f"After {case.run.step:,} steps the price λ has not yet climbed to the level that "
        "enforces the constraint. Take more steps."
    )
    return Cause("steps", text, "steps")


def _unsettled(case: Evidence) -> Cause:
    text = (
        "No cap binds and the price has levelled off. The mixture still includes early checkpoints "
        "and the noise of the batches, and both fade in a longer run. Take more steps."
    )
    return Cause("steps", text, "steps")


def _small_group(case: Evidence) -> Cause | None:
    sizes = case.slice_sizes("train")
    if not sizes or min(sizes.values()) >= FEW_ROWS:
        return None
    part = min(sizes, key=sizes.__getitem__)
    compares = case.metric.kind == "gap"
    text = (
        f"One rate rests on only {sizes[part]} training rows ({part.name}), so one person moves it "
        f"by {100 / sizes[part]:.0f} points and it says little about new people. "
        + ("Compare larger groups, or collect more rows." if compares else "Collect more rows.")
    )
    return Cause("small-group", text, "groups" if compares else None)


def _test_rows(case: Evidence) -> Cause | None:
    if not case.met or case.met_on_test or not case.slice_sizes("test"):
        return None
    metric = case.metric
    trained, tested = (min(case.slice_sizes(split).values()) for split in ("train", "test"))
    text = (
        f"The test rows miss the limit. With as few as {trained:,} training rows and {tested:,} "
        f"test rows behind a rate, chance alone moves the {metric.name} by up to "
        f"{metric.show_difference(case.noise)} from the one to the other."
    )
    if abs(case.value("test") - case.value("train")) > case.noise:
        text += " This is further still: an unlucky split, or a fit to the training rows' quirks."
    return Cause("sampling-noise", f"{text} Another seed draws another split.", "seed")
