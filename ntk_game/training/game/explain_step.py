"""One step of the game, written out as its three players' moves in the run's own numbers."""

from typing import TYPE_CHECKING

import jax
import numpy as np

from ntk_game.models.model import distance_of
from ntk_game.problems.task import Task
from ntk_game.training.algorithm import Move

if TYPE_CHECKING:
    from ntk_game.training.game.game import Game, Info, State

MOST_LINES = 8


def explain_step(
    game: "Game", task: Task, before: "State", info: "Info", after: "State"
) -> list[Move]:
    """The moves that took the game from ``before`` to ``after``."""
    return [
        Move(
            "The network θ",
            "lowers its loss plus the priced surrogate rates on a fresh batch, within the ball.",
            r"\theta\leftarrow\Pi_\Theta\big(\theta-\eta_\theta\nabla_\theta\tilde L_2\big)",
            _network_lines(game, before, info, after),
        ),
        Move(
            "The bookkeeper ξ",
            "promises a ceiling for each rate, lower if a rule is dear and higher if the rate is.",
            r"\xi\leftarrow\Pi_\Xi\big(\xi-\eta_\xi\nabla_\xi L_1\big)",
            _bookkeeper_lines(game, task, info, after)[:MOST_LINES],
        ),
        Move(
            "The referee λ",
            "raises the price of each broken rule or promise, using exact rates, up to the cap κ.",
            r"\lambda\leftarrow\Pi_{[0,\kappa]}\big(\lambda+\eta_\lambda\,(g(\xi),\,r-\xi)\big)",
            _referee_lines(game, task, info, after)[:MOST_LINES],
        ),
    ]


def _network_lines(
    game: "Game", before: "State", info: "Info", after: "State"
) -> list[tuple[str, str]]:
    loss = info.batch.loss * float(game.problem.loss_weight)
    prices = info.multipliers.rates
    terms = [f"{loss:.3f}"]
    for price, surrogate in zip(prices, info.batch.surrogates, strict=True):
        if price:
            terms.append(f"{price:.4f} × {surrogate:.3f}")
    total = loss + prices @ info.batch.surrogates

    step = float(game.eta_theta)
    norm = info.theta_gradient_norm
    length = f"{step:.3g} × {norm:.4f} = {step * norm:.4f}"
    if not game.takes_plain_steps:
        move = jax.tree.map(np.subtract, after.theta, before.theta)
        length = f"{distance_of(game.model, move):.4f}, as its optimizer and schedule decide"
    old = distance_of(game.model, before.theta)
    new = distance_of(game.model, after.theta)
    return [
        ("Loss + prices × surrogates", f"{' + '.join(terms)} = {total:.3f}"),
        ("Length of the move", length),
        ("Distance from the start", f"{old:.4f} → {new:.4f}, at most D = {float(game.radius):g}"),
    ]


def _bookkeeper_lines(
    game: "Game", task: Task, info: "Info", after: "State"
) -> list[tuple[str, str]]:
    if game.eliminate_xi:
        return [("Eliminated", "the referee reads the batch's exact rates directly")]
    numbers = np.column_stack([info.xi, game.eta_xi, info.xi_gradient, after.xi])
    return [
        (rate.name, _arithmetic("−", rate.box, *row))
        for rate, row in zip(task.rates, numbers, strict=True)
    ]


def _referee_lines(game: "Game", task: Task, info: "Info", after: "State") -> list[tuple[str, str]]:
    names = [f"Rule: {inequality.name}" for inequality in task.inequalities]
    if not game.eliminate_xi:
        names += [f"Promise: {rate.name}" for rate in task.rates]
    columns = info.multipliers, game.eta_lambda, info.violations, after.multipliers
    numbers = np.column_stack([column.joined() for column in columns])
    box = 0, float(game.tuning.cap)
    return [(name, _arithmetic("+", box, *numbers[index])) for index, name in enumerate(names)]


def _arithmetic(
    sign: str, box: tuple[float, float], old: float, step: float, gradient: float, new: float
) -> str:
    free = old + step * gradient if sign == "+" else old - step * gradient
    text = f"{old:.4f} {sign} {step:.3g} × ({gradient:.4f}) = {free:.4f}"
    if np.isclose(free, new, atol=1e-6):
        return text
    if np.isclose(np.clip(free, *box), new, atol=1e-6):
        return f"{text}, clipped to {new:.4f}"
    return f"{text}, which this player's own rule makes {new:.4f}"
