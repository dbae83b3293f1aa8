"""One point or person, picked from a picture and followed through training."""

from dataclasses import dataclass, field
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from ntk_game.charts import style
from ntk_game.charts.axes import step_axis
from ntk_game.charts.boundary import scores_and_twin
from ntk_game.charts.chart import Axis, Chart, Growing, Layer, Rule, Series
from ntk_game.charts.grid_2d import encode_points, grid_2d, group_name
from ntk_game.data.dataset import Dataset
from ntk_game.errors import InputError
from ntk_game.training.run import Checkpoint, Run


def star(place: tuple[float, float]) -> Series:
    """Marks what is being followed."""
    x, y = place
    return Series("★", [x], [y], "points", style.LIMIT, marker="star", weight=2.4, legend=False)


@dataclass(frozen=True, eq=False)
class Followed:
    """Remembers its scores at each checkpoint, so a growing run is scored only once."""

    name: str
    details: str
    x: np.ndarray
    """(1, d): its encoded row."""
    place: tuple[float, float] | None
    """On the map, if the data has one."""
    _scores: WeakKeyDictionary[Checkpoint, np.ndarray] = field(default_factory=WeakKeyDictionary)

    @classmethod
    def point(cls, dataset: Dataset, across: float, up: float) -> Self:
        """A place on the map, by its shares of the way to the right and to the top."""
        place = grid_2d(dataset).point(across, up)
        details = _in_words(dataset, place)
        return cls("this point", details, encode_points(dataset, *np.array([place]).T), place)

    @classmethod
    def person(cls, dataset: Dataset, row: int) -> Self:
        """A row of the table, counted from 1."""
        for split in (dataset.train, dataset.test):
            for index in np.flatnonzero(split.members.positions == row - 1):
                story = dataset.story
                outcome = story.positive if split.z[index] > 0 else story.negative
                details = f"{group_name(dataset, split.group[index])}; in truth “{outcome}”"
                place = None
                if axes := dataset.axes_2d:
                    across, up = split.rows[list(axes)].iloc[index].to_numpy(float)
                    place = across, up
                return cls(f"row {row:,}", details, split.x[index : index + 1], place)
        raise InputError(f"This run uses no row {row:,}, so nobody is followed.")

    def scores(self, run: Run) -> np.ndarray:
        """(2, T): y and y⁰ at each checkpoint. A linear model has only the first."""
        for index, checkpoint in enumerate(run.checkpoints):
            if checkpoint not in self._scores:
                self._scores[checkpoint] = scores_and_twin(run, index, self.x)[:, 0]
        return np.array([self._scores[checkpoint] for checkpoint in run.checkpoints], float).T

    def chart(self, run: Run, title: str) -> Chart:
        """y and y⁰ against time, with the level at which the decision changes."""
        steps = run.checkpoint_steps
        scores = self.scores(run)
        y, *twin = scores
        layers: list[Layer] = [Growing("Network y", steps, y, end_label="Network y")]
        summary = f"At the star, y is {y[-1]:z.2f}, so the network says {decision(run, y[-1])}."
        for line in twin:
            name = "Twin y⁰"
            layers.append(
                Growing(name, steps, line, color=style.LINEARIZED, dash="dash", end_label=name)
            )
            summary += f" y⁰ is {line[-1]:z.2f}, so its twin says {decision(run, line[-1])}."
        layers.append(Rule(f"Above: {decision(run, 1)}", y=0, color=style.FAINT, dash="dot"))
        reach = np.ceil(np.abs(scores).max() + 0.2)
        axis = Axis("Score", range=(-reach, reach))
        return Chart(title, step_axis(run.experiment.steps), axis, layers, summary)


def decision(run: Run, score: float) -> str:
    """The outcome that a score predicts, in quotation marks."""
    story = run.dataset.story
    return f"“{story.positive if score > 0 else story.negative}”"


def _in_words(dataset: Dataset, place: tuple[float, float]) -> str:
    pairs = zip(dataset.axes_2d or (), place, strict=True)
    return ", ".join(f"{axis} {value:.3g}" for axis, value in pairs)
