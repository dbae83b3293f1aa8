"""A weight of 2 is the same row twice."""

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fair

import ntk_game as ntk
from ntk_game.export.run_file import read_run, run_bytes
from tests.data import tables
from tests.data.tables import prepared

ROLES = {"label": "hired", "positive": "yes", "group": "sex"}
SMALL = {"steps": 200, "width": 8, "checkpoints": 10, "progress": False}


@pytest.fixture(scope="module")
def weighted(people):
    random = np.random.default_rng(0)
    frame = people.frame[:300]
    parts = random.choice(["train", "validation", "test"], len(frame), p=[0.5, 0.25, 0.25])
    return frame.assign(part=parts, times=random.integers(0, 4, len(frame)))


def repeated(frame):
    rows = frame.loc[frame.index.repeat(frame["times"])].drop(columns="times")
    return rows.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "settings",
    [
        {"constraint": "equal-opportunity,precision:0.6,churn:0.3"},
        {"constraint": "counterfactual", "flips": "sex,years", "algorithm": "dual-ascent"},
    ],
    ids=["game", "dual-ascent"],
)
def test_every_figure_is_that_of_the_repeated_rows(weighted, settings):
    shared = ROLES | SMALL | settings | {"split": "part"}
    one = ntk.train(weighted, weight="times", **shared)
    other = ntk.train(repeated(weighted), **shared)
    for table in (ntk.Trained.history, ntk.Trained.table):
        pd.testing.assert_frame_equal(table(one), table(other), rtol=1e-3, atol=2e-5)
    assert str(one).splitlines()[0] == str(other).splitlines()[0]
    rates = [each.ship("last").report.partition("<table>")[2] for each in (one, other)]
    assert rates[0].partition("</table>")[0] == rates[1].partition("</table>")[0]


@pytest.mark.parametrize(
    ("study", "columns"), [("table", "Base rate"), ("randomness", slice(None))]
)
def test_so_is_every_figure_of_a_study(weighted, study, columns):
    shared = ROLES | SMALL | {"split": "part"}
    one = ntk.study(study, weighted, weight="times", **shared).tables["groups"]
    other = ntk.study(study, repeated(weighted), **shared).tables["groups"]
    assert one.loc[:, columns].round(6).equals(other.loc[:, columns].round(6))


def test_weights_that_are_no_counts_give_fairlearns_rates_at_any_scale(weighted):
    weight = np.random.default_rng(1).lognormal(size=len(weighted))
    frame = weighted.drop(columns=["times", "part"])
    runs = [ntk.train(frame.assign(w=k * weight), weight="w", **ROLES, **SMALL) for k in (1, 1e-9)]
    assert str(runs[0]) == str(runs[1])

    test = runs[0].dataset.test
    said = runs[0].predict(test.rows, "last")["prediction"] > 0
    gap = fair.true_positive_rate_difference(
        test.z > 0, said, sensitive_features=test.group, sample_weight=test.rows["w"]
    )
    found = runs[0].results()["classifiers"]["last"]["test"]
    assert found["metrics"]["recall gap"] == pytest.approx(gap, abs=1e-5)
    total = runs[0].dataset.summary["weight"]["weight"]
    assert total == pytest.approx(weight.sum() ** 2 / (weight**2).sum())


def test_rows_are_drawn_by_weight_however_large(weighted):
    frame = weighted.assign(times=weighted["times"] * 1e6).drop(columns="part")
    run = ntk.train(frame, weight="times", **ROLES, **SMALL).run
    drawn = run.dataset.train.weight[run.batches.draw(0, 2000)[:, 0]]
    weight = run.dataset.train.weight
    assert drawn.mean() == pytest.approx(np.average(weight, weights=weight), rel=0.01)


def test_a_saved_run_keeps_its_weights_and_splits(weighted):
    trained = ntk.train(weighted, weight="times", split="part", **ROLES, **SMALL)
    assert ntk.Trained(read_run(run_bytes(trained.run))).results() == trained.results()


def test_the_weights_are_neither_an_input_nor_the_guessed_outcome():
    frame = tables.people().rename(columns={"hired": "z"}).assign(w=np.resize([1, 2], 60))
    summary = prepared(frame, weight="W").summary
    assert (summary["label"], list(summary["left_out"])) == ("z", ["w"])


@pytest.mark.parametrize(
    ("cell", "cause"), [(-1, "is negative in row 3"), (None, "no number in row 3"), ("x", "row 3")]
)
def test_a_bad_weight_is_refused_with_its_row(cell, cause):
    with pytest.raises(ntk.InputError, match=cause):
        prepared(tables.people().assign(w=[1, 2, cell, *[1] * 57]), weight="w")


def test_a_column_has_one_job():
    with pytest.raises(ntk.InputError, match="weight and group are both “age”"):
        prepared(tables.people(), weight="age", group="age", group_threshold=40)
