import json
from dataclasses import replace

import jax
import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, rel_entr

from ntk_game.compiled import compile_log, compiled
from ntk_game.errors import InputError
from ntk_game.evaluation.history import history, multipliers
from ntk_game.evaluation.mixtures import best, uniform
from ntk_game.experiment import Experiment
from ntk_game.problems.rates import Constraint, FlipRate, Linear
from ntk_game.runner.runner import Runner
from ntk_game.training.driver import advance, watch
from ntk_game.training.dual_ascent.full_batch import FullBatch
from ntk_game.training.run import start
from tests.training.reference import needs_multipliers


def begin(hiring, **settings):
    return start(hiring.experiment.replace(**settings), hiring.table, hiring.own_constraints)


def plain_scores(run, theta):
    """(1 + F, n) scores of every row and every flip, in float64."""
    rows, first = run.task.rows["train"], np.asarray(run.model.initial, float)
    x = np.asarray(rows.inputs, float)
    inputs = x @ (first + theta.reshape(first.shape))
    gates = (x @ first if run.experiment.model == "linearized" else inputs) > 0
    return ((inputs * gates) @ np.asarray(run.model.output, float)).reshape(-1, len(rows.labels))


def plain_loss(run, theta):
    return np.logaddexp(0, -run.dataset.train.z * plain_scores(run, theta)[0]).mean()


def plain_divergences(run, theta):
    p, *flipped = expit(plain_scores(run, theta))
    return np.array([(rel_entr(p, q) + rel_entr(1 - p, 1 - q)).mean() for q in flipped])


def test_gradient_on_distinct_rows_is_that_of_every_row(hiring):
    run = begin(hiring, constraint="counterfactual,recall")
    random, batch = np.random.default_rng(1), run.batches
    theta = random.normal(size=run.state.theta.shape).astype(np.float32)
    prices = np.float32([0.3, 2, 1, 3, 0.5])
    positive = run.dataset.train.z > 0

    def lagrangian(theta):
        hinge = np.maximum(0, 1 - plain_scores(run, theta)[0, positive]).mean()
        return plain_loss(run, theta) + prices @ [hinge, *plain_divergences(run, theta)]

    gradient, rates = compiled(FullBatch.gradient)(
        batch, run.model, run.task.problem, theta, prices
    )
    nudges = 1e-7 * np.eye(theta.size)
    expected = [
        (lagrangian(theta.ravel() + e) - lagrangian(theta.ravel() - e)) / 2e-7 for e in nudges
    ]
    missed = np.mean(plain_scores(run, theta)[0, positive] <= 0)
    np.testing.assert_allclose(np.ravel(gradient), expected, atol=1e-6)
    np.testing.assert_allclose(rates, [missed, *plain_divergences(run, theta)], atol=1e-6)
    assert batch.rows.length <= 2 * 4 * 30 < len(run.task.rows["train"].inputs)


def assert_matches_scipy(hiring, ceiling, **settings):
    run = advance(begin(hiring, model="linearized", steps=8000, inner_steps=80, **settings))
    radius = run.experiment.radius
    solved = minimize(
        lambda theta: plain_loss(run, theta),
        np.zeros(run.state.theta.size),
        method="SLSQP",
        constraints=[
            {"type": "ineq", "fun": lambda theta: ceiling - plain_divergences(run, theta)},
            {"type": "ineq", "fun": lambda theta: radius**2 - theta @ theta},
        ],
        options={"ftol": 1e-12, "maxiter": 1000},
    )
    assert solved.success
    assert (solved.multipliers[:2] > 0.02).all()
    np.testing.assert_allclose(
        run.state.multipliers.joined(), solved.multipliers[:-1], rtol=0.02, atol=1e-3
    )
    assert history(run).loss[-1] == pytest.approx(solved.fun, abs=2e-5)
    assert history(run).rates[-1].max() == pytest.approx(ceiling, rel=0.02)
    assert run.state.residual < 1e-4
    return run


@needs_multipliers
def test_a_convex_problem_has_scipys_optimum_and_multipliers(hiring):
    """KL to a fair coin is convex in a score under 1.54, and the linearization is linear in θ."""
    encoder = hiring.dataset.encoder

    def unsure_of(sex):
        def erase(rows):
            return encoder.encode(rows) * np.float32(rows[["sex"]] != sex)

        return Linear(sex, {FlipRate(sex, erase, (0, 1)): 1}, 0.002)

    convex = replace(hiring, own_constraints=(Constraint("Unsure", list(map(unsure_of, "fm"))),))
    run = assert_matches_scipy(convex, 0.002, constraint="none", radius=1, eta_lambda=200)
    # No θ in the ball moves a score by more than the radius.
    assert np.abs(plain_scores(run, run.model.origin())).max() + 1 < 1.54


@needs_multipliers
def test_counterfactual_fairness_has_scipys_optimum_and_multipliers(hiring):
    assert_matches_scipy(hiring, 0.003, slack=0.003, radius=4, eta_lambda=40)


def test_a_checkpoint_holds_the_solved_model_with_the_prices_it_was_solved_at(hiring):
    run = hiring.using(eta_lambda=50, kappa=0.001).run()
    lam, outer = multipliers(run).joined(), run.task.outer(history(run).rates)
    assert not lam[:2].any()
    np.testing.assert_allclose(lam[2:], np.maximum(lam[1:-1] + 50 * outer[1:-1], 0), atol=1e-4)
    assert lam.max() > 1, "κ is no cap"
    values = history(run).loss + (lam * outer).sum(axis=1)
    assert best(run).members == [2 + np.argmax(values[2:])]


def test_the_residual_is_the_projected_gradient_at_the_checkpoint(hiring):
    run = hiring.using(radius=2).run()
    theta, lam = np.asarray(run.state.theta), np.asarray(run.state.multipliers.joined())
    gradient, _ = compiled(FullBatch.gradient)(run.batches, run.model, run.task.problem, theta, lam)
    moved = theta - np.asarray(gradient)
    projected = moved * min(1, 2 / np.linalg.norm(moved))
    assert run.state.residual == pytest.approx(np.linalg.norm(theta - projected), rel=0.01)
    assert hiring.using(radius=2, inner_steps=100).run().state.residual < run.state.residual / 2


@pytest.mark.parametrize("inner_start", ["fresh", "warm"])
def test_cutting_inside_an_inner_solve_changes_no_bit(hiring, inner_start):
    whole = advance(run := begin(hiring, inner_start=inner_start, changes="50:radius:3"))
    for steps in (1, 18, 1, 1, 37, 142):
        run = advance(run, steps)
    assert [c.step for c in run.checkpoints] == list(range(0, 201, 20))
    jax.tree.map(np.testing.assert_array_equal, run.state, whole.state)


def test_only_a_fresh_round_forgets_the_last_solution(hiring):
    def jump(inner_start):
        solved = advance(begin(hiring, inner_start=inner_start, eta_theta=0.01), 20)
        return np.linalg.norm(advance(solved, 1).state.theta - solved.state.theta)

    assert jump("warm") < 0.02 < 1 < jump("fresh")


def test_prices_stand_still_within_a_round(hiring):
    lam = watch(begin(hiring), 60).multipliers.joined().reshape(3, 20, -1)
    assert (lam == lam[:, :1]).all()
    assert lam[2].any()


def test_steps_left_over_keep_the_last_solution(hiring):
    np.testing.assert_array_equal(
        hiring.using(steps=213).run().state.theta, hiring.run().state.theta
    )


def test_sliders_and_seeds_compile_nothing(hiring):
    advance(begin(hiring), 1)
    before = compile_log.count
    for settings in (
        {"seed": 1},
        {"seed": 2},
        {"radius": 3},
        {"kappa": 0},
        {"slack": 0.01},
        {"steps": 77},
        {"inner_steps": 7},
        {"inner_start": "warm"},
        {"eta_theta": 1},
        {"eta_lambda": 2},
    ):
        advance(begin(hiring, **settings), 1)
    assert compile_log.count == before


@pytest.mark.parametrize(
    "settings",
    [
        {"steps": 1},
        {"inner_steps": 2},
        {"inner_steps": 10_000},
        {"radius": 0.001},
        {"radius": 1000, "eta_theta": 1000, "eta_lambda": 1000},
        {"target": 0},
        {"target": 1},
        {"eta_theta": 0, "eta_lambda": 0},
        {"constraint": "none"},
        {"width": 1, "loss": "hinge"},
    ],
    ids=str,
)
def test_the_ends_of_each_control_stay_finite_and_in_the_ball(hiring, settings):
    run = hiring.using(**settings).run()
    assert all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(run.state))
    assert np.linalg.norm(run.state.theta) <= run.experiment.radius * (1 + 1e-5)


def test_kappa_zero_is_unconstrained(hiring):
    run = hiring.using(kappa=0).run()
    assert not multipliers(run).joined().any()
    assert run.task.violation(history(run).rates)[1:].min() > 0.01


@pytest.mark.parametrize("constraint", ["equal-opportunity", "demographic-parity", "recall"])
def test_linear_rate_constraints_are_met_without_swinging(constraint):
    experiment = Experiment(
        algorithm="dual-ascent", constraint=constraint, width=16, steps=2000, inner_steps=40
    )
    run = Runner.of(experiment).run()
    violations, mixture = run.task.violation(history(run).rates), uniform(run)
    assert violations[1] > 0.15 > 0.08 > violations[25:].max()
    assert run.task.violation(mixture.performance().rates) < 0.01
    assert mixture.performance("test").accuracy > 0.63


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"constraint": "g-mean"}, "linear in their rates"),
        ({"objective": "h-mean"}, "loss as its objective"),
        ({"model": "infinite"}, "under dual ascent"),
        ({"width": 20_000, "constraint": "counterfactual"}, "The most is"),
    ],
)
def test_what_it_cannot_run_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        start(Experiment(algorithm="dual-ascent", data="compas", **{"width": 8} | settings))


@pytest.mark.slow
def test_the_command_meets_the_constraint_at_little_cost(cli):
    words = ["train", "--algorithm", "dual-ascent", "--constraint", "counterfactual", "--width", 64]
    fair, free = (
        json.loads(cli(*words, *more, "--json")[1])["classifiers"]["uniform"]
        for more in ([], ["--kappa", 0, "--steps", 300])
    )
    assert fair["train"]["violation"] < 0.0005 < 0.005 < free["train"]["violation"]
    assert fair["test"]["accuracy"] > free["test"]["accuracy"] - 0.015
