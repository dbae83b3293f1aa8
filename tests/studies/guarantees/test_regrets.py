"""The regrets against brute force, and the identity and inequalities that they must satisfy."""

from itertools import product

import numpy as np
import pytest

from ntk_game.evaluation.history import history
from ntk_game.experiment import Experiment
from ntk_game.problems.problem import Multipliers
from ntk_game.runner.runner import Runner
from ntk_game.studies.guarantees import bounds as guarantees
from ntk_game.studies.guarantees.certificate import certificate
from ntk_game.studies.guarantees.comparators import final, opposed_pair
from ntk_game.studies.guarantees.regrets import Iterates, least_outer_lagrangian
from ntk_game.training.driver import watch

pytestmark = pytest.mark.slow

CASES = ["recall", "equal-opportunity", "g-mean:0.75"]


def runner_for(constraint="recall", **settings):
    usual = {"data": "screening", "steps": 2000, "width": 32, "step_sizes": "theorem-corrected"}
    return Runner.of(Experiment(constraint=constraint, **usual | settings))


def least_outer(task, lam):
    return least_outer_lagrangian(task.problem, Multipliers.split(lam, len(task.inequalities)))


def grid_minimum(task, lam, points):
    """min L₁(·, λ) over a grid on Ξ."""
    sides = np.linspace(np.asarray(task.problem.low), np.asarray(task.problem.high), points).T
    grid = np.array(list(product(*sides)))
    return (np.hstack([task.outer(grid), -grid]) @ lam).min()


@pytest.mark.parametrize("constraint", CASES)
def test_the_bookkeepers_best_move_matches_a_grid_search(constraint):
    task = runner_for(constraint).begin().task
    for lam in np.random.default_rng(0).random((5, len(task.inequalities) + len(task.rates))):
        searched = grid_minimum(task, lam, 2 if task.problem.is_linear else 200)
        assert searched - 2e-3 <= least_outer(task, lam) <= searched + 1e-6


@pytest.mark.parametrize("constraint", CASES)
def test_the_referees_regret_matches_the_best_corner_of_its_box(constraint):
    play = Iterates.of(runner_for(constraint, kappa=0.7).run())
    task, count = play.run.task, len(play.run.task.inequalities)

    def lagrangian(lam):
        outer, promises = task.outer(play.xi), play.performance.rates - play.xi
        lam = np.broadcast_to(lam, play.prices.joined().shape)
        return np.mean((lam[:, :count] * outer).sum(1) + (lam[:, count:] * promises).sum(1))

    best = max(map(lagrangian, product((0, 0.7), repeat=play.prices.joined().shape[1])))
    assert play.referee_regret == pytest.approx(best - lagrangian(play.prices.joined()))


@pytest.mark.parametrize("constraint", CASES)
def test_the_identity_that_ties_the_three_regrets_together(constraint):
    runner = runner_for(constraint, kappa=2)
    play = Iterates.of(runner.run())
    figures, rival = play.performance, final(play.rival(runner))
    least_network = rival.loss + play.prices.rates.mean(axis=0) @ rival.surrogates
    least = least_outer(play.run.task, play.prices.joined().mean(axis=0))
    slack = (play.prices.rates * (figures.surrogates - figures.rates)).sum(axis=1).mean()
    regret = play.bookkeeper_regret + play.network_regret(rival) + play.referee_regret
    assert figures.loss.mean() + 2 * play.shortfall == pytest.approx(
        least + least_network + regret - slack, abs=1e-6
    )


def test_the_rival_is_nearly_optimal_where_that_can_be_certified():
    """For the linearization the problem is convex, so a tangent plane bounds its minimum."""
    runner = runner_for(model="linearized", radius=2)
    play = Iterates.of(runner.run())
    rival, rows = play.rival(runner), play.run.dataset.train
    first, signs = np.asarray(rival.model.initial, float), np.asarray(rival.model.output, float)
    theta, gates = np.asarray(rival.state.theta, float), rows.x @ first > 0
    scores, positive = (gates * (rows.x @ (first + theta))) @ signs, rows.z > 0
    slopes = -rows.z / (1 + np.exp(rows.z * scores)) / len(scores)
    slopes -= play.prices.rates.mean() * positive * (scores < 1) / positive.sum()
    gradient = (rows.x * slopes[:, None]).T @ (gates * signs)
    assert np.vdot(gradient, theta) + 2 * np.linalg.norm(gradient) < 0.002


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("settings", [{}, {"kappa": 0.1}, {"constraint": "g-mean:0.4"}])
def test_proposition_4_holds_and_its_sharper_form_is_sharper(seed, settings):
    found = guarantees.promises(runner_for(seed=seed, **settings))
    assert found["excess_loss"] <= found["excess_loss_proposition"]
    assert found["violation"] <= found["violation_sharper"] < found["violation_proposition"]
    assert found["violation_sharper"] < found["violation_corrected"]


def test_the_benchmark_satisfies_its_surrogate_with_little_to_spare():
    assert 0.19 < guarantees.benchmark(runner_for()).surrogates[0] <= 0.2


def test_a_ball_too_small_for_the_surrogate_has_no_benchmark():
    assert guarantees.benchmark(runner_for(radius=0.1)) is None


def test_regrets_fall_with_the_steps_and_stay_under_their_bounds():
    short, long = (guarantees.regrets(runner_for(steps=steps)) for steps in (200, 20_000))
    for player in ("theta", "xi", "lam"):
        assert long[player] < short[player] / 3
        assert short[player] < short[f"{player}_bound"]


@pytest.mark.parametrize(
    ("changed", "optimality", "feasibility"),
    [
        ({}, 1 + 1, 1 + 1 + 1),
        ({"kappa": 4}, 4 + 4, 1 + 1 / 4 + 1),
        ({"radius": 4}, 8 + 32, 8 + 16 + 32),
        ({"steps": 12}, 1 / 2 + 1, 1 / 2 + 1 + 1),
        ({"width": 16}, 1 + 1 / 2, 1 + 1 + 1 / 2),
        ({"lipschitz": 3}, 3 + 1, 3 + 3 + 1),
    ],
)
def test_each_term_of_theorem_11_grows_as_the_paper_prints(changed, optimality, feasibility):
    """Worked by hand from a point where every term is 1: ln(1/δ) = ln 20 is 3, to a part in 700."""
    values = {"kappa": 1, "radius": 1, "steps": 3, "width": 1, "lipschitz": 1} | changed
    lipschitz = values.pop("lipschitz")
    found = guarantees.theorem_11(Experiment(**values), lipschitz, values["width"])
    assert found == pytest.approx((optimality, feasibility), rel=1e-3)


def slow_objective(run, theta, price, frozen):
    """Cross-entropy plus the priced hinge on missed positives, in float64."""
    rows, first = run.dataset.train, np.asarray(run.model.initial, float)
    sums = rows.x @ (first + np.asarray(theta))
    y = (sums * (rows.x @ first > 0 if frozen else sums > 0)) @ np.asarray(run.model.output)
    return np.logaddexp(0, -rows.z * y).mean() + price * np.maximum(1 - y[rows.z > 0], 0).mean()


def test_each_of_the_three_terms_matches_its_definition_and_the_bending_shrinks_with_width():
    bending = []
    for width in (32, 1024):
        runner = runner_for(width=width, radius=3, checkpoints=20)
        play = Iterates.of(runner.run())
        rival = play.rival(runner)
        states = [checkpoint.state for checkpoint in play.run.checkpoints[1:]]
        (along, fixed), (along_frozen, fixed_frozen) = (
            np.mean(
                [
                    [
                        slow_objective(play.run, theta, float(state.multipliers.rates[0]), frozen)
                        for theta in (state.theta, rival.state.theta)
                    ]
                    for state in states
                ],
                axis=0,
            )
            for frozen in (False, True)
        )
        terms = play.terms(rival)
        expected = along - along_frozen, along_frozen - fixed_frozen, fixed_frozen - fixed
        assert terms == pytest.approx(expected, abs=2e-6)
        bending.append(abs(terms.iterates) + abs(terms.comparator))
    assert 0 < bending[1] < bending[0] / 3


@pytest.mark.parametrize(
    "constraint", ["equal-opportunity", "equalized-odds", "demographic-parity"]
)
def test_no_network_meets_both_surrogates_of_a_gap(constraint):
    runner = runner_for(constraint, slack=0.1)
    run = runner.run()
    pair = opposed_pair(run.task)
    assert guarantees.surrogate_floor(run.task, pair) == pytest.approx(1.8)
    assert run.task.outer(history(run).surrogates)[:, pair].sum(axis=1).min() >= 1.8 - 1e-5
    assert guarantees.benchmark(runner) is None


@pytest.mark.parametrize("constraint", ["recall,precision", "g-mean", "counterfactual"])
def test_one_sided_constraints_are_not_taken_for_a_gap(constraint):
    assert opposed_pair(runner_for(constraint, data="compas").begin().task) is None


@pytest.mark.parametrize("constraint", CASES)
@pytest.mark.parametrize("kappa", [0.02, 5])
def test_the_certificate_holds_at_every_checkpoint(constraint, kappa):
    runner = runner_for(constraint, kappa=kappa, step_sizes="calm")
    table, run = certificate(runner), runner.run()
    assert (table["sampled"] <= table["certificate"] + 1e-5).all()
    assert table["capped"].iloc[-1] == (kappa < 1)
    replayed = watch(run.rewound(0), 2000).batch.rates.mean(axis=0, dtype=float)
    assert table["sampled"].iloc[-1] == pytest.approx(run.task.violation(replayed), abs=1e-6)


def test_the_certificate_is_tight_while_no_price_touches_zero():
    end = certificate(runner_for(step_sizes="calm", kappa=5)).iloc[-1]
    assert end["certificate"] == pytest.approx(end["sampled"], abs=0.003)
