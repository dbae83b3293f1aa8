"""Make the model that an experiment asks for."""

from jax import Array

from ntk_game.experiment import Experiment
from ntk_game.models.model import Model
from ntk_game.models.network import Network


def build_model(experiment: Experiment, inputs: Array) -> Model:
    """``inputs`` are the rows that training may draw."""
    network = Network.create(inputs.shape[1], experiment.width, experiment.seed)
    return network.linearized() if experiment.model == "linearized" else network
