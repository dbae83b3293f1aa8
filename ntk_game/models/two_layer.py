"""The weights of a two-layer network and how they start, whatever its units compute."""

from typing import Self

import jax
import numpy as np
from jax import Array

from ntk_game.compiled import pytree
from ntk_game.models.model import Model, Theta
from ntk_game.randomness import stream


@pytree
class TwoLayer(Model):
    """y(θ; x) = m^(−1/2) Σᵢ bᵢ·σ(aᵢᵀx), for a subclass's σ. Only the aᵢ are trained."""

    initial: Array
    """(d, m) weights aᵢ⁰ ~ N(0, I/d)."""
    output: Array
    """(m,) weights bᵢ/√m, with bᵢ = ±1 at random."""

    @classmethod
    def create(cls, inputs: Array | np.ndarray, width: int, seed: int) -> Self:
        return cls.draw(inputs.shape[1], width, seed)

    @classmethod
    def draw(cls, features: int, width: int, seed: int) -> Self:
        """Under one seed, a wider network starts with the neurons of every narrower one."""
        weights = stream(seed, "weights").standard_normal((width, features), np.float32)
        initial = np.ascontiguousarray(weights.T) / np.float32(features**0.5)
        signs = np.where(stream(seed, "signs").random(width) < 0.5, -1, 1)
        output = (signs * cls.output_scale(width)).astype(np.float32)
        return cls(jax.device_put(initial), jax.device_put(output))

    @staticmethod
    def output_scale(width: int) -> float:
        """The size of each output weight."""
        return width**-0.5

    @property
    def width(self) -> int:
        return self.initial.shape[1]

    def origin(self) -> Theta:
        return np.zeros(self.initial.shape, np.float32)

    def restart(self, key: Array) -> Theta:
        drawn = jax.random.normal(key, self.initial.shape)
        return drawn / len(self.initial) ** 0.5 - self.initial
