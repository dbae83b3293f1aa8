"""One network of a run, as plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ntk_game.errors import InputError
from ntk_game.models.model import Model, Theta, scores_of
from ntk_game.models.scaled import unscaled
from ntk_game.models.two_layer import TwoLayer


@dataclass(frozen=True, eq=False)
class Snapshot:
    """From `Trained.network`. At α = 1, y(x) is ``max(0, x @ weights) @ output_weights``."""

    step: int
    model: Model
    theta: Theta
    features: int

    @property
    def initial_weights(self) -> np.ndarray:
        """(d, m): αθ⁰, with a column for each neuron."""
        network, alpha = self._network
        return alpha * np.array(network.initial)

    @property
    def weights(self) -> np.ndarray:
        """(d, m): the first layer at this step."""
        return self.initial_weights + np.asarray(self.theta)

    @property
    def output_weights(self) -> np.ndarray:
        """(m,): the second layer, ±1/√m, which is never trained."""
        network, _ = self._network
        return np.array(network.output)

    def y(self, x: ArrayLike) -> np.ndarray:
        """The network's output for each row. It predicts positive above 0.

        Args:
            x: (n, d) encoded rows, such as ``trained.dataset.test.x`` or ``trained.encode(rows)``.

        Example:
            >>> trained.network().y(trained.dataset.test.x[:3]).shape
            (3,)
        """
        return np.array(scores_of(self.model, self.theta, self._checked(x)))

    def y0(self, x: ArrayLike) -> np.ndarray:
        """The output y⁰ of the linearization at θ⁰, for the same weights.

        Args:
            x: As for `y`.

        Example:
            >>> start, x = trained.network(0), trained.dataset.test.x
            >>> bool(abs(start.y(x) - start.y0(x)).max() < 1e-6)
            True
        """
        return np.array(scores_of(self.model.linearized(), self.theta, self._checked(x)))

    @property
    def _network(self) -> tuple[TwoLayer, float]:
        network, alpha = unscaled(self.model)
        if not isinstance(network, TwoLayer):
            raise InputError("This model has no layers of weights. Set model to network.")
        return network, alpha

    def _checked(self, x: ArrayLike) -> np.ndarray:
        rows = np.asarray(x)
        if rows.dtype.kind not in "iuf" or rows.shape[1:] != (self.features,) or not len(rows):
            raise InputError(
                f"x must be one or more encoded rows of {self.features} numbers. Get them from "
                "dataset.test.x, or from encode(rows)."
            )
        return rows.astype(np.float32, copy=False)

    def __repr__(self) -> str:
        return f"<Network of width {self.model.width:,} at step {self.step:,}>"
