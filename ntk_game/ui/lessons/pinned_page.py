"""A page whose settings come from a text file, and not from the visitor."""

from ntk_game.experiment import Experiment
from ntk_game.settings import Settings, setting
from ntk_game.ui.frame.page import Page, open_page


class OwnSeed(Settings):
    """Stands in for the experiment's seed, so that the seed on other pages is left alone."""

    seed: int = setting(
        0, "Seed", Experiment.model_fields["seed"].description or "", ge=0, le=2**32 - 1
    )


def open_pinned_page(title: str, introduction: str, options: type[Settings]) -> Page:
    """Like `open_page`, but the link can set no experiment setting."""
    return open_page(title, introduction, options, pinned=dict(Experiment()), trains=False)
