"""The adversaries that keep to one θ, against plain float64 networks and a brute-force search."""

import numpy as np
import pytest
from scipy import optimize

from ntk_game.models.relu.network import Network, random_direction
from ntk_game.models.relu.search import Move, climb, search
from tests.models.test_relu import slowly, unit_rows, worst_case


def nothing():
    pass


def searched(network, x, radius):
    return search(np.asarray(network.initial).T, np.sign(network.output), x, radius, nothing)


def mean_square(network, moves, x):
    return np.mean(slowly(network, moves.astype(float), x)[0] ** 2)


def test_a_one_sided_move_is_the_random_one_on_the_positive_neurons():
    network, x = Network.draw(5, 300, 4), unit_rows(200, 5)
    moves = random_direction(5, 300, 4) * (np.asarray(network.output) > 0)[:, None]
    (found,) = network.one_sided_errors([2], 4, x, nothing)
    expected, _ = slowly(network, 2 * moves.astype(float) / np.linalg.norm(moves.astype(float)), x)
    np.testing.assert_allclose(found.output, expected, rtol=1e-5, atol=1e-9)
    assert expected.min() > -1e-12


@pytest.mark.parametrize("seed", range(12))
def test_the_searched_move_is_in_the_ball_and_under_the_worst_case_at_every_row(seed):
    random = np.random.default_rng(seed)
    features, width = random.integers(2, 12), int(2 ** random.uniform(0, 9))
    radius, rows = 10 ** random.uniform(-3, 2), random.integers(1, 300)
    network = Network.draw(features, width, seed)
    x = unit_rows(50, features, seed + 100)
    found = network.searched_errors(radius, unit_rows(rows, features, seed), x, nothing)
    assert found.distance == pytest.approx(radius, rel=1e-5)
    assert (np.abs(found.output) <= 1.0001 * worst_case(network, x, radius)[0] + 1e-7).all()


def test_no_step_of_the_ascent_loses_ground():
    network, x = Network.draw(4, 200, 0), unit_rows(500, 4)
    weights = np.asarray(network.initial).T
    neurons = np.flatnonzero(network.output > 0)
    move = Move(neurons, unit_rows(len(neurons), 4, 1) / 10)
    values = []
    for _ in range(8):
        moves = np.zeros_like(weights)
        moves[move.neurons] = move.steps
        values.append(mean_square(network, moves, x))
        move = climb(weights, move, x, 1, nothing)
    assert (np.diff(values) > 0).all()


def test_on_one_repeated_row_the_search_finds_the_exact_worst_case():
    network, x = Network.draw(6, 2000, 1), unit_rows(1, 6).repeat(10, axis=0)
    exact = worst_case(network, x, 1)[0][0] ** 2
    assert mean_square(network, searched(network, x, 1), x) == pytest.approx(exact, rel=0.02)


def test_the_search_matches_a_global_optimiser_on_a_tiny_network():
    network, x = Network.draw(2, 4, 3), unit_rows(100, 2)

    def loss(flat):
        return -mean_square(network, flat.reshape(4, 2) / np.linalg.norm(flat), x)

    best = -optimize.differential_evolution(loss, [(-1, 1)] * 8, rng=0, maxiter=40).fun
    assert mean_square(network, searched(network, x, 1), x) > 0.98 * best
