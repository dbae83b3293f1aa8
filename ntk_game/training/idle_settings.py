"""Which settings a run has no use for."""

from ntk_game.experiment import Experiment
from ntk_game.models.model import model_class
from ntk_game.parts import ALGORITHMS, REFEREES
from ntk_game.problems.levels import named_constraints
from ntk_game.scale import Scale
from ntk_game.training.algorithm import algorithm_class


def idle_settings(experiment: Experiment) -> list[str]:
    """A sentence for each other setting that is given and changes nothing in a training run."""
    names = [name for name, _ in named_constraints(experiment)]
    reasons = idle_for_algorithm(experiment)
    if "counterfactual" not in names:
        reasons["flips"] = "only the counterfactual constraint uses it"
    if experiment.objective == "loss" and names == ["counterfactual"]:
        reasons["surrogates"] = "the counterfactual constraint is smooth and needs none"
    if model_class(experiment).is_linear:
        reasons |= dict.fromkeys(Scale._fields, "a linear model is the same at every α")
    given = experiment.differences()
    return [f"{name} has no effect here: {why}." for name, why in reasons.items() if name in given]


def idle_for_algorithm(experiment: Experiment) -> dict[str, str]:
    """Each setting that this experiment's algorithm and referee do not read, with why."""
    chosen = algorithm_class(experiment)
    reasons = {
        setting: f"only the algorithm {name} uses it"
        for name, other in ALGORITHMS.items()
        for setting in other.load().own_settings
        if setting not in chosen.own_settings
    }
    referee = REFEREES[experiment.referee]
    of_others = {setting for other in REFEREES.values() for setting in other.settings}
    for setting in (*sorted(of_others - set(referee.settings)), *referee.ignores):
        reasons[setting] = f"the referee {experiment.referee} does not use it"
    if experiment.kappa and not chosen.has_cap:
        title = ALGORITHMS[experiment.algorithm].title.lower()
        reasons["kappa"] = f"{title} has no cap, so only 0 matters"
    return reasons
