"""Each claim that the paper makes about its Table 1, with whether our runs bear it out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ntk_game.data.dataset import Dataset
from ntk_game.evaluation.intervals import interval
from ntk_game.studies.selection.table_one_measures import ACCURACY, GAP, group_sizes

CLOSED_GAP = 0.025
"""The paper calls recalls aligned at a gap of 2.1 points."""

MISPRINT = (
    "Not comparable: the four figures marked “?”, the paper's test accuracies for White "
    "defendants. All are fractions of 965, which fits its Black test rows, and two repeat the "
    "Black figure. They were probably computed on the wrong group."
)


def _judged(agrees: bool, text: str) -> str:
    return f"{'Agrees' if agrees else 'Differs'}: {text}"


@dataclass(frozen=True, eq=False)
class Claims:
    """Only for runs on the paper's own problem."""

    summary: pd.DataFrame
    """Our ``mean`` and the ``paper``'s figure, by model, rows and measure."""
    seeds: pd.DataFrame
    dataset: Dataset

    def notes(self) -> dict[str, str]:
        """A paragraph on each claim, which starts with the verdict."""
        return {
            "unconstrained": self._gap_without_constraint(),
            "mixtures": self._mixtures_close_it(),
            "test": self._wider_on_test_rows(),
            "single": self._no_single_model(),
            "cost": self._nothing_lost(),
            "training": self._same_accuracy(),
            "misprint": MISPRINT,
        }

    def _ours(self, model: str, split: str = "train", measure: str = GAP) -> float:
        return self.summary.loc[(model, split, measure), "mean"]

    def _papers(self, model: str, split: str = "train", measure: str = GAP) -> float:
        return self.summary.loc[(model, split, measure), "paper"]

    def _both(self, *cell: str) -> str:
        return f"{100 * self._ours(*cell):.1f} (paper {100 * self._papers(*cell):.1f})"

    @property
    def _mixtures_gap(self) -> float:
        return max(self._ours("uniform"), self._ours("shrunk"))

    def _gap_without_constraint(self) -> str:
        return _judged(
            self._ours("unconstrained") > 0.1,
            "the paper finds a large recall gap without the constraint. On training rows it is "
            f"{self._both('unconstrained')} points.",
        )

    def _mixtures_close_it(self) -> str:
        return _judged(
            self._mixtures_gap <= CLOSED_GAP,
            f"the paper's mixtures close that gap. It is {self._both('uniform')} points for the "
            f"uniform mixture and {self._both('shrunk')} for the shrunk one.",
        )

    def _wider_on_test_rows(self) -> str:
        positives = group_sizes(self.dataset)["Test positives"][1:]
        groups = self.dataset.groups
        recall = np.mean([self._ours("uniform", "test", f"Recall, {name}") for name in groups])
        error = np.sqrt(recall * (1 - recall) * (1 / positives).sum())
        return _judged(
            self._ours("uniform", "test") > self._ours("uniform"),
            "in the paper the gap is wider on test rows. The uniform mixture's is "
            f"{self._both('uniform', 'test')} points. With {positives.min()} test positives in "
            f"the smaller group, one split's gap has a standard error of about {100 * error:.1f} "
            "points.",
        )

    def _no_single_model(self) -> str:
        single_gap = min(self._ours("last"), self._ours("best"))
        return _judged(
            single_gap > max(self._mixtures_gap, CLOSED_GAP),
            "in the paper no single model does as well. The last model's training gap is "
            f"{self._both('last')} points and the best one's {self._both('best')}. These depend "
            "on the step sizes, which the paper does not give.",
        )

    def _nothing_lost(self) -> str:
        tested = self.seeds.query("rows == 'test' and measure == @ACCURACY")
        accuracy = tested.pivot(index="seed", columns="model", values="value")
        cost, least, most = 100 * np.array(
            interval(accuracy["unconstrained"] - accuracy["uniform"])
        )
        spread = ""
        if len(accuracy) > 1:
            spread = f" (95% interval of the loss: {least:.1f} to {most:.1f})"
        free = self._papers("unconstrained", "test", ACCURACY)
        fair = self._papers("uniform", "test", ACCURACY)
        return _judged(
            least <= 0,
            "the paper says that no predictive power is lost. The uniform mixture "
            f"{'loses' if cost >= 0 else 'gains'} {abs(cost):.1f} points of test "
            f"accuracy{spread}. In the paper's own table it loses {100 * (free - fair):.1f}.",
        )

    def _same_accuracy(self) -> str:
        trained = "unconstrained", "train", ACCURACY
        tested = "unconstrained", "test", ACCURACY
        return _judged(
            abs(self._ours(*trained) - self._papers(*trained)) < 0.02,
            f"the unconstrained model's accuracy is {self._both(*trained)} percent on training "
            f"rows and {self._both(*tested)} on test rows. The paper does not list its features, "
            "so its figures cannot be reproduced exactly.",
        )
