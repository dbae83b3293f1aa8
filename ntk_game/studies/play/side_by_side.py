"""One game at two scales α, beside the same game played by their linearization."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from ntk_game.charts import style
from ntk_game.charts.axes import steady_log_axis, step_axis
from ntk_game.charts.boundary import boundary_chart
from ntk_game.charts.chart import Axis, Chart, Growing
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import history
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.over_seeds import SEED_TABLES, RepeatableStudy
from ntk_game.studies.play.card import Card, Moment
from ntk_game.studies.play.neuron_paths import paths_card
from ntk_game.studies.play.pictures import decision_map
from ntk_game.studies.study import Report
from ntk_game.training.run import Run

CARDS = ("map-1", "map-2", "accuracies", "paths-1", "paths-2", "errors")
_LOOKS: tuple[style.Look, ...] = (
    {"color": style.ORANGE, "dash": "solid", "marker": "circle"},
    {"color": style.BLUE, "dash": "dashdot", "marker": "square"},
    {"color": style.LINEARIZED, "dash": "dot", "marker": "diamond"},
)


def _test_accuracy(run: Run) -> np.ndarray:
    return history(run, "test").accuracy


@dataclass(frozen=True)
class Pair:
    """Finished runs that start from one function and see the same batches."""

    own: Run
    other: Run
    linearized: Run

    @classmethod
    def of(cls, runner: Runner, other_alpha: float) -> Self:
        """At the experiment's α and at another."""
        alphas = runner.experiment.alpha, other_alpha
        settings: list[dict[str, Any]] = [{"model": "network", "alpha": each} for each in alphas]
        settings.append({"model": "linearized", "alpha": 1})
        return cls(*(part.using(**own).run() for own, part in runner.each(settings, "Game")))

    @property
    def networks(self) -> tuple[Run, Run]:
        """The experiment's own is first."""
        return self.own, self.other

    def makers(self, latest: int) -> dict[str, Callable[[], Card]]:
        """The cards as far as the checkpoint ``latest``. Only two-dimensional data has maps."""
        makers: dict[str, Callable[[], Card]] = {
            "accuracies": partial(self._accuracies, latest),
            "errors": partial(self._errors, latest),
        }
        for number, run in enumerate(self.networks, 1):
            makers[f"paths-{number}"] = partial(paths_card, run, latest)
            if run.dataset.axes_2d:
                makers[f"map-{number}"] = partial(_map_card, run.rewound(latest))
        return makers

    def _lines(self, values: list[np.ndarray], latest: int) -> list[Growing]:
        """One for each network, and then for the linearization if it has values."""
        names = [*(str(run.experiment.scale) for run in self.networks), "Linearization"]
        steps = self.own.checkpoint_steps[: latest + 1]
        return [
            Growing(name, steps, own[: latest + 1], **look)
            for name, own, look in zip(names, values, _LOOKS, strict=False)
        ]

    def _accuracies(self, latest: int) -> Card:
        values = [_test_accuracy(run) for run in (*self.networks, self.linearized)]
        lines = self._lines(values, latest)
        lowest = np.floor(10 * np.min(values)) / 10
        chart = Chart(
            "Test accuracy at two scales",
            step_axis(self.own.experiment.steps),
            Axis("Test accuracy", range=(lowest, 1.01), percent=True),
            lines,
            f"{'; '.join(f'{line.name}: {line.y[-1]:.1%}' for line in lines)}. The linearization "
            "is trained too, on the same batches.",
        )

        def at(index: int) -> Moment:
            note = f"The lead of {self.own.experiment.scale} over the trained linearization."
            lead = 100 * (round(values[0][index], 3) - round(values[2][index], 3))
            return Moment(note, f"{lead:+z.1f} points".replace("-", "−"))

        return Card("Does turning pay?", chart, at)

    def _errors(self, latest: int) -> Card:
        errors = np.array([drift(run).mean_error for run in self.networks])
        lines = self._lines(list(np.where(errors > 0, errors, np.nan)), latest)
        own, other = errors[:, latest]
        chart = Chart(
            "Linearization error at two scales",
            step_axis(self.own.experiment.steps),
            steady_log_axis("Mean error |y − y⁰|", errors.ravel(), 6),
            lines,
            f"The mean |y − y⁰| on test rows is {own:.2g} at {lines[0].name} and {other:.2g} at "
            f"{lines[1].name}.",
        )
        note = "How far each network is from its linear twin at the same weights."
        return Card("Is it linear?", chart, lambda index: Moment(note))


def _map_card(run: Run) -> Card:
    card = decision_map(run, ["creases"], None, picks=False)
    accuracy = _test_accuracy(run)
    note = f"Test accuracy. Tinted: predicted “{run.dataset.story.positive}”."

    def at(index: int) -> Moment:
        return card.at(index)._replace(note=note, number=f"{accuracy[index]:.1%}")

    return replace(card, heading=f"Decisions at {run.experiment.scale}", at=at)


class SideBySide(RepeatableStudy):
    """One game at a large and at a small α, with the neurons' paths."""

    name = "side-by-side"
    chart_names = ("accuracies", "errors", "paths-N", "map-N")
    table_names = SEED_TABLES
    sets_itself = ("model",)
    experiment_defaults: ClassVar[dict[str, Any]] = {
        "data": "bread",
        "width": 16,
        "alpha": 0.3,
        "steps": 4000,
    }

    other_alpha: float = setting(
        1000.0,
        "Beside it, α",
        "The game is played at this scale too.",
        ge=0.001,
        le=1000,
        stops=(0.1, 0.3, 1, 4, 10, 30, 100, 1000),
    )

    def one_seed(self, runner: Runner) -> Report:
        pair = Pair.of(runner, self.other_alpha)
        makers = pair.makers(latest=len(pair.own.checkpoints) - 1)
        charts = {name: make().still() for name, make in makers.items() if "map" not in name}
        for number, run in enumerate(pair.networks, 1):
            if run.dataset.axes_2d:
                title = f"Decisions at {run.experiment.scale}"
                charts[f"map-{number}"] = replace(boundary_chart(run), title=title)

        data = runner.dataset.story.title
        runs = {"own": pair.own, "other": pair.other, "linearized": pair.linearized}
        accuracy = {name: float(_test_accuracy(run)[-1]) for name, run in runs.items()}
        return Report(
            charts={
                name: replace(each, title=f"{each.title}, on {data}")
                for name, each in charts.items()
            },
            notes={"outcome": _outcome(pair, accuracy)},
            numbers={"accuracy": accuracy},
        )


def _outcome(pair: Pair, accuracy: dict[str, float]) -> str:
    own, other = (run.experiment.scale for run in pair.networks)
    return (
        f"At the end, test accuracy is {accuracy['own']:.1%} at {own} and "
        f"{accuracy['other']:.1%} at {other}. Their linearization, trained in the same way, "
        f"reaches {accuracy['linearized']:.1%}. This is one seed: try another."
    )
