"""The runs that lie one stop away on a slider. They are computed while the server is idle."""

import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial

from ntk_game.experiment import Experiment
from ntk_game.runner.cost import estimated_seconds
from ntk_game.runner.runner import Runner
from ntk_game.studies.play.deck import Deck, Stage
from ntk_game.ui.frame.preparing import Chore
from ntk_game.ui.player.playback import Playback

SLIDERS = ("width", "kappa", "radius")
CHEAP_SECONDS = 0.5
"""A longer run, as estimated, is only begun: that compiles all that its first frames need."""
PIECE_SECONDS = 0.03


def neighbours(playback: Playback, stage: Stage) -> list[Chore]:
    """They let go of the run once its visitor has moved on."""
    experiment = playback.runner.experiment
    return [
        partial(_prepare, weakref.ref(playback), playback.token, {name: stop}, stage)
        for name in SLIDERS
        for stop in _next_stops(experiment, name)
    ]


def _next_stops(experiment: Experiment, name: str) -> Iterator[float]:
    value = getattr(experiment, name)
    stops = Experiment.stops(name)
    yield from [stop for stop in stops if stop > value][:1]
    yield from [stop for stop in stops if stop < value][-1:]


def _prepare(
    watched: "weakref.ref[Playback]",
    token: str,
    settings: dict[str, float],
    stage: Stage,
    pause: Callable[[], None],
) -> None:
    def wanted_runner() -> Runner:
        playback = watched()
        if not playback or playback.token != token:
            raise CancelledError
        return playback.runner.using(**settings)

    def pause_or_give_up() -> None:
        pause()
        wanted_runner()

    with suppress(CancelledError):
        prepare_run(wanted_runner(), stage, pause_or_give_up)


def prepare_run(
    runner: Runner, stage: Stage, pause: Callable[[], None], whole: bool = True
) -> None:
    """Do what the player would, and leave it in the cache."""
    playback = Playback.open(runner, None)
    is_whole = whole and estimated_seconds(playback.run) <= CHEAP_SECONDS
    while not playback.summary if is_whole else len(playback.run.checkpoints) < 2:
        pause()
        playback.work(playback.end if is_whole else 1, PIECE_SECONDS)
    for card in Deck(runner, playback.run, stage).cards().values():
        pause()
        card.at(-1)
