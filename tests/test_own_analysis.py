"""What a researcher reads off a run: its history, its arrays, and means over seeds."""

import jax
import numpy as np
import pytest
from fairlearn import metrics as fair
from scipy import stats

import ntk_game as ntk
from ntk_game.compiled import program

SMALL = {"steps": 400, "width": 8, "checkpoints": 10}


@pytest.fixture(scope="module")
def trained():
    return ntk.train("compas", constraint="predictive-equality", **SMALL)


def test_the_history_has_the_constrained_rates_on_the_test_rows(trained):
    test = trained.dataset.test
    said = trained.network(200).y(test.x) > 0
    own = test.group == trained.dataset.groups.index("Caucasian")
    row = trained.history().set_index("step").loc[200]
    alarms = fair.false_positive_rate(test.z[own] > 0, said[own])
    assert row["test false alarms, Caucasian"] == pytest.approx(alarms)
    assert row["test accuracy"] == pytest.approx(np.mean(said == (test.z > 0)))


@pytest.mark.parametrize("which", [200, "averaged"])
def test_y_and_its_linearization_follow_from_the_weights(trained, which):
    network = trained.network(which)
    x = trained.encode(trained.dataset.test.rows)
    np.testing.assert_array_equal(x, trained.dataset.test.x)
    assert "sex = Male" in x

    sums = x.to_numpy() @ network.weights
    open_at_first = x.to_numpy() @ network.initial_weights > 0
    np.testing.assert_allclose(network.y(x), sums.clip(0) @ network.output_weights, atol=1e-5)
    linear = (sums * open_at_first) @ network.output_weights
    np.testing.assert_allclose(network.y0(x), linear, atol=1e-5)
    assert np.abs(network.y(x) - linear).max() > 1e-3


def test_a_mixture_and_raw_rows_are_refused(trained):
    with pytest.raises(ntk.InputError, match="mixture of networks"):
        trained.network("uniform")
    with pytest.raises(ntk.InputError, match="encoded rows of 19"):
        trained.network().y(trained.dataset.test.rows)


def test_a_comparison_over_seeds_is_each_seeds_own():
    shared = {"pins": "kappa=0,kappa=1", **SMALL}
    tables = ntk.study("compare", seeds=3, seed=4, **shared).tables
    alone = [ntk.study("compare", seed=seed, **shared).tables["values"] for seed in (4, 5, 6)]
    values = [table["Accuracy, test (%)"][1] for table in alone]
    assert tables["seeds"]["B.Accuracy, test (%)"].tolist() == values
    _, *ends = tables["over-seeds"].set_index("figure").loc["B.Accuracy, test (%)"]
    assert ends == pytest.approx(list(stats.ttest_1samp(values, 0).confidence_interval()))


def test_seeds_stands_for_a_studys_own_word(cli):
    assert len(ntk.study("held-out", seeds=3, **SMALL).tables["splits"]) == 3
    flags = [f"--{name}={value}" for name, value in SMALL.items()]
    assert cli("study", "splits", "--seeds=2", *flags)[1].count("Over 2 splits") == 1
    with pytest.raises(ntk.InputError, match="only one"):
        ntk.study("held-out", seeds=3, splits=4)


def test_an_option_that_xla_lacks_costs_nothing_but_speed():
    x = np.arange(3, dtype=np.float32)
    assert program(jax.numpy.sum, (x,), {"xla_cpu_no_such_option": True})(x) == 3
