"""The scikit-learn classifier, judged by scikit-learn and fairlearn."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from fairlearn import metrics as fair
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from ntk_game import ConstrainedClassifier, InputError
from ntk_game.data.builtin import built_in_table

LOANS = built_in_table("loans").frame.sample(1200, random_state=0, ignore_index=True)
X = LOANS.drop(columns=["group", "outcome"])
Y = (LOANS["outcome"] == "yes").to_numpy()
GROUP = LOANS["group"].to_numpy(object)


def fit(x=X, y=Y, groups=GROUP, weight=None, **parameters):
    model = ConstrainedClassifier(**{"random_state": 0, "steps": 1500} | parameters)
    return model.fit(x, y, sensitive_features=groups, sample_weight=weight)


def gap(model, x=X):
    return fair.true_positive_rate_difference(Y, model.predict(x), sensitive_features=GROUP)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_passes_scikit_learns_checks():
    results = check_estimator(ConstrainedClassifier(steps=300), on_skip=None)
    assert sum(each["status"] == "passed" for each in results) > 50


@pytest.mark.filterwarnings("error")
def test_it_closes_the_gap_on_all_its_rows_and_loses_little():
    model = fit(steps=None)
    free = LogisticRegression().fit(X, Y)
    assert gap(free) > 0.1
    assert gap(model) == pytest.approx(model.metrics_["recall gap"], abs=1e-6)
    assert gap(model) < 0.003 and model.constraint_met_
    assert model.score(X, Y) > free.score(X, Y) - 0.06


@pytest.mark.parametrize(
    ("constraint", "measure"),
    [
        ("impact-ratio", fair.demographic_parity_ratio),
        ("predictive-equality", fair.false_positive_rate_difference),
    ],
)
def test_its_weighted_metrics_are_fairlearns(constraint, measure):
    weight = np.random.default_rng(0).uniform(0.2, 3, len(Y))
    model = fit(weight=weight, constraint=constraint)
    theirs = measure(Y, model.predict(X), sensitive_features=GROUP, sample_weight=weight)
    assert list(model.metrics_.values()) == pytest.approx([theirs], abs=1e-5)


def test_a_weight_is_a_repeated_row_in_any_order():
    random = np.random.default_rng(1)
    weight = random.integers(1, 4, len(Y))
    rows = random.permutation(np.repeat(np.arange(len(Y)), weight))
    repeated = fit(X.iloc[rows], Y[rows], GROUP[rows])
    np.testing.assert_array_equal(fit(weight=weight).predict_proba(X), repeated.predict_proba(X))


def test_a_frame_may_hold_text_and_gaps_and_labels_come_back_as_they_were():
    frame = X.assign(town=np.where(Y, "north", "south"))
    frame.iloc[::7, 0] = np.nan
    labels = LOANS["outcome"].set_axis(LOANS.index + 5)
    model = fit(frame.set_axis(labels.index), labels)
    assert model.score(frame, labels) > 0.99
    assert set(model.predict(frame.assign(town="east"))) <= {"no", "yes"}
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame.iloc[:, ::-1])


def test_a_sparse_matrix_is_its_dense_array():
    dense = (X - X.median()).clip(lower=0).to_numpy()
    model = fit(csr_array(dense))
    np.testing.assert_array_equal(model.predict(csr_array(dense)), fit(dense).predict(dense))


def test_it_learns_a_narrow_band_in_a_long_tail():
    amount = np.random.default_rng(2).lognormal(0, 2, (2400, 1))
    band = (amount[:, 0] > 0.2) & (amount[:, 0] < 0.6)
    model = fit(amount[:1200], band[:1200], None, constraint="none")
    assert model.score(amount[1200:], band[1200:]) > 0.96


def test_several_sensitive_columns_are_combined():
    both = pd.DataFrame({"group": GROUP, "odd": np.arange(len(Y)) % 2})
    model = fit(groups=both, constraint="group-recall")
    frame = fair.MetricFrame(
        metrics=fair.true_positive_rate, y_true=Y, y_pred=model.predict(X), sensitive_features=both
    )
    assert model.metrics_["lowest recall"] == pytest.approx(frame.group_min(), abs=1e-6)


def test_it_warns_of_a_missed_constraint():
    with pytest.warns(ConvergenceWarning, match="missed its constraint.*recall gap"):
        assert not fit(kappa=0).constraint_met_


def test_it_warns_of_groups_that_it_cannot_constrain():
    with pytest.warns(UserWarning, match="no sensitive_features.*without equal-opportunity"):
        model = fit(groups=None, constraint="equal-opportunity,recall:0.9")
    assert list(model.metrics_) == ["recall"]
    groups = GROUP.copy()
    groups[np.flatnonzero(~Y)[:3]] = "Visitors"
    with pytest.warns(UserWarning, match="positive outcome: “Visitors”"):
        fit(groups=groups)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"groups": np.arange(len(Y))}, "1,200 groups"),
        ({"groups": np.zeros(len(Y))}, "fewer than two"),
        ({"groups": "group"}, "a value, or a row of values"),
        ({"weight": -np.ones(len(Y))}, "negative in rows 1, 2"),
        ({"settings": {"label": "x"}}, "cannot hold label"),
        ({"settings": {"batchsize": 4}}, "Did you mean batch_size"),
        ({"target": 0.5}, "takes its level from slack"),
    ],
)
def test_a_slip_is_refused_by_name(arguments, cause):
    with pytest.raises(InputError, match=cause):
        fit(**arguments)


def test_groups_are_routed_through_a_pipeline_to_each_fold():
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(StandardScaler(), ConstrainedClassifier(steps=1500))
        folds = cross_validate(
            pipeline,
            X,
            Y,
            cv=KFold(2),
            params={"sensitive_features": GROUP},
            return_estimator=True,
            return_indices=True,
        )
    for fitted, rows in zip(folds["estimator"], folds["indices"]["train"], strict=True):
        said = fitted.predict(X.iloc[rows])
        theirs = fair.true_positive_rate_difference(Y[rows], said, sensitive_features=GROUP[rows])
        assert fitted[-1].metrics_["recall gap"] == pytest.approx(theirs, abs=1e-6)


@pytest.mark.slow
def test_a_grid_search_runs_in_other_processes():
    model = ConstrainedClassifier(random_state=0, steps=1500)
    search = GridSearchCV(model, {"slack": [0, 0.5]}, cv=KFold(2), n_jobs=2, error_score="raise")
    search.fit(X, Y, sensitive_features=GROUP)
    assert search.best_params_ == {"slack": 0.5}
    assert gap(search) > 0.05
