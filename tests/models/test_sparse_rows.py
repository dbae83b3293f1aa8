"""Skipping the zeros, against a plain float64 network."""

import jax
import numpy as np
import pytest

from ntk_game.compiled import as_leaf
from ntk_game.evaluation.history import history
from ntk_game.models.model import scores_of
from ntk_game.models.relu.network import Network
from ntk_game.models.scaled import Scaled
from ntk_game.models.sparse_rows import SparseRows, sparse_if_quicker


def ragged_rows(random):
    """From no entry in a row to about a dozen."""
    x = random.standard_normal((700, 90), np.float32) * (random.random((700, 90)) < 0.06)
    x[3] = 0
    return x


@pytest.mark.parametrize("width", [2, 201, 256])
def test_every_gated_model_scores_sparse_rows_as_the_formula_does(width):
    random = np.random.default_rng(width)
    x = ragged_rows(random)
    rows = sparse_if_quicker(jax.device_put(x))
    assert isinstance(rows, SparseRows)

    network = Network.draw(90, width, 0)
    theta = random.normal(0, 0.1, (90, width)).astype(np.float32)
    before = x @ np.asarray(network.initial, float)
    push = x @ theta.astype(float)
    hidden = {
        network: np.maximum(before + push, 0),
        network.linearized(): (before + push) * (before > 0),
        Scaled(network, as_leaf(0.5)): np.maximum(before, 0) / 2 + np.maximum(before / 2 + push, 0),
    }
    for model, expected in hidden.items():
        assert model.takes_sparse_rows
        scores = scores_of(model, theta, rows)
        np.testing.assert_allclose(scores, expected @ np.asarray(network.output), atol=1e-5)


def test_rows_of_numbers_stay_as_they_are():
    x = jax.device_put(np.random.default_rng(0).standard_normal((50, 30), np.float32))
    assert sparse_if_quicker(x) is x


@pytest.mark.parametrize("model", ["network", "infinite"])
def test_a_history_on_categories_agrees_with_the_dense_scores(fresh, model):
    run = fresh(model=model, steps=200).run()
    assert isinstance(run.task.quick_inputs["test"], SparseRows)
    test = run.dataset.test
    margins = test.z * scores_of(run.model, run.state.theta, test.x)
    found = history(run, "test")
    assert found.loss[-1] == pytest.approx(np.logaddexp(0, -margins).mean(), rel=1e-5)
    assert found.accuracy[-1] == pytest.approx(np.mean(margins > 0))
