from math import floor

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial import KDTree

from ntk_game.studies.dual_ascent.duality import Duality
from ntk_game.studies.dual_ascent.toy_problem import ToyProblem, objective
from tests.training.reference import needs_multipliers

_random = np.random.default_rng(0)
TOYS = [ToyProblem(int(_random.integers(2, 200)), _random.uniform(0.26, 0.98)) for _ in range(200)]


def test_search_finds_the_closed_forms():
    for toy in TOYS:
        n, c = toy.intervals, toy.ceiling
        below, above = floor(n * c) / n, (floor(n * c) + 1) / n
        price = 1 - (below + above) / 2
        assert toy.best_price == pytest.approx(price)
        assert toy.minimisers(toy.best_price) == pytest.approx([below, above])
        assert toy.primal_optimum == pytest.approx((1 - below) ** 2 / 2)
        assert toy.gap == pytest.approx((c - below) * price)
        assert toy.deviation == pytest.approx(max(c - below, above - c))


@pytest.mark.parametrize("toy", TOYS[:10])
@needs_multipliers
def test_the_bounds_constants_are_what_their_definitions_give(toy):
    """ν by search, and the multiplier of the tightened convex problem by SciPy."""
    anywhere = np.linspace(0, 1, 100_001)
    nu = KDTree(toy.models[:, None]).query(anywhere[:, None])[0].max()
    tightened = {"type": "ineq", "fun": lambda phi: toy.ceiling - nu - phi}
    solved = minimize(lambda phi: objective(phi[0]), [0], method="SLSQP", constraints=tightened)
    assert toy.gamma_1 == pytest.approx(nu * (1 + solved.multipliers[0]), rel=0.005)

    # Strong convexity: a φ whose Lagrangian is within ν(1 + λ*) of the least lies this near it.
    lagrangian = toy.lagrangian(wide := np.linspace(-2, 3, 500_001), toy.best_price)
    near = wide[lagrangian <= lagrangian.min() + nu * (1 + toy.best_price)]
    assert toy.sharper_bound == pytest.approx(np.ptp(near), rel=0.005)
    assert toy.gamma_2 == pytest.approx(np.ptp(near) * (1 + toy.best_price / 2), rel=0.005)


def test_every_bound_holds():
    prices = np.linspace(0, 1.2, 200)
    for toy in [
        *TOYS,
        ToyProblem(2, 0.26),
        ToyProblem(2, 0.5),
        ToyProblem(1024, 0.98),
        ToyProblem(10, 0.3),
    ]:
        assert 0 <= toy.gap <= toy.gamma_1
        assert toy.deviation <= toy.sharper_bound <= toy.gamma_2
        assert toy.objective_deviation <= toy.objective_bound
        assert (toy.convex_dual(prices) <= toy.dual(prices) + 1e-15).all()
        assert toy.dual(prices).max() <= toy.dual_optimum + 1e-12


def test_a_model_on_the_limit_leaves_no_gap():
    assert ToyProblem(10, 0.3).gap == 0


def test_a_worked_example(hiring):
    numbers = Duality(grid=10, ceiling=0.482).report(hiring).numbers
    expected = {
        "best_price": 0.55,
        "infeasible_fraction": 0.82,
        "gap": 0.0451,
        "gamma_1": 0.0784,
        "deviation": 0.082,
        "sharper_bound": 0.787,
        "gamma_2": 1.004,
    }
    assert {name: numbers[name] for name in expected} == pytest.approx(expected, rel=1e-3)
    assert numbers["slopes"] == pytest.approx({"deviation": 1, "gamma_2": 0.5}, abs=0.06)


def test_ascent_is_infeasible_as_often_as_it_takes_to_average_c():
    toy = ToyProblem(5, 0.47)
    late = toy.ascend(0.1, 3000)[1][1000:]
    assert np.mean(late > 0.47) == pytest.approx(5 * (0.47 - 0.4), abs=0.002)
    assert late.mean() == pytest.approx(0.47, abs=0.001)


@needs_multipliers
def test_rich_models_reach_scipys_solution_of_the_convex_problem():
    limit = {"type": "ineq", "fun": lambda phi: 0.42 - phi}
    solved = minimize(lambda phi: objective(phi[0]), [0], method="SLSQP", constraints=limit)
    toy = ToyProblem(1024, 0.42)
    prices, chosen = toy.ascend(0.2, 200)
    assert (chosen[-1], prices[-1]) == pytest.approx((*solved.x, *solved.multipliers), abs=1e-3)
    assert toy.convex_dual(solved.multipliers[0]) == pytest.approx(solved.fun)
