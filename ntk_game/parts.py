"""The parts that an experiment is made of. A new one is a file, and a line in a table here.

The tables name their code rather than import it, so that settings are checked without JAX.
"""

import pkgutil
from typing import Any, NamedTuple


class Part(NamedTuple):
    """One choice of a setting: its name on screen, and where its code is."""

    title: str
    path: str
    settings: tuple[str, ...] = ()
    """Those that it reads, and that some other choices do not."""
    ignores: tuple[str, ...] = ()
    """Those that most other choices read, and it does not."""

    def load(self) -> Any:
        """The class or function itself."""
        return pkgutil.resolve_name(f"ntk_game.{self.path}")


MODELS = {
    "network": Part("Network", "models.relu.network:Network"),
    "linearized": Part("Linearization", "models.relu.network:FrozenGates"),
    "infinite": Part("Infinite width", "models.relu.infinite:Infinite"),
}

ALGORITHMS = {
    "game": Part("Three-player game", "training.game.game:Game"),
    "dual-ascent": Part("Dual ascent", "training.dual_ascent.dual_ascent:DualAscent"),
}

REFEREES = {
    "ascent": Part("Gradient ascent", "training.players:ascent"),
    "pi": Part("νPI control", "training.referees:proportional_integral", ("gain", "smoothing")),
    "augmented": Part("Augmented Lagrangian", "training.referees:augmented", ("gain",)),
    "fixed": Part("Fixed price", "training.referees:fixed", ignores=("eta_lambda",)),
}


def titles_of(parts: dict[str, Part]) -> dict[str, str]:
    """Each choice with its name on screen."""
    return {name: part.title for name, part in parts.items()}
