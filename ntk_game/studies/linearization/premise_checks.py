"""The claims around Proposition 8 that do not depend on the width: Assumption 7, ‖∇y‖ and |y|."""

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax import Array

from ntk_game.compiled import compiled
from ntk_game.models.model import by_row_blocks, scores_of
from ntk_game.models.relu.network import Network
from ntk_game.randomness import stream
from ntk_game.training.run import Run

THICKNESSES = np.logspace(-5, 0, 21)
"""Half-widths γ of a slab. Below these, float32 rows could not be told from its centre."""
CROWDED_SHARE = 0.01
CROWDED_ROWS = 5


def slab_shares(x: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """P(|eᵀx| ≤ γ) for each γ, along a random e and three that are likely to crowd the rows."""
    rows = x.astype(float)
    features = x.shape[1]

    def flattest(points: np.ndarray) -> np.ndarray:
        return np.linalg.eigh(points.T @ points)[1][:, 0]

    random = stream(seed, "slab").standard_normal(features)
    directions = {
        "Direction of least spread": flattest(rows),
        "Emptiest feature": np.eye(features)[(rows == 0).sum(axis=0).argmax()],
        "Through some of the rows": flattest(rows[: features - 1]),
        "Random direction": random / np.linalg.norm(random),
    }
    return {
        name: np.searchsorted(np.sort(np.abs(rows @ e)), THICKNESSES, side="right") / len(x)
        for name, e in directions.items()
    }


def share_on_one_plane(x: np.ndarray) -> float:
    """The most rows found on one plane through 0, or 0 if they are too few to mean anything."""
    share = max(float(shares[0]) for shares in slab_shares(x, seed=0).values())
    on_any_plane = x.shape[1] - 1
    is_crowded = share * len(x) - on_any_plane >= max(CROWDED_SHARE * len(x), CROWDED_ROWS)
    return share if is_crowded else 0.0


@compiled
def _largest(network: Network, theta: Array, x: Array) -> Array:
    def of_block(block: Array) -> Array:
        hidden, gates = network.activations(block @ (network.initial + theta), block)
        gradient = jnp.sqrt((block**2).sum(axis=1) * gates.mean(axis=1))
        return jnp.stack([gradient, jnp.abs(hidden @ network.output)], axis=1)

    return by_row_blocks(of_block, x, network.width).max(axis=0)


def largest_along(network: Network, run: Run, x: np.ndarray) -> pd.DataFrame:
    """The largest ‖∇y‖ and |y| over the rows, at each checkpoint."""
    rows = jax.device_put(x)
    largest = [_largest(network, each.state.theta, rows) for each in run.checkpoints]
    table = pd.DataFrame(np.array(largest, float), columns=["gradient", "output"])
    return table.assign(step=run.checkpoint_steps)


def first_outputs(x: np.ndarray, width: int, seed: int) -> np.ndarray:
    """|y(θ⁰; x)| for each row. A θ in the ball moves it by D at most."""
    network = Network.draw(x.shape[1], width, seed)
    return np.abs(scores_of(network, network.origin(), x))
