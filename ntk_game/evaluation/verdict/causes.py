"""What might have made a run miss its constraint, as its checkpoints suggest."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil

import numpy as np

from ntk_game.evaluation.verdict.evidence import Evidence
from ntk_game.evaluation.verdict.trials import Remedy, throughout
from ntk_game.experiment import Experiment
from ntk_game.problems.levels import chosen_levels, own_levels, settings_for
from ntk_game.training.run import Run

SMALL_BALL = 5
"""No score can move by more than D. Most runs touch a larger ball too, and come to no harm."""
FEW_ROWS = 50
"""A rate measured on fewer training rows than this moves by two points for each person."""
NARROW = 32
HIGH_PRICE = 0.5
"""From here on, a constraint weighs about as much with the network as the loss does."""

USUAL = Experiment()


@dataclass(frozen=True)
class Cause:
    """Why a constraint was missed, or what deserves a warning."""

    name: str
    text: str
    control: str | None = None
    """The `Experiment` setting to turn, if one would help."""
    remedy: Remedy = field(default_factory=dict)
    """The settings that were tried, and helped."""


def _cause(name: str, text: str, run: Run, /, **values: object) -> Cause:
    return Cause(name, text, next(iter(values)), throughout(run.experiment, **values))


def possible_causes(case: Evidence) -> list[Cause]:
    """The likeliest first."""
    # The ball or the target can be blamed only once a high price has failed.
    tried_hard = case.prices[case.late].mean() >= HIGH_PRICE
    is_cramped = tried_hard and case.settings.radius < SMALL_BALL
    finders = [_switched_off, _frozen, _printed_surrogates, _late_change, _tiny_groups]
    finders += [_ball, _cap] if is_cramped else [_cap]
    finders += [_too_few_steps, _oscillation, _narrow, _ball]
    if tried_hard:
        finders.append(_out_of_reach)
    found = (find(case) for find in dict.fromkeys([*finders, _unsettled]))
    return [cause for cause in found if cause]


def causes_of_one_answer(run: Run) -> Iterator[Cause]:
    """What might have kept a network from learning anything. The texts follow a description."""
    settings = run.experiment.at(run.step)
    if settings.surrogates == "printed":
        yield _cause("constant", "The surrogates are as printed.", run, surrogates="corrected")
    if settings.objective != "loss" and settings.kappa < 2:
        text = "The network feels this objective only through prices, which κ holds down."
        yield _cause("constant", text, run, kappa=2)
    if settings.eta_theta is not None:
        yield _cause("constant", "The network's step does not suit it.", run, eta_theta=None)
    if run.model.width < NARROW:
        yield _cause("constant", "The network is too narrow.", run, width=USUAL.width)
    if settings.radius < USUAL.radius:
        yield _cause("constant", "The weights have too little room.", run, radius=USUAL.radius)
    if settings.steps < USUAL.steps:
        yield _cause("constant", "Training stops too soon.", run, steps=USUAL.steps)
    if chosen_levels(settings):
        text = "The constraint drives it there: loosen that, or add a recall floor."
        yield Cause("constant", text, "constraint", {"constraint": "none"})


def _switched_off(case: Evidence) -> Cause | None:
    if case.settings.kappa:
        return None
    return _cause("cap", "κ is 0, so breaking the constraint costs nothing.", case.run, kappa=1)


def _frozen(case: Evidence) -> Cause | None:
    players = {"eta_theta": "network", "eta_lambda": "referee"}
    if "eta_xi" in case.run.algorithm.own_settings and not case.settings.eliminate_xi:
        players["eta_xi"] = "bookkeeper"
    for name, player in players.items():
        if getattr(case.settings, name) == 0:
            text = f"The {player}'s step is 0, so it cannot move."
            return _cause("frozen", text, case.run, **{name: None})
    return None


def _printed_surrogates(case: Evidence) -> Cause | None:
    if case.settings.surrogates != "printed" or not case.slice_sizes("train"):
        return None
    text = "The printed surrogates push each rate the wrong way."
    return _cause("surrogates", text, case.run, surrogates="corrected")


def _late_change(case: Evidence) -> Cause | None:
    changes = case.run.experiment.changes
    if not changes or case.excess_of(case.late) > case.excess / 2:
        return None
    text = f"The mixture holds checkpoints from before the change at step {changes[-1].step:,}."
    return _cause("late-change", text, case.run, **{c.name: c.value for c in changes})


def _tiny_groups(case: Evidence) -> Cause | None:
    """Their rates move in jumps, which may pass over the other groups' rates."""
    dataset = case.run.dataset
    small = [part for part, size in case.slice_sizes("train").items() if size < FEW_ROWS]
    tiny = {index for part in small for index in dataset.train.group[part.select(dataset.train)]}
    larger = tuple(name for index, name in enumerate(dataset.groups) if index not in tiny)
    if not (case.metric.compares_groups and small and len(larger) >= 2):
        return None
    text = "In the smallest groups, one person moves a rate by several points."
    return _cause("tiny-groups", text, case.run, groups=larger)


def swings(case: Evidence) -> str:
    """A clause on how far the metric moves between checkpoints."""
    low, high = np.quantile(case.values[case.kept], [0.05, 0.95])
    show = case.metric.show
    return f"The {case.metric.name} swings between {show(low)} and {show(high)} during training"


def _oscillation(case: Evidence) -> Cause | None:
    """Checkpoints miss by far more than their mixture, or λ bounces between 0 and κ."""
    settled = case.kept[len(case.kept) // 2 :]
    misses = np.abs(case.metric.excess(case.values[settled])).mean()
    if misses < 2 * case.excess and not case.price_bounces:
        return None
    settings = case.settings
    own_settings = case.run.algorithm.own_settings
    calmer: Remedy
    if settings.eta_lambda is not None:
        calmer = {"eta_lambda": None}
    elif settings.eta_theta is not None:
        calmer = {"eta_theta": None}
    elif "step_sizes" in own_settings and settings.step_sizes != "calm":
        calmer = {"step_sizes": "calm"}
    elif "batch_size" in own_settings:
        calmer = {"batch_size": min(4 * settings.batch_size, 1024)}
    else:
        return None
    text = f"{swings(case)}, and the swings have not averaged out."
    return _cause("oscillation", text, case.run, **calmer)


def _cap(case: Evidence) -> Cause | None:
    if not case.cap_binds:
        return None
    kappa = case.settings.kappa
    text = (
        f"The price λ sat at its cap κ = {kappa:g} at the end of training, so the network pays the "
        "fine instead of complying."
    )
    return _cause("cap", text, case.run, kappa=min(max(1, 10 * kappa), 1000))


def _ball(case: Evidence) -> Cause | None:
    radius = case.settings.radius
    if case.on_edge[case.late].mean() < 0.5:
        return None
    text = f"The weights press against the edge of their ball, D = {radius:g}."
    wider = USUAL.radius if radius < SMALL_BALL else min(3 * radius, 1000)
    return _cause("ball", text, case.run, radius=wider)


def _narrow(case: Evidence) -> Cause | None:
    if case.run.model.width >= NARROW:
        return None
    text = f"A network of width {case.settings.width} is too narrow for this."
    return _cause("narrow", text, case.run, width=USUAL.width)


def _out_of_reach(case: Evidence) -> Cause | None:
    """No checkpoint came close, whatever the price. Any gap can be closed."""
    metric = case.metric
    experiment = case.run.experiment
    nearest = case.values[np.argmin(metric.excess(case.values))]
    names = list(chosen_levels(experiment))
    place = case.run.task.constraints.index(case.constraint)
    if metric.compares_groups or metric.excess(nearest) <= metric.tolerance or place >= len(names):
        return None
    price = case.prices[case.late].mean()
    text = (
        f"The target is out of this run's reach. The price rose to {price:.2g}, "
        f"and no checkpoint's {metric.name} was better than {metric.show(nearest)}."
    )
    reached = float(f"{case.value('train'):.2g}")
    easier = settings_for(own_levels(experiment) | {names[place]: reached})
    control = "target" if len(names) == 1 else "constraint"
    given = {name: value for name, value in easier.items() if value is not None}
    remedy = experiment.with_defaults(easier).replace(**given).differences(experiment)
    return Cause("out-of-reach", text, control, remedy)


def _longer(case: Evidence) -> int:
    return max(USUAL.steps, 4 * case.run.step)


def _too_few_steps(case: Evidence) -> Cause | None:
    if not case.settings.kappa or case.cap_binds or case.price_bounces:
        return None
    early = case.kept[: ceil(len(case.kept) / 4)]
    before = case.prices[early].mean()
    after = case.prices[case.late].mean()
    if after <= 1.15 * before and len(case.kept) > 1:
        return None
    text = f"After {case.run.step:,} steps the price λ is still climbing."
    return _cause("steps", text, case.run, steps=_longer(case))


def _unsettled(case: Evidence) -> Cause:
    text = "Early checkpoints and the noise of the batches still weigh on the mixture."
    return _cause("steps", text, case.run, steps=_longer(case))
