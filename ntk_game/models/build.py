"""Make the model that an experiment asks for."""

from jax import Array

from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.models.model import Model
from ntk_game.models.relu.infinite import Infinite
from ntk_game.models.relu.network import Network


def build_model(experiment: Experiment, inputs: Array) -> Model:
    """``inputs`` are the rows that training may draw."""
    network = Network.create(inputs.shape[1], experiment.width, experiment.seed)
    if experiment.model != "infinite":
        return network.linearized() if experiment.model == "linearized" else network
    if experiment.algorithm != "game":
        raise InputError(
            "model cannot be 'infinite' under dual ascent, whose inner solver works weight by "
            "weight. Choose the game, or the linearized model."
        )
    return Infinite.create(network, inputs)
