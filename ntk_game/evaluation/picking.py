"""The classifier that someone has asked for, by its name or by its step."""

from typing import NamedTuple

from ntk_game.errors import InputError
from ntk_game.evaluation import mixtures
from ntk_game.evaluation.mixtures import CLASSIFIER_NAMES, CLASSIFIERS, Mixture
from ntk_game.training.run import Run
from ntk_game.wording import typed


class Picked(NamedTuple):
    """One of a run's classifiers."""

    name: str
    """A key of `CLASSIFIERS`, or a checkpoint's step."""
    title: str
    mixture: Mixture


def names_a_model(name: str) -> bool:
    """Whether `pick` knows it."""
    return name in CLASSIFIERS or (name.isdecimal() and len(name) < 9)


def pick(run: Run, name: str | int | None = None, epsilon: float = 0.0) -> Picked:
    """Without a name, the recommended one. A step gives the last checkpoint up to it.

    ``epsilon`` is how far past its limit the shrunk mixture may go. Giving it asks for that one.
    """
    if name is None:
        name = "shrunk" if epsilon else mixtures.recommended(run)
    name = str(name)
    if not names_a_model(name):
        raise InputError(
            f"classifier cannot be {typed(name)}. Choose from {', '.join(CLASSIFIERS)}, or give "
            "the step of a checkpoint."
        )
    if name == "shrunk":
        return Picked(name, CLASSIFIER_NAMES[name], mixtures.shrunk(run, epsilon))
    if name in CLASSIFIERS:
        return Picked(name, CLASSIFIER_NAMES[name], CLASSIFIERS[name](run))
    index = run.checkpoint_at(int(name))
    step = run.checkpoints[index].step
    return Picked(str(step), f"Step {step:,}", mixtures.single(run, index))
