"""The challenge: the best test accuracy under a recall gap."""

from typing import NamedTuple

from ntk_game.data.builtin import BUILT_IN
from ntk_game.evaluation.mixtures import uniform
from ntk_game.evaluation.verdict.diagnosis import gives_one_answer
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.training.run import Run

WIDEST_GAP = 0.03
TASK = (
    "Reach the best test accuracy that you can, with a training recall gap under "
    f"{100 * WIDEST_GAP:g} points."
)
ONLY_BUILT_IN = (
    "the challenge is played on a built-in data set, with its own outcome, groups and inputs."
)


class Score(NamedTuple):
    """Of a finished run's uniform mixture."""

    accuracy: float
    """On test rows."""
    gap: float
    """Between the recalls, on training rows."""
    gives_one_answer: bool
    """Such a model has no gap, and has learnt nothing."""

    @classmethod
    def of(cls, run: Run) -> "Score":
        """Whatever constraint it was trained under."""
        mixture = uniform(run)
        accuracy = float(mixture.performance("test").accuracy)
        gap = float(mixture.performance("train").recall_gap)
        return cls(accuracy, gap, gives_one_answer(mixture))

    @property
    def counts(self) -> bool:
        """Whether its accuracy is ranked."""
        return self.gap < WIDEST_GAP and not self.gives_one_answer


def is_a_challenge(experiment: Experiment) -> bool:
    """Whether its table is built in, and read in the usual way."""
    roles = set(TABLE_SETTINGS) - {"flips"}
    return experiment.data in BUILT_IN and roles.isdisjoint(experiment.differences())
