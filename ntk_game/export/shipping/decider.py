"""All that it takes to decide on new rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ntk_game.data.read.names import titles
from ntk_game.data.schema.new_rows import NewRows
from ntk_game.data.schema.schema import Schema
from ntk_game.evaluation.decisions import chance_of_positive, decide
from ntk_game.evaluation.mixtures import Mixture
from ntk_game.models.model import Model, Theta
from ntk_game.progress import Progress, silent

DECISION_COLUMNS = ("prediction", "outcome", "chance_of_positive")


@dataclass(frozen=True, eq=False)
class Decider:
    """A mixture's members, and how rows are read for them."""

    schema: Schema
    outcomes: tuple[str, str]
    """What +1 and −1 are called."""
    model: Model
    thetas: tuple[Theta, ...]
    probabilities: np.ndarray

    @classmethod
    def of(cls, mixture: Mixture) -> Self:
        """It keeps nothing else of the run alive."""
        dataset = mixture.run.dataset
        prefix = f"{dataset.schema.label}: "
        story = dataset.story
        return cls(
            schema=dataset.schema,
            outcomes=(story.positive.removeprefix(prefix), story.negative.removeprefix(prefix)),
            model=mixture.run.model,
            thetas=mixture.thetas,
            probabilities=mixture.probabilities[mixture.members],
        )

    def decisions(self, new: NewRows, seed: int, progress: Progress = silent) -> pd.DataFrame:
        """`DECISION_COLUMNS`, with a row for each new one."""
        x = self.schema.encoder.encode(new.inputs)
        chance = chance_of_positive(self.model, self.thetas, self.probabilities, x, progress)
        said = decide(chance, new.inputs, seed)
        columns = said, np.where(said > 0, *self.outcomes), chance
        return pd.DataFrame(dict(zip(DECISION_COLUMNS, columns, strict=True)))


def beside_their_rows(decisions: pd.DataFrame, new: NewRows) -> pd.DataFrame:
    """Followed by the rows' own columns, under names that are not taken."""
    names = titles([*decisions.columns, *titles(new.own.columns)])
    return pd.concat([decisions, new.own], axis=1).set_axis(names, axis=1)
