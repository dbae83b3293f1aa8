"""What a run's checkpoints say about one of its constraints. The diagnosis reasons from this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ntk_game.data.split import SplitName
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import history, multipliers, setting_at_checkpoints
from ntk_game.evaluation.mixtures import Mixture, meets, uniform
from ntk_game.experiment import Experiment
from ntk_game.problems.rates import Constraint, Metric, Rate, Slice, rates_of, slices_of
from ntk_game.randomness import stream
from ntk_game.training.run import Run

RESAMPLES = 10_000


@dataclass(frozen=True, eq=False)
class Evidence:
    """One classifier, against one constraint."""

    mixture: Mixture
    constraint: Constraint
    metric: Metric

    @property
    def run(self) -> Run:
        """The run that the classifier comes from."""
        return self.mixture.run

    @property
    def settings(self) -> Experiment:
        """Those in force at the last step."""
        return self.run.experiment.at(max(self.run.step - 1, 0))

    @property
    def rows(self) -> SplitName:
        """Those on which the classifier is judged."""
        return self.mixture.judged_on

    def read(self, rates: np.ndarray, split: SplitName = "train") -> np.ndarray:
        """The metric at these (..., K) rates."""
        return self.metric.read(self.run.task.values(rates, split))

    def value(self, split: SplitName) -> float:
        """The classifier's metric."""
        return self.mixture.value(self.metric, split)

    def excess_of(self, checkpoints: np.ndarray) -> float:
        """By how much an even mixture of these checkpoints misses, on the training rows."""
        return float(self.metric.excess(self.read(self._rates[checkpoints].mean(axis=0))))

    @cached_property
    def excess(self) -> float:
        """How far it is past the limit, where it is judged."""
        return self.metric.excess(self.value(self.rows))

    @property
    def met(self) -> bool:
        """Whether it is within the tolerance, where it is judged."""
        return meets(self.metric, self.value(self.rows))

    @property
    def met_on_test(self) -> bool:
        """Whether it is within the tolerance on the test rows."""
        return meets(self.metric, self.value("test"))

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
        task = self.run.task
        prices = multipliers(self.run)
        inequalities = self.constraint.inequalities
        own = [prices.inequalities[:, task.inequalities.index(part)] for part in inequalities]
        if prices.rates.size and not self.run.experiment.eliminate_xi:
            own += [prices.rates[:, task.rates.index(rate)] for rate in rates_of(inequalities)]
        return max(own, key=lambda price: price[self.late].mean())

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
        """At the late checkpoints. It is 0 where there is no cap."""
        is_capped = self.run.algorithm.has_cap and self.settings.kappa > 0
        return self.prices[self.late] / (self.settings.kappa if is_capped else np.inf)

    @cached_property
    def on_edge(self) -> np.ndarray:
        """Whether each checkpoint is on the surface of the ball."""
        return drift(self.run).distance >= 0.98 * setting_at_checkpoints(self.run, "radius")

    def slice_sizes(self, split: SplitName) -> dict[Slice, int]:
        """The rows behind each of this constraint's rates, by weight."""
        rows = self.run.dataset.split(split)
        slices = slices_of(self.constraint.inequalities)
        return {part: max(rows.count(part.select(rows)), 1) for part in slices}

    @cached_property
    def chance_shifts(self) -> np.ndarray:
        """Draws of how far the metric moves from those rows to the test rows by chance."""
        train = self.slice_sizes(self.rows)
        test = self.slice_sizes("test")
        random = stream(self.run.experiment.seed, "resamples")
        drawn = {}
        for part, share in self.said_positive(self.rows).items():
            variance = share * (1 - share) * (1 / train[part] + 1 / test[part])
            drawn[part] = random.normal(share, np.sqrt(variance), RESAMPLES).clip(0, 1)
        return np.abs(
            self.read(self._rates_if(drawn, self.rows), self.rows) - self.value(self.rows)
        )

    @property
    def noise(self) -> float:
        """The shift that chance stays under 99 times in 100."""
        return float(np.quantile(self.chance_shifts, 0.99))

    @cached_property
    def test_interval(self) -> tuple[float, float] | None:
        """A 95% interval for the metric on new people. None unless it is made of rates on slices.

        Each slice's share of positive decisions is drawn from its Jeffreys posterior.
        """
        sizes = self.slice_sizes("test")
        value = self.value("test")
        if not sizes:
            return None
        random = stream(self.run.experiment.seed, "interval")
        drawn = {}
        for part, share in self.said_positive("test").items():
            said_yes = sizes[part] * share
            said_no = sizes[part] * (1 - share)
            drawn[part] = random.beta(said_yes + 0.5, said_no + 0.5, RESAMPLES)
        rates = self._rates_if(drawn, "test")
        if self.metric.kind != "gap":
            low, high = np.quantile(self.read(rates, "test"), [0.025, 0.975])
            return min(float(low), value), max(float(high), value)
        # A gap is never negative, so its own quantiles would never reach 0. It is off by at most
        # the gap between the groups' errors.
        errors = rates - self.mixture.performance("test").rates
        reach = float(np.quantile(self.read(errors, "test"), 0.95))
        return max(value - reach, 0), min(value + reach, 1)

    def said_positive(self, split: SplitName) -> dict[Slice, float]:
        """The share of positive decisions in each of this constraint's slices."""
        own = self.slice_sizes(split)
        measured = self.mixture.performance(split).rates
        return {
            rate.rows: float(np.clip((value - rate.if_negative) / rate.span, 0, 1))
            for rate, value in zip(self.run.task.rates, measured, strict=True)
            if isinstance(rate, Rate) and rate.rows in own
        }

    def _rates_if(self, said_positive: dict[Slice, np.ndarray], split: SplitName) -> np.ndarray:
        """(RESAMPLES, K) rates, had these slices these shares of positive decisions."""
        rates = np.tile(self.mixture.performance(split).rates, (RESAMPLES, 1))
        for k, rate in enumerate(self.run.task.rates):
            if isinstance(rate, Rate) and rate.rows in said_positive:
                rates[:, k] = rate.if_negative + rate.span * said_positive[rate.rows]
        return rates


def evidence_on(mixture: Mixture) -> list[Evidence]:
    """One for each constraint."""
    task = mixture.run.task
    return [Evidence(mixture, *pair) for pair in zip(task.constraints, task.metrics, strict=True)]
