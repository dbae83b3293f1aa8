from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial import Delaunay
from sklearn.metrics import accuracy_score

import ntk_game as ntk
from ntk_game.data.row_hashes import row_fractions
from ntk_game.data.split import SPLITS
from ntk_game.evaluation import decisions as coin
from ntk_game.evaluation import mixtures
from ntk_game.evaluation.history import history, is_measured
from ntk_game.evaluation.intervals import interval
from ntk_game.evaluation.mixtures import Mixture, cheapest_mixture, shrunk, uniform
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.studies.selection.mixture_hull import mixture_hull, place
from ntk_game.training.run import Checkpoint


def train(**settings):
    return Runner.of(Experiment(**{"data": "loans", "steps": 4000} | settings)).run()


def violation(mixture):
    return mixture.run.task.violation(mixture.performance().rates)


def test_the_uniform_mixture_drops_the_first_tenth():
    run = train()
    assert run.checkpoint_steps[uniform(run).members].tolist() == list(range(420, 4001, 20))


def test_a_mixtures_figures_are_the_expectation_of_its_decisions():
    mixture = uniform(train(step_sizes="oscillating"))
    rows = mixture.run.dataset.test
    each = [
        accuracy_score(rows.z > 0, mixtures.checkpoint_scores(mixture.run, index, rows.x) > 0)
        for index in mixture.members
    ]
    assert mixture.performance("test").accuracy == pytest.approx(np.mean(each))


def test_coins_are_uniform_and_independent_across_rows_and_seeds():
    rows = pd.DataFrame({"age": np.arange(20_000) // 2, "sex": ["F", "M"] * 10_000})
    first, second = (row_fractions(rows, seed, "predictions") for seed in (1, 2))
    assert stats.kstest(first, "uniform").pvalue > 0.01
    for one, other in ((first, second), (first[::2], first[1::2]), (first[:-2], first[2:])):
        assert abs(np.corrcoef(one, other)[0, 1]) < 0.03
    said = coin.decide(np.full(len(rows), 0.3), rows, 1)
    assert np.mean(said > 0) == pytest.approx(0.3, abs=0.01)


def test_the_linear_program_matches_a_search_over_pairs():
    random = np.random.default_rng(0)
    for cost, gap in zip(random.random((10, 12)), random.normal(size=(10, 12)), strict=True):
        weights, excess = cheapest_mixture(cost, np.column_stack([gap, -gap]))
        crossings = [
            (cost[i] * gap[j] - cost[j] * gap[i]) / (gap[j] - gap[i])
            for i, j in combinations(range(12), 2)
            if gap[i] * gap[j] < 0
        ]
        assert (weights @ cost, excess) == pytest.approx((min(crossings), 0))


@pytest.mark.parametrize("constraint", ["equal-opportunity", "equalized-odds", "recall:0.9"])
def test_shrinking_keeps_few_members_and_more_room_never_costs(constraint):
    run, losses = train(constraint=constraint), []
    for epsilon in (0.005, 0.02, 1):
        small = shrunk(run, epsilon)
        assert small.feasible
        assert violation(small) <= epsilon + 1e-6
        assert len(small.members) <= len(run.task.inequalities) + 1
        losses.append(small.performance().loss)
    assert losses == sorted(losses, reverse=True)
    assert losses[-1] == pytest.approx(mixtures.best(run).performance().loss)


def test_an_infeasible_program_gives_the_least_violating_mixture():
    run = train(kappa=0)
    small = shrunk(run)
    assert not small.feasible
    assert violation(small) == pytest.approx(
        run.task.violation(history(run).rates)[uniform(run).members].min()
    )


def test_a_curved_constraint_is_shrunk_where_the_papers_program_fails():
    """Always yes and always no each have a G-mean of 0. A coin toss between them has ½."""
    run = train(constraint="g-mean:0.45")
    always_yes = np.zeros_like(run.state.theta)
    always_yes[-1] = 1000 * np.sign(run.model.output)
    thetas = [always_yes, -always_yes]
    constants = [
        Checkpoint(saved.step, saved.state._replace(theta=thetas[index % 2]))
        for index, saved in enumerate(run.checkpoints)
    ]
    run = replace(run, checkpoints=tuple(constants))
    assert run.task.violation(history(run).rates) == pytest.approx(0.45)
    small = shrunk(run)
    assert small.feasible
    assert violation(small) == pytest.approx(-0.05, abs=1e-5)
    assert len(small.members) == 2


@pytest.mark.parametrize("constraint", ["equal-opportunity", "equalized-odds", "g-mean:0.85"])
def test_the_hull_holds_every_checkpoint_and_random_mixtures_of_them(constraint):
    run = train(constraint=constraint)
    members, random = uniform(run).members, np.random.default_rng(0)
    probabilities = np.zeros((40, len(run.checkpoints)))
    probabilities[:, members] = random.dirichlet(np.full(len(members), 0.05), 40)
    points = [place(run.task, Mixture(run, p).performance()) for p in probabilities]
    points += list(place(run.task, history(run))[members])
    assert (Delaunay(mixture_hull(run)).find_simplex(points, tol=1e-6) >= 0).all()


def test_the_interval_is_students():
    values = np.random.default_rng(0).normal(size=(7, 3))
    _, low, high = interval(values)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert np.array([low, high]) == pytest.approx(np.array(expected))
    assert interval([2.0]) == (2, 2, 2)


@pytest.mark.parametrize(
    "settings", [{}, {"alpha": 0.1}, {"model": "linearized"}, {"radius": 0.001}]
)
def test_screening_rows_changes_no_decision(settings, monkeypatch):
    run = ntk.train("compas", steps=800, width=24, checkpoints=40, **settings).run
    mixture = mixtures.uniform(run)
    x = run.dataset.test.x
    scores = [mixtures.checkpoint_scores(run, index, x) for index in mixture.members]
    monkeypatch.setattr(coin, "MANY_ROWS", 1)
    monkeypatch.setattr(coin, "scores_of", None)
    np.testing.assert_allclose(
        mixture.chance_of_positive(x), np.mean(np.greater(scores, 0), axis=0)
    )


@pytest.mark.parametrize("width", [8, 256])  # the wider is shared out over the cores
def test_measuring_stops_at_the_deadline_and_otherwise_covers_every_split(fresh, width):
    run = fresh(width=width, steps=20, checkpoints=10).run()
    mixture = uniform(run)

    def measured():
        return [is_measured(run, split, index) for split in SPLITS for index in mixture.members]

    assert not mixtures.measure_until(mixture, deadline=0)
    assert not any(measured())
    assert mixtures.measure_until(mixture, deadline=np.inf)
    assert all(measured())
