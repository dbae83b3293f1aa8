"""The rules by which prices answer violations. Each gives what is added to the prices."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import optax
from jax import Array

from ntk_game.compiled import as_leaf
from ntk_game.experiment import Experiment
from ntk_game.parts import REFEREES
from ntk_game.problems.problem import Multipliers
from ntk_game.training.players import Player, within_cap

Referee = Callable[[Multipliers], optax.GradientTransformation]
"""From each price's step size to a rule. One that takes extra arguments is given ``tuning``."""


class Tuning(NamedTuple):
    """The numbers, besides the step sizes, that a rule may read."""

    cap: Array
    gain: Array
    smoothing: Array

    @classmethod
    def of(cls, experiment: Experiment, cap: float) -> Self:
        """As leaves, so that other values compile nothing."""
        return cls(*map(as_leaf, (cap, experiment.gain, experiment.smoothing)))


def proportional_integral(step_sizes: Multipliers) -> optax.GradientTransformation:
    """νPI (Sohrabi and others, 2024): ascent, plus the gain times the change in a moving average.

    ē ← ν·ē + (1 − ν)·e,    λ ← λ + η·e + gain·(the change in ē)
    """

    def update(
        violations: Multipliers, average: Multipliers, _: Any = None, *, tuning: Tuning
    ) -> tuple[Multipliers, Multipliers]:
        change = optax.tree.scale(1 - tuning.smoothing, optax.tree.sub(violations, average))
        rise = optax.tree.add_scale(optax.tree.mul(step_sizes, violations), tuning.gain, change)
        return rise, optax.tree.add(average, change)

    return optax.GradientTransformationExtraArgs(optax.tree.zeros_like, update)


def augmented(step_sizes: Multipliers) -> optax.GradientTransformation:
    """The augmented Lagrangian. It remembers λ, and charges the slope of its quadratic penalty.

    λ ← [λ + η·e]₊,    price = [λ + gain·e]₊
    """

    def update(
        violations: Multipliers, held: Multipliers, prices: Multipliers, *, tuning: Tuning
    ) -> tuple[Multipliers, Multipliers]:
        held = within_cap(optax.tree.add(held, optax.tree.mul(step_sizes, violations)), tuning.cap)
        charged = optax.tree.add_scale(held, tuning.gain, violations)
        return optax.tree.sub(charged, prices), held

    return optax.GradientTransformationExtraArgs(lambda prices: prices, update)


def fixed(step_sizes: Multipliers) -> optax.GradientTransformation:
    """The penalty κ·max(0, g): whatever is broken costs κ, and whatever is met costs nothing."""

    def update(
        violations: Multipliers, nothing: Any, prices: Multipliers, *, tuning: Tuning
    ) -> tuple[Multipliers, Any]:
        charged = jax.tree.map(lambda each: jnp.where(each > 0, tuning.cap, 0), violations)
        return optax.tree.sub(charged, prices), nothing

    return optax.GradientTransformationExtraArgs(lambda _: optax.EmptyState(), update)


def referee_of(experiment: Experiment) -> Referee:
    """The rule that an experiment asks for."""
    return REFEREES[experiment.referee].load()


def referee_player(rule: Referee, step_sizes: Multipliers, tuning: Tuning) -> Player:
    """The rule, kept within the cap."""
    transformation = optax.with_extra_args_support(rule(step_sizes))
    update = partial(transformation.update, tuning=tuning)
    tuned = optax.GradientTransformation(transformation.init, update)
    return Player(tuned, partial(within_cap, cap=tuning.cap))
