"""What holds for every model under every algorithm, and for one whose θ is a nested pytree."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from jax.flatten_util import ravel_pytree

import ntk_game as ntk
from ntk_game.compiled import compile_log, pytree
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import history, multipliers
from ntk_game.export.run_file import read_run, run_bytes
from ntk_game.models.model import model_class
from ntk_game.models.relu.network import Network
from ntk_game.models.two_layer import TwoLayer
from ntk_game.parts import ALGORITHMS, MODELS
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.training.algorithm import algorithm_class
from ntk_game.training.driver import advance
from ntk_game.training.run import start

SMALL = {"data": "loans", "width": 12, "steps": 120, "inner_steps": 20, "radius": 1.5}


@pytree
class BothLayers(TwoLayer):
    """Smooth units, whose biases and output weights are trained too."""

    def origin(self):
        row = np.zeros(self.width, np.float32)
        return {"hidden": (super().origin(), row), "output": row}

    def restart(self, key):
        return self.origin() | {"hidden": (super().restart(key), jnp.zeros(self.width))}

    def outputs(self, theta, x):
        weights, biases = theta["hidden"]
        return jnp.tanh(x @ (self.initial + weights) + biases) @ (self.output + theta["output"])


@pytest.fixture(autouse=True)
def nested_model(monkeypatch):
    part = SimpleNamespace(title="Both layers", load=lambda: BothLayers)
    monkeypatch.setitem(MODELS, "both-layers", part)


def flat(tree):
    return np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(tree)]).astype(float)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("model", [*MODELS, "both-layers"])
@pytest.mark.slow
def test_every_model_trains_under_every_algorithm(model, algorithm):
    experiment = ntk.Experiment(**SMALL, model=model, algorithm=algorithm)
    if algorithm_class(experiment).has_rounds and not model_class(experiment).has_weights:
        with pytest.raises(ntk.InputError, match=f"model cannot be '{model}'"):
            start(experiment)
        return
    fresh = start(experiment)
    whole = advance(fresh)

    assert history(whole).loss[-1] < history(whole).loss[0]
    assert 0 < drift(whole).distance.max() <= 1.5 * 1.0001
    assert drift(whole).mean_error.any() != whole.model.is_linear
    assert multipliers(whole).inequalities.min() >= 0 < multipliers(whole).inequalities.max()

    stopped = advance(fresh, 47)
    for copy in (stopped, read_run(run_bytes(stopped)), pickle.loads(pickle.dumps(stopped))):
        np.testing.assert_array_equal(flat(advance(copy).state), flat(whole.state))

    compiled_before = compile_log.count
    other = advance(start(experiment.replace(radius=0.5, kappa=0.2, eta_lambda=0.1, seed=1)))
    assert compile_log.count == compiled_before
    assert drift(other).distance.max() <= 0.5 * 1.0001

    assert ntk.Trained(whole).figure("error").data


@pytest.mark.parametrize("model", ["network", "linearized", "both-layers"])
def test_a_models_gradient_and_errors_match_their_definitions(model):
    run = advance(start(ntk.Experiment(**SMALL, model=model)))
    theta, unravel = ravel_pytree(run.state.theta)
    x = run.dataset.test.x[:200]

    def outputs(flat_theta):
        return run.model.outputs(unravel(flat_theta), x)

    first, now = (np.asarray(jax.jacobian(outputs)(at), float) for at in (0 * theta, theta))
    slopes = np.linspace(-1, 1, len(x), dtype=np.float32)
    scores, pull_back = run.model.forward(run.state.theta, x, slice(None))
    np.testing.assert_allclose(scores, outputs(theta), atol=1e-5)
    np.testing.assert_allclose(flat(pull_back(slopes)), slopes @ now, atol=1e-4)

    error = outputs(theta) - (outputs(0 * theta) + first @ np.asarray(theta))
    found = run.model.errors_at(run.state.theta, x, lambda: None)
    assert found.distance == pytest.approx(np.linalg.norm(theta), rel=1e-5)
    np.testing.assert_allclose(found.output, error, atol=1e-5)
    np.testing.assert_allclose(run.model.linearization_error(run.state.theta, x), error, atol=1e-5)
    np.testing.assert_allclose(found.squared_gradient, ((now - first) ** 2).sum(axis=1), atol=1e-5)


def test_a_sweep_measures_a_nested_theta():
    cells = ntk.sweep("loans", model="both-layers", widths=[8, 512], radius=1, seeds=1, steps=100)
    random = cells.tables["cells"].query("direction == 'random'")
    assert random["distance"].tolist() == pytest.approx([1, 1])
    assert random["mean_abs_error"].iloc[1] < random["mean_abs_error"].iloc[0]


@pytree
class Louder(Network):
    @staticmethod
    def output_scale(width):
        return 3 / width


def test_the_closed_forms_follow_the_output_scale():
    x = start(ntk.Experiment(**SMALL)).dataset.test.x[:200]
    network, louder = (kind.create(x, 36, 0) for kind in (Network, Louder))
    theta = np.full(network.initial.shape, 0.2, np.float32)

    def errors(model):
        (random,) = model.random_errors([36], [3.0], 0, x, lambda: None)
        (worst,) = model.worst_errors([3.0], x, lambda: None)
        trained = model.errors_at(theta, x, lambda: None)
        return np.array(
            [random.output, worst.output, trained.output, model.linearization_error(theta, x)]
        )

    assert errors(network).any(axis=1).all()
    np.testing.assert_allclose(errors(louder), errors(network) / 2, rtol=1e-4, atol=1e-7)


def test_a_run_with_another_model_is_measured_and_trained_as_that_model():
    run = start(ntk.Experiment(**SMALL))
    history(advance(run))
    swapped = advance(replace(run, model=run.model.linearized()))
    direct = advance(start(run.experiment.replace(model="linearized")))
    np.testing.assert_array_equal(history(swapped).loss, history(direct).loss)
    trained = advance(run)
    assert (history(trained).loss != history(replace(trained, model=swapped.model)).loss).any()


@pytest.mark.slow
def test_a_trained_model_crosses_to_another_process():
    trained = ntk.train(constraint=",".join(CATALOGUE), width=8, steps=100, checkpoints=5)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = pool.submit(ntk.Trained.table, trained).result()
        decided = pool.submit(ntk.Trained.predict, trained, trained.dataset.test.rows).result()
    pd.testing.assert_frame_equal(there, trained.table())
    pd.testing.assert_frame_equal(decided, trained.predict(trained.dataset.test.rows))
