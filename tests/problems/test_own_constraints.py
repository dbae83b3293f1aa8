import jax.numpy as jnp
import numpy as np
import pytest

from ntk_game.errors import InputError
from ntk_game.evaluation.mixtures import shrunk, uniform
from ntk_game.evaluation.verdict.verdict import diagnose
from ntk_game.experiment import Experiment
from ntk_game.problems.rates import NEGATIVES, POSITIVES, Constraint, Convex, Linear, Rate, Slice
from ntk_game.training.driver import advance
from ntk_game.training.run import start

YOUNG = Slice("under 25", lambda split: split.rows["age"] < 25)
ALARMS = Rate("False alarms, under 25", YOUNG & NEGATIVES, 1, 0)
MISSED = Rate("Missed", POSITIVES, 0, 1)


def begin(*inequalities, **settings):
    own = [Constraint("Mine", inequalities)]
    return start(Experiment(constraint="none", **settings), own_constraints=own)


def by_hand(mixture):
    rows = mixture.run.dataset.train
    chance = mixture.chance_of_positive(rows.x)
    return chance[(rows.rows["age"] < 25) & (rows.z < 0)].mean(), 1 - chance[rows.z > 0].mean()


def test_a_curved_constraint_of_ones_own_is_enforced():
    both = Convex("Errors", [ALARMS, MISSED], lambda a, b: jnp.sqrt(a**2 + b**2 + 1e-9), 0.53)
    assert np.hypot(*by_hand(uniform(advance(begin(both, kappa=0))))) > 0.58
    run = advance(begin(both))
    assert 0.48 < np.hypot(*by_hand(uniform(run))) < 0.54
    assert np.hypot(*by_hand(shrunk(run))) <= 0.53 + 1e-5
    assert diagnose(run).met


def test_payoffs_need_not_be_zero_and_one():
    cost = Rate("Cost of an alarm", YOUNG & NEGATIVES, 3, -1)
    mixture = uniform(advance(begin(Linear("Budget", {cost: 1}, 0))))
    alarms, _ = by_hand(mixture)
    assert mixture.performance().rates == pytest.approx([3 * alarms - (1 - alarms)], abs=1e-5)
    assert 0.15 < alarms < 0.26


def rate_on(select, name="mine"):
    return Linear("Mine", {Rate("Mine", Slice(name, select), 1, 0): 1}, 0.5)


@pytest.mark.parametrize(
    ("inequalities", "message"),
    [
        ([], "needs an inequality"),
        ([Linear("Mine", {MISSED: -1}, 0)], "Negate"),
        ([Linear("Mine", {MISSED: 1}, np.nan)], "finite"),
        ([Linear("Mine", {Rate("Flat", POSITIVES, 1, 1): 1}, 0)], "differ"),
        ([Convex("Mine", [ALARMS, MISSED], lambda a, b: 1 - jnp.sqrt(a * b))], "increase"),
        ([Convex("Mine", [MISSED], jnp.sqrt)], "convex"),
        ([Convex("Mine", [MISSED], lambda a: -jnp.log(1 - a))], "margin"),
        ([Convex("Mine", [MISSED], np.exp)], "jax.numpy"),
        ([rate_on(lambda split: split.rows["age"])], "True or False"),
        ([rate_on(lambda split: split.rows["age"] > 200)], "have none"),
        ([rate_on(lambda split: split.z > 0), rate_on(lambda split: split.z < 0)], "Rename"),
    ],
)
def test_slips_are_refused_with_a_way_out(inequalities, message):
    with pytest.raises(InputError, match=message):
        begin(*inequalities)
