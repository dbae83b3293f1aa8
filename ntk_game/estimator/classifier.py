"""`ConstrainedClassifier`"""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import jax
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from ntk_game.api.arguments import notify
from ntk_game.data.dataset import Dataset
from ntk_game.data.limits import check_shape
from ntk_game.data.schema.new_rows import rows_from_frame
from ntk_game.data.schema.weights import as_counts, check_weights
from ntk_game.errors import InputError
from ntk_game.estimator.recipe import Recipe
from ntk_game.estimator.training_rows import as_inputs, comparable, group_of_rows, training_set
from ntk_game.evaluation.verdict.verdict import shortcomings
from ntk_game.experiment import Experiment
from ntk_game.models.model import scores_alone
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.problems.levels import chosen_levels, settings_for


class ConstrainedClassifier(ClassifierMixin, BaseEstimator):
    """One network that meets a constraint on its training rows, and needs no groups to predict.

    Args:
        constraint: As for `train`, such as ``equal-opportunity`` or ``impact-ratio,recall:0.6``.
        slack: How far the groups' rates may differ.
        target: The level of a floor, a ceiling or a ratio, if not its default.
        width: The number of neurons.
        radius: How far the weights may move. Lower fits less closely. By default it grows with
            the number of rows.
        kappa: The highest price of a broken constraint.
        steps: The number of gradient steps. By default it grows with the number of rows.
        settings: Any other of `Experiment`'s, such as ``{"batch_size": 128, "drop": ["zip"]}``.
        random_state: Decides the first weights and the batches.

    Attributes:
        classes_: The two labels. The second is the positive one, to which recall refers.
        metrics_: Each constraint's metric on the training rows, such as the recall gap.
        constraint_met_: Whether each is within its tolerance. If not, `fit` has warned.
        experiment_: The settings that were used.

    Example:
        >>> rows = trained.dataset.train.rows
        >>> model = ntk.ConstrainedClassifier(random_state=0)
        >>> x = rows.drop(columns=["outcome", "group"])
        >>> model.fit(x, rows["outcome"], sensitive_features=rows["group"]).constraint_met_
        True
    """

    # Under metadata routing, the groups arrive unasked: without them there is nothing to compare.
    __metadata_request__fit = {"sensitive_features": True}  # noqa: RUF012

    def __init__(
        self,
        constraint: str = "equal-opportunity",
        *,
        slack: float = 0.0,
        target: float | None = None,
        width: int = 64,
        radius: float | None = None,
        kappa: float = 1.0,
        steps: int | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.constraint = constraint
        self.slack = slack
        self.target = target
        self.width = width
        self.radius = radius
        self.kappa = kappa
        self.steps = steps
        self.settings = settings
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        sensitive_features: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train on all these rows.

        Args:
            X: An array of numbers, or a DataFrame, which may also hold text. Gaps are allowed.
            y: Two labels.
            sensitive_features: Each row's group. Several columns are combined.
            sample_weight: How much each row counts. A weight of 2 is the same row twice.
        """
        recipe = Recipe.of(self.get_params() | {"random_state": self._seed()})
        experiment, dataset = self._prepare(recipe.base, X, y, sensitive_features, sample_weight)
        notify(dataset.summary["notes"] + dataset.summary["warnings"])
        network = recipe.train(experiment, dataset)

        self.experiment_ = network.run.experiment
        self.metrics_ = {metric.name: network.value(metric) for metric in network.run.task.metrics}
        self.constraint_met_ = not network.missed()
        self.schema_ = dataset.schema
        self.network_ = jax.device_get((network.run.model, *network.thetas))
        if faults := shortcomings(network):
            if not self.constraint_met_:
                faults.append("Try an easier slack or target, larger groups, or a higher kappa.")
            warnings.warn(" ".join(faults), ConvergenceWarning, stacklevel=2)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The network's output y. The constraint holds for the cut at 0, and for no other."""
        check_is_fitted(self, "network_")
        inputs = self._inputs(X, reset=False).set_axis(self._columns, axis=1)
        new = rows_from_frame(inputs, self.schema_)
        notify(new.notes)
        model, theta = self.network_
        return scores_alone(model, theta, self.schema_.encoder.encode(new.inputs)).astype(float)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """One of ``classes_`` for each row."""
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The sigmoid of y. The constraint has shifted it, so it ranks but is not calibrated."""
        chance = expit(self.decision_function(X))
        return np.column_stack([1 - chance, chance])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _inputs(self, x: ArrayLike, reset: bool) -> pd.DataFrame:
        """Only a DataFrame may hold text, since only its columns have types of their own."""
        if isinstance(x, pd.DataFrame) and not x.empty:
            return as_inputs(validate_data(self, x, reset=reset, skip_check_array=True))
        checks = {"dtype": np.float64, "ensure_all_finite": "allow-nan", "accept_sparse": "csr"}
        numbers = validate_data(self, x, reset=reset, **checks)
        if issparse(numbers):  # as from a OneHotEncoder
            check_shape(*numbers.shape)
            numbers = numbers.toarray()
        return as_inputs(numbers)

    def _is_positive(self, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
        check_classification_targets(y)
        self.classes_ = np.unique(y[weight > 0])
        if len(self.classes_) > 2:
            raise InputError(
                f"Only binary classification is supported, and y has {len(self.classes_)} classes."
            )
        if len(self.classes_) < 2:
            raise InputError("y has only one class, so there is nothing to learn.")
        return y == self.classes_[1]

    def _prepare(
        self,
        experiment: Experiment,
        x: ArrayLike,
        y: ArrayLike,
        sensitive_features: ArrayLike | None,
        sample_weight: ArrayLike | None,
    ) -> tuple[Experiment, Dataset]:
        inputs = self._inputs(x, reset=True)
        self._columns = list(inputs.columns)
        labels = check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y"
        )
        weight = np.ones(len(labels)) if sample_weight is None else _weights(sample_weight)
        is_grouped = sensitive_features is not None
        group = group_of_rows(sensitive_features if is_grouped else np.full(len(labels), np.nan))
        check_consistent_length(inputs, labels, weight, group.codes)

        used = weight > 0
        is_positive = self._is_positive(labels, weight)[used]
        group = group[used]
        measured_on = [
            part for name in chosen_levels(experiment) for part in CATALOGUE[name].in_groups
        ]
        if measured_on and is_grouped:
            group = comparable(group, is_positive, measured_on)
        else:
            experiment = _without_group_constraints(experiment)
            group = group.set_categories([])
        return experiment, training_set(experiment, inputs[used], is_positive, group, weight[used])


def _weights(sample_weight: ArrayLike) -> np.ndarray:
    weight = np.asarray(sample_weight, float)
    if weight.ndim != 1:
        raise InputError("sample_weight must hold one number for each row.")
    check_weights(weight, "sample_weight")
    return as_counts(weight)


def _without_group_constraints(experiment: Experiment) -> Experiment:
    """scikit-learn asks every classifier to fit on X and y alone."""
    levels = chosen_levels(experiment)
    kept = {name: level for name, level in levels.items() if not CATALOGUE[name].in_groups}
    if kept == levels:
        return experiment
    warnings.warn(
        f"fit was given no sensitive_features, so the model is trained without "
        f"{', '.join(name for name in levels if name not in kept)}. Pass each row's group.",
        stacklevel=4,
    )
    settings = {name: value for name, value in settings_for(kept).items() if value is not None}
    return experiment.with_defaults(["slack", "target"]).replace(**settings)
