"""A player is an optax transformation, which proposes a move, and a projection, which limits it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

from ntk_game.problems.problem import Multipliers


class Player(NamedTuple):
    """Moves one of θ, ξ and λ."""

    transformation: optax.GradientTransformation
    project: Callable[[Any], Any]

    def start(self, position: Any) -> Any:
        """What the player remembers before its first move. Plain gradient steps need nothing."""
        return self.transformation.init(position)

    def move(self, position: Any, gradient: Any, memory: Any) -> tuple[Any, Any]:
        """The next position, and what the player then remembers."""
        updates, memory = self.transformation.update(gradient, memory, position)
        return self.project(optax.apply_updates(position, updates)), memory


def ascent(step_sizes: Multipliers) -> optax.GradientTransformation:
    """The paper's referee: each price rises by its step size times its violation."""
    return optax.stateless(lambda violations, _: jax.tree.map(jnp.multiply, step_sizes, violations))


def network_rule(
    optimizer: str, step_size: Array, falls_over: Array | None
) -> optax.GradientTransformation:
    """Plain steps or Adam's. The step size may fall in a straight line to 0, over so many steps."""
    rule = {"sgd": optax.sgd, "adam": optax.adam}[optimizer]
    if falls_over is None:
        return rule(step_size)
    return rule(lambda count: step_size * (1 - count / falls_over))


def within_cap(prices: Multipliers, cap: Array) -> Multipliers:
    """The nearest point of Λ = [0, κ] for every price."""
    return jax.tree.map(lambda price: jnp.clip(price, 0, cap), prices)
