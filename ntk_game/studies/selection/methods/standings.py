"""The methods' scores over the splits: as a chart, as a table, and in a sentence."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ntk_game.charts import style
from ntk_game.charts.axes import metric_axis
from ntk_game.charts.chart import Axis, Chart, Layer, Rule, Series
from ntk_game.data.split import SplitName
from ntk_game.evaluation.intervals import interval
from ntk_game.evaluation.mixtures import CLASSIFIERS
from ntk_game.problems.rates import ONE_POINT, Metric
from ntk_game.studies.selection.methods.contenders import TITLES, Score

LEAST_GAP = 1e-4
GAP_TICKS = (LEAST_GAP, 0.001, 0.01, 0.1, 0.5)
LOOKS: dict[str, style.Look] = {
    **style.CLASSIFIER_LOOKS,
    "hidden": {"color": style.GREY, "dash": "solid", "marker": "cross"},
    "penalty": {"color": style.TAN, "dash": "solid", "marker": "diamond-open"},
    "logistic": {"color": style.ORANGE, "dash": "solid", "marker": "circle-open"},
    "boosting": {"color": style.ORANGE, "dash": "solid", "marker": "circle"},
    "dual-ascent": {"color": style.RED, "dash": "solid", "marker": "square-open"},
}


@dataclass(frozen=True)
class Standings:
    """Each method has a score for each split, in the same order."""

    scores: dict[str, list[Score]]
    free: list[Score]
    """With no constraint, whether or not that is shown."""
    metric: Metric

    def column(self, method: str, field: str) -> np.ndarray:
        """One of a method's figures, on each split."""
        return np.array([getattr(each, field) for each in self.scores[method]], float)

    def recall_changes(self, method: str) -> pd.Series:
        """Each group's mean test recall, less what it is with no constraint."""
        own = pd.DataFrame(each.test_recalls for each in self.scores[method])
        return (own - pd.DataFrame(each.test_recalls for each in self.free)).mean()

    def chart(self, split: SplitName, data: str) -> Chart:
        """Test accuracy against the constraint's metric on ``split``."""
        metric = self.metric
        # Closed gaps are all near 0, where a linear axis would heap them up.
        means = [self.column(method, f"{split}_value").mean() for method in self.scores]
        near_zero = sum(mean < metric.tolerance for mean in means)
        is_log = metric.kind == "gap" and not metric.limit and near_zero > 1
        least = 0 if metric.is_share else -np.inf
        layers: list[Layer] = []
        for method in self.scores:
            across = np.maximum(
                interval(self.column(method, f"{split}_value")), LEAST_GAP if is_log else least
            )
            layers += _cross(
                method, across, np.array(interval(self.column(method, "test_accuracy")))
            )

        x_axis = metric_axis(metric)
        x_axis = replace(x_axis, title=f"{x_axis.title} on the {style.SPLIT_NAMES[split].lower()}")
        rule = Rule("Asked for", x=metric.limit)
        summary = (
            f"Means over {len(self.free)} splits, with 95% intervals. Every method sees the same "
            "splits, so the differences between them are surer than the bars suggest."
        )
        if is_log:
            labels = [f"{100 * tick:g}%" for tick in GAP_TICKS]
            x_axis = replace(x_axis, log=True, ticks=GAP_TICKS, tick_labels=labels)
            rule = Rule("Missed from here", x=metric.tolerance)
            summary += (
                f" The gap's axis is logarithmic, and anything under {labels[0]} is drawn there."
            )
        return Chart(
            f"Accuracy against the {metric.name}, on {data}",
            x_axis,
            Axis("Test accuracy", percent=True),
            [*layers, rule],
            summary,
        )

    def table(self) -> pd.DataFrame:
        """For people to read."""
        return pd.DataFrame(map(self._row, self.scores))

    def _row(self, method: str) -> dict[str, str]:
        name = self.metric.name
        met = self.column(method, "met")
        return {
            "Method": TITLES[method],
            "Test accuracy": _with_interval(self.column(method, "test_accuracy"), True),
            f"Training {name}": _with_interval(
                self.column(method, "train_value"), self.metric.is_share
            ),
            f"Test {name}": _with_interval(self.column(method, "test_value"), self.metric.is_share),
            "Met": f"{met.sum():.0f} of {len(met)}",
            "Coin": _yes_or_no(self.column(method, "tosses_coin")),
            "Needs group": _yes_or_no(self.column(method, "reads_group")),
            "Time": f"{np.median(self.column(method, 'seconds')):.2f} s",
            "Recall went down for": self._losers(method),
        }

    def _losers(self, method: str) -> str:
        changes = self.recall_changes(method)
        fallen = changes[changes < -ONE_POINT].sort_values()
        return (
            "; ".join(f"{name} (−{-100 * each:.1f})" for name, each in fallen.items()) or "Nobody"
        )

    def winner(self) -> str:
        """The most accurate of those that mostly meet the constraint, beside the game's best."""
        fair = [method for method in self.scores if self.column(method, "met").mean() > 0.5]
        if not fair:
            return "None of these methods meets the constraint on most of the splits."
        accuracy = {method: self.column(method, "test_accuracy") for method in fair}
        first, *others = sorted(fair, key=lambda method: -accuracy[method].mean())
        sentence = (
            f"Of the methods that meet the constraint on most splits, the most accurate is "
            f"“{TITLES[first]}”, at {accuracy[first].mean():.1%}."
        )
        is_ours = first in CLASSIFIERS
        opponent = next((each for each in others if (each in CLASSIFIERS) != is_ours), None)
        if opponent:
            lead, low, high = np.multiply(100, interval(accuracy[first] - accuracy[opponent]))
            beside = f"{lead:.1f} ± {high - lead:.1f} points ahead of “{TITLES[opponent]}”"
            outcome = "The game wins here" if is_ours else "This rival beats the game here"
            sentence += f" {outcome}: it is {beside}." if low > 0 else f" It is {beside}: a tie."
        return f"{sentence} {self._catch(first)}"

    def _catch(self, method: str) -> str:
        coin = "tosses a coin" if self.column(method, "tosses_coin").any() else "tosses no coin"
        needs = "needs" if self.column(method, "reads_group").any() else "does not need"
        return f"It {coin}, and {needs} each person's group when it decides."


def _cross(method: str, across: np.ndarray, up: np.ndarray) -> list[Series]:
    """A mark with a bar each way. Both arrays hold a mean and the two ends of its interval."""
    title = TITLES[method]
    look = LOOKS[method]
    y, low, high = up[:, None]
    return [
        Series(title, across[1:], y.repeat(2), color=look["color"], weight=0.5, legend=False),
        Series(title, across[:1], y, "points", weight=1.7, low=low, high=high, **look),
    ]


def _with_interval(values: np.ndarray, is_share: bool) -> str:
    mean, _, high = interval(values)
    if is_share:
        return f"{100 * mean:.1f} ± {100 * (high - mean):.1f}"
    return f"{mean:.2g} ± {high - mean:.1g}"


def _yes_or_no(flags: np.ndarray) -> str:
    if flags.all():
        return "Yes"
    return "Sometimes" if flags.any() else "No"
