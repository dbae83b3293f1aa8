"""Whatever is drawn over a measurement as a proved bound lies over it, for every constraint."""

import pytest

from ntk_game.experiment import Experiment
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.runner.runner import Runner
from ntk_game.studies.guarantees import bounds as guarantees
from ntk_game.studies.guarantees.certificate import certificate

pytestmark = pytest.mark.slow

PROVED = {
    "excess_loss": ("proposition", "corrected"),
    "violation": ("sharper", "proposition", "corrected"),
}


@pytest.mark.parametrize(
    "steps",
    [{"step_sizes": "theorem-corrected"}, {"step_sizes": "calm"}, {"eta_xi": 0, "eta_lambda": 2}],
)
@pytest.mark.parametrize("constraint", CATALOGUE)
def test_measurements_lie_under_their_bounds(constraint, steps):
    runner = Runner.of(Experiment(constraint=constraint, width=8, steps=1000, seed=1, **steps))
    regrets = guarantees.regrets(runner)
    for player in ("theta", "xi", "lam"):
        assert regrets[player] <= regrets[f"{player}_bound"]
    promises = guarantees.promises(runner)
    for quantity, kinds in PROVED.items() if "excess_loss" in promises else ():
        for kind in kinds:
            assert promises[quantity] <= promises[f"{quantity}_{kind}"] + 1e-5
    vouched = certificate(runner)
    assert (vouched["sampled"] <= vouched["certificate"] + 1e-5).all()
