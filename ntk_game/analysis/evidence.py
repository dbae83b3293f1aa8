"""What a run's checkpoints say about one of its constraints. The diagnosis reasons from this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ntk_game.analysis.drift import drift
from ntk_game.analysis.history import history, multipliers, setting_at_checkpoints
from ntk_game.analysis.mixtures import ROUNDING, Mixture, uniform
from ntk_game.data.dataset import SplitName
from ntk_game.experiment import Experiment
from ntk_game.problems.rates import Constraint, Metric, Rate, Slice
from ntk_game.randomness import stream
from ntk_game.training.run import Run

RESAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Evidence:
    mixture: Mixture
    constraint: Constraint
    metric: Metric

    @property
    def run(self) -> Run:
        return self.mixture.run

    @property
    def settings(self) -> Experiment:
        """Those in force at the last step."""
        return self.run.experiment.at(max(self.run.step - 1, 0))

    def read(self, rates: np.ndarray, split: SplitName = "train") -> np.ndarray:
        return self.metric.read(self.run.task.values(rates, split))

    def value(self, split: SplitName) -> float:
        return float(self.read(self.mixture.performance(split).rates, split))

    def excess_of(self, checkpoints: np.ndarray) -> float:
        """By how much an even mixture of these checkpoints misses, on the training rows."""
        return float(self.metric.excess(self.read(self._rates[checkpoints].mean(axis=0))))

    @cached_property
    def excess(self) -> float:
        return self.metric.excess(self.value("train"))

    @property
    def met(self) -> bool:
        return self.excess <= self.metric.tolerance + ROUNDING

    @cached_property
    def _rates(self) -> np.ndarray:
        return history(self.run).rates

    @cached_property
    def values(self) -> np.ndarray:
        """The metric of each checkpoint."""
        return self.read(self._rates)

    @cached_property
    def kept(self) -> np.ndarray:
        """The checkpoints after the burn-in."""
        return uniform(self.run).members

    @property
    def late(self) -> np.ndarray:
        """The last quarter of those."""
        return self.kept[len(self.kept) * 3 // 4 :]

    @cached_property
    def prices(self) -> np.ndarray:
        """At each checkpoint, the one of this constraint's multipliers that ends highest."""
        task, prices = self.run.task, multipliers(self.run)
        count = len(task.inequalities)
        own = [task.inequalities.index(part) for part in self.constraint.inequalities]
        if prices.shape[1] > count and not self.run.experiment.eliminate_xi:
            rates = {rate for part in self.constraint.inequalities for rate in part.rates}
            own += [count + task.rates.index(rate) for rate in rates]
        return prices[:, max(own, key=lambda column: prices[self.late, column].mean())]

    @property
    def cap_binds(self) -> bool:
        """Whether that multiplier ends at κ, give or take the jitter of the batches."""
        return self._price_over_cap.mean() >= 0.7

    @property
    def price_bounces(self) -> bool:
        """Whether it swings across most of the way from 0 to κ."""
        return self._price_over_cap.std() >= 0.25

    @property
    def _price_over_cap(self) -> np.ndarray:
        """At the late checkpoints. Dual ascent has no cap."""
        capped = self.settings.algorithm == "game"
        return self.prices[self.late] / (self.settings.kappa if capped else np.inf)

    @cached_property
    def on_edge(self) -> np.ndarray:
        """Whether each checkpoint is on the surface of the ball."""
        return drift(self.run).distance >= 0.98 * setting_at_checkpoints(self.run, "radius")

    def slice_sizes(self, split: SplitName) -> dict[Slice, int]:
        """The rows behind each of this constraint's rates."""
        rates = (rate for part in self.constraint.inequalities for rate in part.rates)
        parts = dict.fromkeys(rate.rows for rate in rates if isinstance(rate, Rate))
        return {part: int(np.sum(part.select(self.run.dataset.split(split)))) for part in parts}

    @cached_property
    def noise(self) -> float:
        """How far the metric moves between the two splits by chance alone, 99 times in 100."""
        train, test = self.slice_sizes("train"), self.slice_sizes("test")
        random = stream(self.run.experiment.seed, "resamples")
        shocks = {
            part: random.standard_normal(RESAMPLES) * np.sqrt(1 / train[part] + 1 / test[part])
            for part in train
        }
        rates = np.tile(self.mixture.performance("train").rates, (RESAMPLES, 1))
        for k, rate in enumerate(self.run.task.rates):
            if isinstance(rate, Rate) and rate.rows in shocks:
                span = rate.if_positive - rate.if_negative
                share = np.clip((rates[0, k] - rate.if_negative) / span, 0, 1)
                drawn = np.clip(share + np.sqrt(share * (1 - share)) * shocks[rate.rows], 0, 1)
                rates[:, k] = rate.if_negative + span * drawn
        return float(np.quantile(np.abs(self.read(rates) - self.value("train")), 0.99))
