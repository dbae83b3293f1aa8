import numpy as np
import pytest

import ntk_game as ntk
from ntk_game.evaluation.drift import PROBE_ROWS, drift
from ntk_game.evaluation.history import history, multipliers
from ntk_game.evaluation.mixtures import checkpoint_scores, uniform
from ntk_game.experiment import Experiment
from ntk_game.models.relu.network import Network
from ntk_game.training.driver import advance, next_moves
from ntk_game.training.run import start
from tests.training import reference


def weights(run):
    a0 = np.asarray(run.model.initial, float).T
    return (
        a0 + np.asarray(run.state.theta, float).T,
        a0,
        np.sign(np.asarray(run.model.output, float)),
    )


@pytest.mark.parametrize(
    ("loss", "batch_size", "radius", "kappa", "slack"),
    [("cross-entropy", 4, 10, 1, 0), ("hinge", 1, 0.3, 0.05, 0), ("cross-entropy", 4, 0.5, 1, 0.1)],
)
def test_steps_match_a_transcription_of_the_equations(loss, batch_size, radius, kappa, slack):
    etas = {"eta_theta": 0.4, "eta_xi": 0.3, "eta_lambda": 0.2}
    shared = {"loss": loss, "radius": radius, "kappa": kappa, "slack": slack}
    run = start(Experiment(width=9, batch_size=batch_size, seed=3, **shared, **etas))
    a, a0, b = weights(run)
    xi, lam, train = (reference.LOW + reference.HIGH) / 2, np.zeros(6), run.dataset.train
    for batches in run.batches.draw(0, 40):
        a, xi, lam = reference.step(
            a,
            xi,
            lam,
            a0=a0,
            b=b,
            x=train.x,
            z=train.z,
            batches=batches,
            etas=list(etas.values()),
            **shared,
        )
    run = advance(run, 40)
    order = [0, 3, 2, 1]  # the product lists rates as its inequalities first use them
    assert lam.max() > 0.01
    np.testing.assert_allclose(weights(run)[0], a, atol=1e-5)
    np.testing.assert_allclose(run.state.xi, xi[order], atol=1e-5)
    np.testing.assert_allclose(
        run.state.multipliers.joined(), [*lam[:2], *lam[2:][order]], atol=1e-5
    )


def test_each_batch_comes_evenly_from_its_own_distribution():
    run = start(Experiment())
    drawn, train = run.batches.draw(0, 2000), run.dataset.train
    for group in (0, 1):
        members = np.flatnonzero((train.group == group) & (train.z > 0))
        rows, counts = np.unique(drawn[:, 1 + group], return_counts=True)
        np.testing.assert_array_equal(rows, members)
        assert counts.var() == pytest.approx(counts.mean(), rel=0.25)  # as for Poisson counts


def test_initialisation_has_the_papers_distribution():
    network = Network.draw(features=19, width=20_000, seed=1)
    assert np.var(network.initial) == pytest.approx(1 / 19, rel=0.01)
    np.testing.assert_allclose(np.abs(network.output), 20_000**-0.5, rtol=1e-6)
    assert abs(np.sign(network.output).mean()) < 0.03


def test_scores_and_linearization_error_match_their_definitions():
    run = advance(start(Experiment(data="loans", width=12, steps=300)))
    (a, a0, b), x = weights(run), run.dataset.test.x[:PROBE_ROWS]
    y = np.array([reference.output(a, b, row) for row in x])
    error = y - [reference.linearized_output(a, a0, b, row) for row in x]
    np.testing.assert_allclose(checkpoint_scores(run, -1, x), y, atol=1e-5)
    expected = np.linalg.norm(a - a0), np.abs(error).mean(), np.sqrt(np.mean(error**2))
    np.testing.assert_allclose([series[-1] for series in drift(run)], expected, rtol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_every_player_stays_in_its_set(seed):
    radius, kappa, *etas = 10 ** np.random.default_rng(seed).uniform(-3, 3, 5)
    named = dict(zip(("eta_theta", "eta_xi", "eta_lambda"), etas, strict=True))
    run = advance(start(Experiment(data="loans", steps=400, radius=radius, kappa=kappa, **named)))
    xi, problem = np.array([c.state.xi for c in run.checkpoints]), run.task.problem
    assert drift(run).distance.max() <= radius * 1.0001
    assert 0 <= multipliers(run).joined().min() <= multipliers(run).joined().max() <= kappa * 1.0001
    assert ((np.asarray(problem.low) <= xi) & (xi <= np.asarray(problem.high))).all()
    assert np.isfinite(history(run).loss).all()


def test_a_mixture_averages_decisions_and_not_scores():
    run = advance(start(Experiment(data="loans", steps=400, step_sizes="oscillating")))
    mixture, test = uniform(run), run.dataset.test
    right = [(checkpoint_scores(run, i, test.x) > 0) == (test.z > 0) for i in mixture.members]
    assert run.checkpoints[mixture.members[0]].step == 42
    assert mixture.performance("test").accuracy == pytest.approx(np.mean(right), abs=1e-12)


def test_slow_motion_shows_the_step_that_is_taken():
    run = advance(start(Experiment(data="loans")), 120)
    after, (_, bookkeeper, referee) = advance(run, 1).state, next_moves(run)
    for move, values in ((bookkeeper, after.xi), (referee, after.multipliers.joined())):
        shown = [float(sums.split()[-1]) for _, sums in move.lines]
        np.testing.assert_allclose(shown, values, atol=6e-5)


@pytest.mark.slow
def test_compas_gap_closes_without_losing_accuracy():
    def mean(kappa, classifier, read):
        found = [ntk.train(kappa=kappa, seed=seed).results() for seed in range(10)]
        return np.mean([read(result["classifiers"][classifier]) for result in found])

    def gap(figures):
        return np.ptp([group["tpr"] for group in figures["train"]["groups"].values()])

    assert mean(0, "last", gap) > 0.2
    for classifier, most in (("uniform", 0.01), ("shrunk", 0.005)):
        assert mean(1, classifier, gap) <= most
        assert mean(1, classifier, lambda figures: figures["test"]["accuracy"]) >= 0.665


@pytest.mark.parametrize("rows", [100, 3000])
def test_scores_of_few_features_match_the_formula_for_few_rows_and_for_many(rows):
    random = np.random.default_rng(0)
    network = Network.draw(3, 37, seed=0)
    x, theta = (random.standard_normal(shape, np.float32) for shape in ((rows, 3), (3, 37)))
    expected = np.maximum(x @ (np.asarray(network.initial) + theta), 0) @ np.asarray(network.output)
    np.testing.assert_allclose(network.scores(theta, x), expected, atol=1e-5)


def test_a_price_set_by_hand_is_a_fixed_penalty_on_the_first_gap():
    shared = {"loss": "cross-entropy", "radius": 10, "kappa": 1, "slack": 0}
    run = start(Experiment(width=9, batch_size=4, start_price=0.3, eta_lambda=0, **shared))
    a, a0, b = weights(run)
    xi = (reference.LOW + reference.HIGH) / 2
    lam = np.array([0.3, 0, *(0.3 * reference.G[0])])
    rows = {"x": run.dataset.train.x, "z": run.dataset.train.z}
    for batches in run.batches.draw(0, 40):
        a, xi, lam = reference.step(
            a, xi, lam, a0=a0, b=b, batches=batches, etas=[0.5, 0.3, 0], **rows, **shared
        )
    run = advance(run, 40)
    np.testing.assert_allclose(weights(run)[0], a, atol=1e-5)
    np.testing.assert_allclose(run.state.multipliers.inequalities, [0.3, 0])


@pytest.mark.parametrize(
    "settings",
    [
        {"kappa": 0.1},
        {"kappa": 0},
        {"constraint": "g-mean"},
        {"constraint": "none", "objective": "h-mean"},
    ],
)
def test_a_starting_price_stays_under_the_cap(settings):
    run = start(Experiment(data="loans", width=4, start_price=5, **settings))
    prices = run.state.multipliers
    assert np.all(prices.inequalities[:1] == np.float32(run.experiment.kappa))
    assert 0 <= prices.joined().min() <= prices.joined().max() <= np.float32(run.experiment.kappa)
