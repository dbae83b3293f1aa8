"""Score a mixture's members only on the rows where they might disagree.

Members that follow each other have nearly the same weights. If their mean θ̄ scores a row far enough
from 0, a bound on |y(θ) − y(θ̄)| shows that each of them gives the same answer.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ntk_game.models.model import Model, Theta, scores_alone

BLOCK_ROWS = 8192
ROUNDING = 1e-4
"""A score of θ̄ is trusted to within this."""


def answers(model: Model, thetas: Sequence[Theta], x: np.ndarray) -> Iterator[np.ndarray]:
    """For each θ, whether it predicts each row positive. The model has a `steepness`."""
    weights = np.array(thetas, float)
    centre = weights.mean(axis=0).astype(np.float32)
    usual_move, reaches = _moves(weights - centre)

    scores = scores_alone(model, centre, x, BLOCK_ROWS)
    room = np.abs(scores) - ROUNDING
    for first in range(0, len(x), BLOCK_ROWS):
        rows = slice(first, first + BLOCK_ROWS)
        room[rows] /= np.linalg.norm(x[rows] @ usual_move, axis=1) * model.steepness

    doubtful = np.flatnonzero(room <= reaches.max())
    doubtful = doubtful[np.argsort(room[doubtful])]
    nearest = x[doubtful]
    for theta, count in zip(thetas, np.searchsorted(room[doubtful], reaches, "right"), strict=True):
        said = scores > 0
        said[doubtful[:count]] = scores_alone(model, theta, nearest[:count], BLOCK_ROWS) > 0
        yield said


def _moves(moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A (d, d) matrix L, and for each (d, m) move Δ the least r with ‖xΔ‖ ≤ r·‖xL‖ for all x."""
    squares = moves @ moves.transpose(0, 2, 1)
    usual = squares.mean(axis=0)
    ridge = (1e-6 * np.trace(usual) + 1e-12) * np.eye(len(usual))
    root = np.linalg.cholesky(usual + ridge)
    whitening = np.linalg.inv(root)
    largest = np.linalg.eigvalsh(whitening @ squares @ whitening.T)[:, -1]
    return root.astype(np.float32), 1.001 * np.sqrt(largest.clip(min=0))
