"""The charts of one run against time. The player reveals them checkpoint by checkpoint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ntk_game.charts import style
from ntk_game.charts.axes import steady_log_axis, step_axis
from ntk_game.charts.chart import Axis, Chart, Growing, Layer, Rule, Series
from ntk_game.evaluation.drift import PROBE_ROWS, drift
from ntk_game.evaluation.history import Performance, history, multipliers, residuals
from ntk_game.evaluation.mixtures import running_probabilities
from ntk_game.models.relu.bounds import NO_BOUND, Numbers, proposition_8
from ntk_game.problems.problem import Multipliers
from ntk_game.problems.rates import Constraint, Metric, Rate
from ntk_game.studies.play.swings import swings
from ntk_game.training.run import Run
from ntk_game.wording import capitalised

SYMBOLS = {
    "width": "m",
    "radius": "D",
    "alpha": "α",
    "kappa": "κ",
    "eta_theta": "η(θ)",
    "eta_xi": "η(ξ)",
    "eta_lambda": "η(λ)",
}
RATE_PRICES = "Prices on rates"
RMS = "RMS"
BOUND = "Bound √(D³/√m)"
MOST_NAMED = 4
"""With more multipliers than this, the legend names their kind instead of each one."""


def rate_chart_names(run: Run) -> list[str]:
    """One for each constraint. With none, one chart shows the accuracy."""
    return ["rates", *(f"rates-{number}" for number in range(2, len(run.task.constraints) + 1))]


def error_bound(radius: Numbers, width: Numbers) -> Numbers:
    """Proposition 8's bound on |y − y⁰|: the root of that on its square."""
    return np.sqrt(proposition_8(radius, width))


def error_axis(radius: float, errors: np.ndarray) -> Axis:
    """The same at every width, so that a smaller error looks smaller. It also holds ``errors``."""
    highest = error_bound(radius, 1)
    usual_lowest = error_bound(min(radius, 10), 1) / 10_000
    return steady_log_axis("Error |y − y⁰|", np.append(errors, [highest, usual_lowest]), 12)


def _round_up(value: float) -> float:
    """The next of 1, 2, 5, 10, …, so that an axis seldom moves while a run grows."""
    decade = 10 ** np.floor(np.log10(max(value, 1e-12)))
    return float(decade * next(m for m in (1, 2, 5, 10) if m * decade >= value))


def _share_range(layers: Sequence[Layer]) -> tuple[float, float]:
    """Whole fifths around the lines and the target, but not around the untrained model."""
    shown: list[float] = []
    for layer in layers:
        if isinstance(layer, Rule) and layer.y:
            shown += [layer.y, min(layer.y + 0.05, 1)]
        elif isinstance(layer, Growing):
            shown += layer.y[1:].tolist()
    if len(shown) < 10:
        return -0.02, 1.02
    highest = min(max(shown), 1)  # a mean of ones can round to a hair more
    return np.floor(5 * min(shown)) / 5 - 0.02, np.ceil(5 * highest) / 5 + 0.02


def _positive(values: np.ndarray) -> np.ndarray:
    return np.where(values > 0, values, np.nan)


@dataclass(frozen=True, eq=False)
class Timeline:
    """A run's measurements on the training rows, and the charts made from them."""

    run: Run

    @cached_property
    def steps(self) -> np.ndarray:
        """Of each checkpoint."""
        return self.run.checkpoint_steps

    @cached_property
    def current(self) -> Performance:
        """Each checkpoint's own figures."""
        return history(self.run)

    @cached_property
    def mixture(self) -> Performance:
        """At each checkpoint, the figures of the uniform mixture so far."""
        return self.current.mixed(running_probabilities(self.run))

    def makers(self) -> dict[str, Callable[[], Chart]]:
        """For each chart that this run can have, the function that makes it."""
        task = self.run.task
        makers: dict[str, Callable[[], Chart]] = {"rates": self.accuracy}
        for name, constraint, metric in zip(
            rate_chart_names(self.run), task.constraints, task.metrics, strict=False
        ):
            makers[name] = partial(self.rates, constraint, metric)
        if task.rates:
            makers["multipliers"] = self.multipliers
        makers |= {"loss": self.loss, "distance": self.distance, "error": self.error}
        if self.run.algorithm.has_rounds:
            makers |= {"infeasible": self.infeasible, "residual": self.residual}
        if task.rates:
            makers["surrogates"] = self.surrogates
        return makers | {"orbit": self.orbit}

    def charts(self, surrogates: bool = False) -> dict[str, Chart]:
        """Those that this run has, by name."""
        makers = self.makers().items()
        return {name: make() for name, make in makers if surrogates or name != "surrogates"}

    def _chart(self, title: str, y: Axis, layers: Sequence[Layer], summary: str) -> Chart:
        experiment = self.run.experiment
        marks: dict[int, list[str]] = {}
        for change in experiment.changes:
            marks.setdefault(change.step, []).append(f"{SYMBOLS[change.name]}→{change.value:g}")
        rules = [
            Rule(" ".join(t), x=step, color=style.FAINT, dash="dot") for step, t in marks.items()
        ]
        return Chart(title, step_axis(experiment.steps), y, [*layers, *rules], summary)

    def _both(
        self, name: str, now: np.ndarray, mixed: np.ndarray, index: int | None = None
    ) -> list[Layer]:
        """The current model as a thin line, and the running mixture as a thick one."""
        line = Growing(name or "Mixture so far", self.steps, mixed, weight=1.3)
        if index is not None:
            line = replace(line, **style.look(index))
        own = f"{name} (current model)" if name else "Current model"
        thin = replace(line, name=own, y=now, weight=0.45, opacity=0.7, legend=not name)
        if name:
            return [thin, replace(line, end_label=name)]
        return [replace(thin, end_label="Current"), replace(line, end_label="Mixture")]

    def _limit(self, name: str) -> Series:
        """The radius or κ over the whole run, with its mid-run changes."""
        experiment = self.run.experiment
        changes = [change for change in experiment.changes if change.name == name]
        starts = [0, *(change.step for change in changes)]
        values = [getattr(experiment, name), *(change.value for change in changes)]
        x = np.column_stack([starts, [*starts[1:], experiment.steps]]).ravel()
        label = f"{'Cap' if name == 'kappa' else 'Radius'} {SYMBOLS[name]} = {values[-1]:g}"
        y = np.repeat(values, 2)
        return Series(label, x, y, color=style.LIMIT, dash="dash", weight=0.8, end_label=label)

    def rates(self, constraint: Constraint, metric: Metric) -> Chart:
        """One constraint: the rates that it watches, or else its metric."""
        task = self.run.task
        now = task.values(self.current.rates)
        mixed = task.values(self.mixture.rates)
        title = capitalised(metric.name)
        layers: list[Layer] = []
        for index, rate in enumerate(constraint.watched):
            layers += self._both(rate.name, now[rate], mixed[rate], index)
        if layers:
            layers += [
                Series(name, [], [], color=style.FAINT, weight=weight)
                for name, weight in (("thick: mixture so far", 1.3), ("thin: current model", 0.45))
            ]
        else:
            layers = self._both("", metric.read(now), metric.read(mixed))
        by_group = any(isinstance(rate, Rate) for rate in constraint.watched)
        if by_group:
            compared = dict.fromkeys(rate.name.split(",")[0] for rate in constraint.watched)
            title = " and ".join(compared).capitalize()
        if not (by_group and metric.compares_groups):
            layers.append(Rule(f"Target {metric.show(metric.limit)}", y=metric.limit))
        if metric.is_share:
            axis = Axis(title, range=_share_range(layers), percent=True)
        elif metric.limit > 0:
            drawn = np.concatenate(
                [metric.read(now), *(now[r] for r in constraint.watched), [metric.limit]]
            )
            axis = steady_log_axis(f"{title} (nats)", drawn, 5)
        else:
            axis = Axis(title)
        summary = (
            f"{constraint.sentence} On the training rows, the mixture has {metric.name} "
            f"{metric.show(metric.read(mixed)[-1])}, and the current model "
            f"{metric.show(metric.read(now)[-1])}."
        )
        heading = f"{title} by group" if by_group else f"{title} against its target"
        return self._chart(heading, axis, layers, summary.strip())

    def accuracy(self) -> Chart:
        """Takes the place of the rates when there is no constraint."""
        layers = self._both("", self.current.accuracy, self.mixture.accuracy)
        summary = f"The mixture is right on {self.mixture.accuracy[-1]:.1%} of the training rows."
        return self._chart(
            "Accuracy", Axis("Accuracy", range=(0, 1), percent=True), layers, summary
        )

    def objective(self, performance: Performance) -> np.ndarray:
        """The training loss, or the metric that is maximised in its place."""
        return abs(self.run.task.cost(performance.loss, performance.rates))

    def loss(self) -> Chart:
        """The `objective`."""
        objective = self.run.experiment.objective
        now = self.objective(self.current)
        mixed = self.objective(self.mixture)
        title = objective.capitalize()
        top = 0.2 * np.ceil(5 * max(now[0], np.quantile(now, 0.95)))
        summary = f"The mixture's training {objective} went from {now[0]:.3f} to {mixed[-1]:.3f}."
        axis = Axis(f"Training {'loss' if objective == 'loss' else title}", range=(0, top))
        return self._chart(title, axis, self._both("", now, mixed), summary)

    def multipliers(self, between: bool = False) -> Chart:
        """The referee's prices, under their cap if there is one.

        With ``between``, also their swings from one checkpoint to the next, as far as measured.
        """
        steps, prices = swings(self.run) if between else (self.steps, multipliers(self.run))
        highest = prices.joined().max()
        layers = self._price_lines(steps, prices)
        top = _round_up(max(highest, 1))
        summary = f"A rule's price λ rises while it is broken. The highest so far: {highest:.3g}."
        if self.run.algorithm.has_cap:
            cap = self._limit("kappa")
            top = min(top, max(cap.y.max(), highest) or 1)
            name = cap.name + (" (off the chart)" if cap.y[-1] > top else "")
            layers.append(replace(cap, name=name, end_label=name))
            summary += f" {cap.name}."
        axis = Axis("Multiplier λ", range=(-0.03 * top, 1.08 * top))
        return self._chart("The referee's prices", axis, layers, summary)

    def _price_lines(self, steps: np.ndarray, prices: Multipliers) -> list[Layer]:
        lines: list[Layer] = []
        for k, price in enumerate(prices.rates.T):
            faint = Growing(RATE_PRICES, steps, price, color=style.FAINT, weight=0.4)
            lines.append(replace(faint, legend=k == 0))

        inequalities = self.run.task.inequalities
        are_many = len(inequalities) > MOST_NAMED
        for j, price in enumerate(prices.inequalities.T):
            name = inequalities[j].name
            line = Growing(name, steps, price, weight=0.8, **style.look(j))
            if are_many and j == 0:
                line = replace(line, name=f"{len(inequalities)} constraints' prices")
            elif are_many:
                line = replace(line, legend=False)
            else:
                line = replace(line, end_label=name)
            lines.append(line)
        return lines

    def distance(self) -> Chart:
        """‖θ − θ⁰‖, under the radius."""
        distance = drift(self.run).distance
        radius = self._limit("radius")
        axis = Axis("Distance ‖θ − θ⁰‖", range=(0, 1.08 * radius.y.max()))
        summary = f"The weights are {distance[-1]:.3g} from where they began. {radius.name}."
        layers = [
            Growing("Distance", self.steps, distance, end_label="Moved"),
            replace(radius, end_label=f"D = {radius.y[-1]:g}"),
        ]
        return self._chart("Distance from the start", axis, layers, summary)

    def error(self) -> Chart:
        """|y − y⁰| on test rows, under Proposition 8's bound if that is about this model."""
        _, mean, root_mean_square = drift(self.run)
        layers = [
            Growing("Mean", self.steps, _positive(mean), end_label="Measured"),
            Growing(RMS, self.steps, _positive(root_mean_square), color=style.PINK, dash="dot"),
        ]
        summary = (
            f"On up to {PROBE_ROWS} test rows the mean |y − y⁰| is {mean[-1]:.2g} and its root "
            f"mean square (RMS) is {root_mean_square[-1]:.2g}. "
        )
        radius = self._limit("radius")
        bounds: list[Series] = []
        if self.run.model.in_paper:
            bound = error_bound(radius.y, self.run.experiment.width)
            label = f"Bound {bound[-1]:.2g}"
            bounds = [replace(radius, name=BOUND, y=bound, end_label=label)]
            summary += (
                "Proposition 8 bounds the squared error by D³/√m (with constant 1), so the line is "
                f"its square root, {bound[-1]:.2g}."
            )
        else:
            summary += NO_BOUND

        title = "Linearization error"
        if self.run.model.is_linear:
            title += ": none in this model"
            summary = "This model is linear."
        axis = error_axis(radius.y.max(), mean[-1:])
        return self._chart(title, axis, [*layers, *bounds], summary)

    def infeasible(self) -> Chart:
        """The share of the mixture's members that break a constraint."""
        broken = self.run.task.violation(self.current.rates) > 0
        share = running_probabilities(self.run) @ broken
        summary = f"{share[-1]:.0%} of the mixture's members break at least one constraint."
        axis = Axis("Share infeasible", range=(-0.02, 1.02), percent=True)
        return self._chart(
            "Infeasible iterates", axis, [Growing("Share so far", self.steps, share)], summary
        )

    def residual(self) -> Chart:
        """The projected gradient at the end of each inner solve."""
        norms = residuals(self.run)
        layers = [Growing("At the end of each inner solve", self.steps, _positive(norms))]
        summary = f"An exact solve would leave a gradient of 0. The latest left {norms[-1]:.2g}."
        axis = steady_log_axis("Projected gradient", norms, 6)
        return self._chart("How unfinished each solve was", axis, layers, summary)

    def surrogates(self) -> Chart:
        """Each exact rate, under the surrogate that stands in for it."""
        layers: list[Layer] = []
        for k, rate in enumerate(self.run.task.rates):
            exact = Growing(
                rate.name, self.steps, self.current.rates[:, k], weight=0.5, **style.look(k)
            )
            above = self.current.surrogates[:, k]
            layers += [
                exact,
                replace(exact, name=f"{rate.name}, surrogate", y=above, weight=1.3, legend=False),
            ]
        room = (self.current.surrogates - self.current.rates)[-1]
        summary = (
            "The network descends the surrogates (thick); the referee watches the exact rates "
            f"(thin). Surrogate minus rate is now between {room.min():.2f} and {room.max():.2f}."
        )
        return self._chart("Surrogate (thick) and exact rate (thin)", Axis("Rate"), layers, summary)

    def orbit(self) -> Chart:
        """One group's recall against another's; without groups, the two outcomes' recalls."""
        (first, x), (second, y) = two_recalls(self.mixture)
        (_, now_x), (_, now_y) = two_recalls(self.current)
        layers = [
            Series("Equal recall", [0, 1], [0, 1], color=style.LIMIT, dash="dash", weight=0.8),
            Growing("Current model", now_x, now_y, color=style.FAINT, weight=0.4),
            Growing("Mixture so far", x, y, weight=1.5),
        ]
        return Chart(
            "Recall against recall",
            Axis(f"Recall, {first}", range=(0, 1), percent=True),
            Axis(f"Recall, {second}", range=(0, 1), percent=True),
            layers,
            f"The mixture's recall is {x[-1]:.1%} for {first} and {y[-1]:.1%} for {second}.",
        )


def two_recalls(performance: Performance) -> list[tuple[str, np.ndarray]]:
    """The first two groups' recalls; without groups, the two outcomes'."""
    by_group = list(performance.known_recalls.items())
    if len(by_group) >= 2:
        return by_group[:2]
    return [("positives", performance.recall), ("negatives", 1 - performance.shares()["fpr"])]


def faint_copy(chart: Chart, with_bound: bool) -> list[Series]:
    """A chart's main lines, to be drawn behind the same chart of the next run."""
    lines = [layer for layer in chart.layers if isinstance(layer, Series)]
    main = [line for line in lines if isinstance(line, Growing) and line.legend]
    copies = [
        _earlier(line, "Previous run") for line in main if line.weight >= 0.8 and line.name != RMS
    ]
    copies[1:] = [replace(copy, legend=False, end_label="") for copy in copies[1:]]
    if with_bound:
        copies += [_earlier(line, "Previous bound") for line in lines if line.name == BOUND]
    return copies


def _earlier(line: Series, name: str) -> Series:
    return Series(
        name,
        line.x,
        line.y,
        color=style.EARLIER,
        dash="dot",
        weight=0.8,
        opacity=0.8,
        end_label=name,
    )
