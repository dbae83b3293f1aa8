from dataclasses import replace

import pytest

from ntk_game.analysis.bench import Bench
from ntk_game.data.table import Memo
from ntk_game.experiment import Experiment


@pytest.fixture(scope="session")
def fresh():
    """A bench on which nothing has been computed yet."""

    def bench(**settings):
        shared = Bench.of(Experiment(**settings))
        return replace(shared, table=replace(shared.table, memo=Memo()))

    return bench
