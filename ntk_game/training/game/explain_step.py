"""One step of the game, written out as its three players' moves in the run's own numbers."""

from typing import NamedTuple

import numpy as np

from ntk_game.errors import InputError
from ntk_game.evaluation.drift import distance_of
from ntk_game.training.driver import advance, watch
from ntk_game.training.game.game import Game
from ntk_game.training.run import Run

MOST_LINES = 8


class Move(NamedTuple):
    player: str
    words: str
    rule: str
    """In LaTeX."""
    lines: list[tuple[str, str]]
    """What is updated, and its arithmetic."""


def _arithmetic(old: float, step: float, gradient: float, new: float, sign: int) -> str:
    free = old + sign * step * gradient
    sum_ = f"{old:.4f} {'+' if sign > 0 else '−'} {step:.3g} × ({gradient:.4f}) = {free:.4f}"
    return sum_ if np.isclose(free, new, atol=1e-6) else f"{sum_}, clipped to {new:.4f}"


def explain_step(run: Run) -> list[Move]:
    """The step that an unfinished run takes next."""
    game = run.algorithm_at(run.step)
    if not isinstance(game, Game):
        raise InputError("Slow motion shows the three-player game. Set algorithm to game.")
    info, after, task = watch(run, 1), advance(run, 1).state, run.task
    xi, lam, count = info.xi[0], info.lam[0], len(task.inequalities)
    new_xi, new_lam = np.asarray(after.xi), np.asarray(after.lam)
    loss, surrogates = (
        info.batch.loss[0] * float(task.problem.loss_weight),
        info.batch.surrogates[0],
    )
    priced = "".join(
        f" + {price:.4f} × {surrogate:.3f}"
        for price, surrogate in zip(lam[count:], surrogates, strict=True)
        if price
    )
    rate, norm = float(game.eta_theta), info.theta_gradient_norm[0]
    before, now = (distance_of(run.model, state.theta) for state in (run.state, after))
    network = [
        (
            "Loss + prices × surrogates",
            f"{loss:.3f}{priced} = {loss + lam[count:] @ surrogates:.3f}",
        ),
        ("Length of the move", f"{rate:.3g} × {norm:.4f} = {rate * norm:.4f}"),
        (
            "Distance from the start",
            f"{before:.4f} → {now:.4f}, at most D = {float(game.radius):g}",
        ),
    ]
    eta_xi, eta_lambda = np.asarray(game.eta_xi), np.asarray(game.eta_lambda)
    bookkeeper = [
        (r.name, _arithmetic(xi[k], eta_xi[k], info.xi_gradient[0, k], new_xi[k], -1))
        for k, r in enumerate(task.rates)
    ]
    priced_names = [f"Rule: {g.name}" for g in task.inequalities]
    if game.eliminate_xi:
        bookkeeper = [("Eliminated", "the referee reads the batch's exact rates directly")]
    else:
        priced_names += [f"Promise: {r.name}" for r in task.rates]
    referee = [
        (name, _arithmetic(lam[i], eta_lambda[i], info.lam_gradient[0, i], new_lam[i], 1))
        for i, name in enumerate(priced_names)
    ]
    return [
        Move(
            "The network θ",
            "lowers its loss plus the priced surrogate rates on a fresh batch, within the ball.",
            r"\theta\leftarrow\Pi_\Theta\big(\theta-\eta_\theta\nabla_\theta\tilde L_2\big)",
            network,
        ),
        Move(
            "The bookkeeper ξ",
            "promises a ceiling for each rate, lower if a rule is dear and higher if the rate is.",
            r"\xi\leftarrow\Pi_\Xi\big(\xi-\eta_\xi\nabla_\xi L_1\big)",
            bookkeeper[:MOST_LINES],
        ),
        Move(
            "The referee λ",
            "raises the price of each broken rule or promise, using exact rates, up to the cap κ.",
            r"\lambda\leftarrow\Pi_{[0,\kappa]}\big(\lambda+\eta_\lambda\,(g(\xi),\,r-\xi)\big)",
            referee[:MOST_LINES],
        ),
    ]
