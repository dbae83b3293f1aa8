"""A scikit-learn model, with a threshold for each group from fairlearn."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from ntk_game.data.split import Split
from ntk_game.errors import InputError
from ntk_game.problems.levels import chosen_levels
from ntk_game.runner.runner import Runner

Learner = Literal["logistic", "boosting"]

FAIRLEARN_NAMES = {
    "equal-opportunity": "true_positive_rate_parity",
    "equalized-odds": "equalized_odds",
    "demographic-parity": "demographic_parity",
}


def standardised(split: Split) -> np.ndarray:
    """Standardised and one-hot. Rows of length 1 suit the network, and would handicap a tree."""
    return np.divide(split.x[:, :-1], split.x[:, -1:], dtype=float)


def fairlearns_rule(runner: Runner) -> tuple[str, float | None]:
    """Its name for the experiment's constraint, and its tolerance. Raises if it has none."""
    levels = chosen_levels(runner.experiment)
    if len(levels) != 1 or runner.own_constraints or not levels.keys() <= FAIRLEARN_NAMES.keys():
        raise InputError(
            f"They handle one of these constraints alone: {', '.join(FAIRLEARN_NAMES)}."
        )
    ((name, slack),) = levels.items()
    if slack and name == "equalized-odds":
        raise InputError("fairlearn allows no slack with equalized odds.")
    if runner.experiment.weight:
        raise InputError("fairlearn's thresholds take no row weights.")
    train = runner.dataset.train
    groups = range(len(runner.dataset.groups))
    if any(len(np.unique(train.z[train.group == group])) < 2 for group in groups):
        raise InputError("They need both outcomes in every group.")
    return FAIRLEARN_NAMES[name], slack or None


def libraries() -> tuple[dict[Learner, Any], Any]:
    """The learners and the post-processor. They take a second to import, so only this does."""
    from fairlearn.postprocessing import ThresholdOptimizer
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression

    learners: dict[Learner, Any] = {
        "logistic": LogisticRegression(max_iter=1000),
        "boosting": HistGradientBoostingClassifier(),
    }
    return learners, ThresholdOptimizer


@dataclass(frozen=True)
class Thresholds:
    """Someone in none of the compared groups gets the learner's own decision."""

    learner: Any
    optimizer: Any

    @classmethod
    def fit(cls, kind: Learner, runner: Runner) -> Self:
        """Both stages on the training rows."""
        constraint, tolerance = fairlearns_rule(runner)
        learners, post_processor = libraries()
        train = runner.dataset.train
        x = standardised(train)
        labels = (train.z > 0).astype(int)
        learner = learners[kind].set_params(random_state=runner.experiment.seed).fit(x, labels)
        optimizer = post_processor(
            estimator=learner,
            constraints=constraint,
            tol=tolerance,
            prefit=True,
            predict_method="predict_proba",
        )
        compared = train.group >= 0
        optimizer.fit(x[compared], labels[compared], sensitive_features=train.group[compared])
        return cls(learner, optimizer)

    def chance_of_positive(self, split: Split) -> np.ndarray:
        """The expectation of fairlearn's draw between two thresholds, for each row."""
        scores = self.learner.predict_proba(standardised(split))[:, 1]
        chance = (scores > 0.5).astype(float)
        for group, rule in self.optimizer.interpolated_thresholder_.interpolation_dict.items():
            rows = split.group == group
            own = rule.p0 * rule.operation0(scores[rows]) + rule.p1 * rule.operation1(scores[rows])
            ignored = rule.get("p_ignore", 0)
            chance[rows] = (1 - ignored) * own + ignored * rule.get("prediction_constant", 0)
        return chance
