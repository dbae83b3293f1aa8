"""The comparison of methods, against fairlearn's own draws and metrics."""

import numpy as np
import pytest
from fairlearn.metrics import MetricFrame, true_positive_rate

import ntk_game as ntk
from ntk_game.evaluation.history import performance_of
from ntk_game.evaluation.mixtures import last
from ntk_game.problems.by_group import equal_opportunity
from ntk_game.studies.selection.methods.contenders import TITLES, Score
from ntk_game.studies.selection.methods.standings import Standings
from ntk_game.studies.selection.methods.study import Methods
from ntk_game.studies.selection.methods.thresholds import Thresholds


@pytest.mark.parametrize("constraint", ["equal-opportunity:0.02", "equalized-odds"])
def test_the_thresholds_chance_is_the_mean_of_fairlearns_draws(fresh, constraint):
    runner = fresh(constraint=constraint)
    fitted, test = Thresholds.fit("logistic", runner), runner.dataset.test
    rows = test.group >= 0
    x = np.divide(test.x[:, :-1], test.x[:, -1:], dtype=float)[rows]
    draws = [
        fitted.optimizer.predict(x, sensitive_features=test.group[rows], random_state=seed)
        for seed in range(100)
    ]
    chance = fitted.chance_of_positive(test)
    np.testing.assert_allclose(chance[rows], np.mean(draws, axis=0), atol=0.2)
    assert chance[rows].mean() == pytest.approx(np.mean(draws), abs=0.002)
    assert set(chance[~rows]) == {0, 1}


def test_any_classifier_is_measured_as_our_own_are(fresh):
    run = fresh(constraint="equalized-odds,recall", steps=200, width=8).run()
    test = run.dataset.test
    said = last(run).chance_of_positive(test.x)
    found = performance_of(run.task, "test", said)
    np.testing.assert_allclose(found.rates, last(run).performance("test").rates, atol=1e-6)
    recalls = MetricFrame(
        metrics=true_positive_rate,
        y_true=test.z > 0,
        y_pred=said > 0,
        sensitive_features=test.group,
    )
    np.testing.assert_allclose(list(found.group_recalls.values()), recalls.by_group[[0, 1]])


@pytest.mark.slow
def test_on_compas_each_method_has_its_catches(fresh):
    report = Methods(splits=2).report(fresh(steps=4000, width=32))
    table = report.tables["standings"].set_index("Method")
    assert list(table.index) == list(TITLES.values())
    assert table["Needs group"].eq("No").to_dict() == {t: "hidden" in t for t in table.index}
    assert table["Coin"][["Game: averaged network", "Game: uniform mixture"]].tolist() == [
        "No",
        "Yes",
    ]
    assert table["Recall went down for"]["Game: averaged network"].startswith("African-American")
    gaps = {method: own["train_value"] for method, own in report.numbers.items()}
    assert gaps["unconstrained"] > gaps["hidden"] > 0.15
    assert max(gaps["logistic"], gaps["boosting"], gaps["averaged"]) < 0.005


def test_what_does_not_apply_is_left_out_with_its_reason(fresh):
    runner = fresh(data="loans", constraint="g-mean", steps=100, width=8)
    report = Methods(splits=2).report(runner)
    left_out = {name.removeprefix("no-") for name in report.notes if name.startswith("no-")}
    assert left_out == {"hidden", "logistic", "boosting", "dual-ascent"}
    assert left_out.isdisjoint(report.numbers)
    with pytest.raises(ntk.InputError, match="hidden from every network here already"):
        Methods(methods="hidden").report(runner)


@pytest.mark.parametrize(
    ("leads", "met", "words"),
    [
        ((0.02, 0.021, 0.019), True, "This rival beats the game here: it is 2.0 ± 0.2 points"),
        ((0.02, -0.02, 0.003), True, "a tie"),
        ((-0.02, -0.021, -0.019), True, "The game wins here"),
        ((0.02, 0.021, 0.019), False, "most accurate is “Game: averaged network”"),
    ],
)
def test_the_winner_is_named_only_if_it_is_fair_and_surely_ahead(fresh, leads, met, words):
    ours = [Score(0, 0, True, accuracy, {}, False, False, 1) for accuracy in (0.7, 0.8, 0.9)]
    theirs = [
        each._replace(test_accuracy=each.test_accuracy + lead, met=met)
        for each, lead in zip(ours, leads, strict=True)
    ]
    metric = equal_opportunity(fresh().dataset, 0).metric
    assert words in Standings({"averaged": ours, "boosting": theirs}, ours, metric).winner()
