"""The regrets against brute force, and the identity and inequalities that they must satisfy."""

from itertools import product

import numpy as np
import pytest

from ntk_game.evaluation.history import history
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.studies.guarantees import bounds as guarantees
from ntk_game.studies.guarantees.certificate import certificate
from ntk_game.studies.guarantees.comparators import final, opposed_pair
from ntk_game.studies.guarantees.regrets import Iterates, least_outer_lagrangian
from ntk_game.training.driver import watch

CASES = ["recall", "equal-opportunity", "g-mean:0.75"]


def bench_for(constraint="recall", **settings):
    usual = {"data": "screening", "steps": 2000, "width": 32, "step_sizes": "theorem-corrected"}
    return Runner.of(Experiment(constraint=constraint, **usual | settings))


def grid_minimum(task, lam, points):
    """min L₁(·, λ) over a grid on Ξ."""
    sides = np.linspace(np.asarray(task.problem.low), np.asarray(task.problem.high), points).T
    grid = np.array(list(product(*sides)))
    return (np.hstack([task.outer(grid), -grid]) @ lam).min()


@pytest.mark.parametrize("constraint", CASES)
def test_the_bookkeepers_best_move_matches_a_grid_search(constraint):
    task = bench_for(constraint).begin().task
    for lam in np.random.default_rng(0).random((5, len(task.inequalities) + len(task.rates))):
        searched = grid_minimum(task, lam, 2 if task.problem.is_linear else 200)
        assert searched - 2e-3 <= least_outer_lagrangian(task.problem, lam) <= searched + 1e-6


@pytest.mark.parametrize("constraint", CASES)
def test_the_referees_regret_matches_the_best_corner_of_its_box(constraint):
    play = Iterates.of(bench_for(constraint, kappa=0.7).run())
    task, count = play.run.task, len(play.run.task.inequalities)

    def lagrangian(lam):
        outer, promises = task.outer(play.xi), play.figures.rates - play.xi
        lam = np.broadcast_to(lam, play.lam.shape)
        return np.mean((lam[:, :count] * outer).sum(1) + (lam[:, count:] * promises).sum(1))

    best = max(map(lagrangian, product((0, 0.7), repeat=play.lam.shape[1])))
    assert play.referee_regret == pytest.approx(best - lagrangian(play.lam))


@pytest.mark.parametrize("constraint", CASES)
def test_the_identity_that_ties_the_three_regrets_together(constraint):
    runner = bench_for(constraint, kappa=2)
    play = Iterates.of(runner.run())
    figures, rival = play.figures, final(play.rival(runner))
    least_network = rival.loss + play.rate_prices.mean(axis=0) @ rival.surrogates
    least_outer = least_outer_lagrangian(play.run.task.problem, play.lam.mean(axis=0))
    slack = (play.rate_prices * (figures.surrogates - figures.rates)).sum(axis=1).mean()
    regret = play.bookkeeper_regret + play.network_regret(rival) + play.referee_regret
    assert figures.loss.mean() + 2 * play.shortfall == pytest.approx(
        least_outer + least_network + regret - slack, abs=1e-6
    )


def test_the_rival_is_nearly_optimal_where_that_can_be_certified():
    """For the linearization the problem is convex, so a tangent plane bounds its minimum."""
    runner = bench_for(model="linearized", radius=2)
    play = Iterates.of(runner.run())
    rival, rows = play.rival(runner), play.run.dataset.train
    first, signs = np.asarray(rival.model.initial, float), np.asarray(rival.model.output, float)
    theta, gates = np.asarray(rival.state.theta, float), rows.x @ first > 0
    scores, positive = (gates * (rows.x @ (first + theta))) @ signs, rows.z > 0
    slopes = -rows.z / (1 + np.exp(rows.z * scores)) / len(scores)
    slopes -= play.rate_prices.mean() * positive * (scores < 1) / positive.sum()
    gradient = (rows.x * slopes[:, None]).T @ (gates * signs)
    assert np.vdot(gradient, theta) + 2 * np.linalg.norm(gradient) < 0.002


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("settings", [{}, {"kappa": 0.1}, {"constraint": "g-mean:0.4"}])
def test_proposition_4_holds_and_its_sharper_form_is_sharper(seed, settings):
    found = guarantees.promises(bench_for(seed=seed, **settings))
    assert found["excess_loss"] <= found["excess_loss_proposition"]
    assert found["violation"] <= found["violation_sharper"] < found["violation_proposition"]
    assert found["violation_sharper"] < found["violation_corrected"]


def test_the_benchmark_satisfies_its_surrogate_with_little_to_spare():
    assert 0.19 < guarantees.benchmark(bench_for()).surrogates[0] <= 0.2


def test_a_ball_too_small_for_the_surrogate_has_no_benchmark():
    assert guarantees.benchmark(bench_for(radius=0.1)) is None


def test_regrets_fall_with_the_steps_and_stay_under_their_bounds():
    short, long = (guarantees.regrets(bench_for(steps=steps)) for steps in (200, 20_000))
    for player in ("theta", "xi", "lam"):
        assert long[player] < short[player] / 3
        assert short[player] < short[f"{player}_bound"]


def test_theorem_11_at_the_papers_settings():
    steps_term, width_term = 2 * 10**1.5 * np.sqrt(np.log(20) / 1e4), 10**2.5 / 201**0.25
    expected = steps_term + width_term, steps_term + 200 + width_term
    assert guarantees.theorem_11(Experiment(), 2) == pytest.approx(expected)


def test_the_three_terms_add_up_and_the_bending_shrinks_with_width():
    bending = []
    for width in (32, 1024):
        runner = bench_for(width=width, radius=3)
        play = Iterates.of(runner.run())
        rival = play.rival(runner)
        terms = play.terms(rival)
        assert sum(terms) == pytest.approx(play.network_regret(final(rival)))
        bending.append(abs(terms.iterates) + abs(terms.comparator))
    assert 0 < bending[1] < bending[0] / 3


@pytest.mark.parametrize(
    "constraint", ["equal-opportunity", "equalized-odds", "demographic-parity"]
)
def test_no_network_meets_both_surrogates_of_a_gap(constraint):
    runner = bench_for(constraint, slack=0.1)
    run = runner.run()
    pair = opposed_pair(run.task)
    assert guarantees.surrogate_floor(run.task, pair) == pytest.approx(1.8)
    assert run.task.outer(history(run).surrogates)[:, pair].sum(axis=1).min() >= 1.8 - 1e-5
    assert guarantees.benchmark(runner) is None


@pytest.mark.parametrize("constraint", ["recall,precision", "g-mean", "counterfactual"])
def test_one_sided_constraints_are_not_taken_for_a_gap(constraint):
    assert opposed_pair(bench_for(constraint, data="compas").begin().task) is None


@pytest.mark.parametrize("constraint", CASES)
@pytest.mark.parametrize("kappa", [0.02, 5])
def test_the_certificate_holds_at_every_checkpoint(constraint, kappa):
    runner = bench_for(constraint, kappa=kappa, step_sizes="calm")
    table, run = certificate(runner), runner.run()
    assert (table["sampled"] <= table["certificate"] + 1e-5).all()
    assert table["capped"].iloc[-1] == (kappa < 1)
    replayed = watch(run.rewound(0), 2000).batch.rates.mean(axis=0, dtype=float)
    assert table["sampled"].iloc[-1] == pytest.approx(run.task.violation(replayed), abs=1e-6)


def test_the_certificate_is_tight_while_no_price_touches_zero():
    end = certificate(bench_for(step_sizes="calm", kappa=5)).iloc[-1]
    assert end["certificate"] == pytest.approx(end["sampled"], abs=0.003)
