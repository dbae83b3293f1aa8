"""What Play opens with, in the app and on a site."""

from collections.abc import Container
from typing import Any

from ntk_game.experiment import Experiment
from ntk_game.studies.play.card import Extra
from ntk_game.studies.play.deck import USUAL_EXTRAS

LANDING: dict[str, Any] = {"data": "loans"}
"""Where Play's experiment differs from `Experiment`'s defaults."""
HEADLINE = "Can a neural network be accurate and fair?"
TO_THE_STORY = "New here? Take the three-minute story →"
PLAY_EXTRAS: tuple[Extra, ...] = (*USUAL_EXTRAS, "twin", "creases")
MORE_CHARTS = {
    "show_prices": ("The referee's prices", ("multipliers", "infeasible", "residual")),
    "show_distance": ("Distance moved", ("distance",)),
    "show_people": ("Each person's scores", ("people",)),
    "show_orbit": ("Recall against recall", ("orbit",)),
    "show_surrogates": ("Surrogates", ("surrogates",)),
}
"""Setting → its button, and the cards that it adds."""


def what_to_try(experiment: Experiment, hidden: Container[str]) -> str:
    """A sentence in Markdown, which names no control that is hidden."""
    then = ""
    if experiment.constraint != "none" and "kappa" not in hidden:
        then = ", then slide the cap κ to 0 and see what the constraint was doing"
        if experiment.kappa == 0:
            then = ", then raise the cap κ and see the constraint take hold"
    elif "width" not in hidden:
        then = ", then change its width m"
    return f"Press **Play** to watch it learn{then}."
