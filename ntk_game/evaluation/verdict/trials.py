"""Try a piece of advice before it is given: the same experiment, with the advice taken."""

from dataclasses import dataclass, field
from typing import Any

from ntk_game.errors import InputError
from ntk_game.evaluation.mixtures import Mixture, uniform
from ntk_game.experiment import Experiment
from ntk_game.progress import Progress, silent
from ntk_game.runner.cost import estimated_seconds
from ntk_game.runner.runner import Runner
from ntk_game.settings import as_text
from ntk_game.training.run import Run
from ntk_game.wording import listed

Remedy = dict[str, Any]
"""Settings to change."""

BUDGET_SECONDS = 20
"""For all the trials behind one verdict, as estimated."""
WIDEST = 512
"""A wider network is tried at this width, where it behaves much the same and is far quicker."""


@dataclass
class Trials:
    """The trial runs behind one verdict, within one budget of time."""

    run: Run
    progress: Progress = silent
    tried: list[Remedy] = field(default_factory=list)
    seconds_left: float = BUDGET_SECONDS

    def outcome(self, remedy: Remedy) -> Mixture | None:
        """The uniform mixture under this remedy. None if that is refused or would take long."""
        try:
            runner = Runner.of_run(self.run, progress=self.progress).using(**self._settings(remedy))
            seconds = 0 if remedy in self.tried else estimated_seconds(runner.begin())
        except InputError:
            return None
        if seconds > self.seconds_left:
            return None
        self.seconds_left -= seconds
        if remedy not in self.tried:
            self.tried.append(remedy)
        return uniform(runner.run())

    def setting_of(self, remedy: Remedy) -> str:
        """Such as "In a trial with κ = 1"."""
        return f"In a trial with {in_words(self._settings(remedy))}"

    def _settings(self, remedy: Remedy) -> Remedy:
        return remedy if self.run.experiment.width <= WIDEST else {"width": WIDEST} | remedy


def throughout(experiment: Experiment, **values: Any) -> Remedy:
    """These settings, without the mid-run changes that would undo them."""
    others = tuple(change for change in experiment.changes if change.name not in values)
    return values if others == experiment.changes else values | {"changes": others}


def in_words(remedy: Remedy) -> str:
    """Such as "multiplier cap κ = 1 and steps T = 10,000"."""
    parts = []
    for name, value in remedy.items():
        if name != "changes":
            title = Experiment.title_of(name)
            parts.append(f"{title[0].lower()}{title[1:]} = {_shown(value)}")
    return " and ".join(parts) + (" throughout" if "changes" in remedy else "")


def _shown(value: Any) -> str:
    if value is None:
        return "auto"
    if isinstance(value, tuple):
        return listed(value, most=len(value))
    return f"{value:,}" if type(value) is int else as_text(value)
