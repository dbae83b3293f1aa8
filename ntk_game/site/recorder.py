"""Turn finished runs and charts into what the site's script draws."""

from dataclasses import dataclass, replace
from math import ceil

from ntk_game.charts.chart import Chart
from ntk_game.charts.style import STUDY_SCALE
from ntk_game.charts.to_plotly import CONFIG, Json, plotly_json
from ntk_game.runner.cost import estimated_seconds
from ntk_game.runner.runner import Runner
from ntk_game.site.folder import SiteFolder, rounded
from ntk_game.studies.play.card import Card
from ntk_game.studies.play.deck import Deck, Stage
from ntk_game.studies.play.summary import summary_sentence
from ntk_game.studies.play.timeline import faint_copy
from ntk_game.web.card_json import card_json, labelled_traces, moment_json
from ntk_game.web.frames import deck_json, frames_json, summaries_json

NO_SUMMARY = "Skip to the end to read this chart's numbers."
FRAMES_PER_SECOND = 6
"""A run with few frames plays for a shorter time than in the app, so that it does not stutter."""
SECONDS_PER_FRAME = 0.004
WIDTHS = "widths"
"""The card that depends on more than its run, and so belongs to the screen."""


@dataclass(frozen=True)
class Recorder:
    """Writes each run once, however many screens show it."""

    folder: SiteFolder
    frames: int

    def seconds(self, runner: Runner) -> float:
        """An estimate of `record`, for the progress bar."""
        return estimated_seconds(runner.begin()) + self.frames * SECONDS_PER_FRAME

    def record(self, runner: Runner, stage: Stage) -> str:
        """Train, and write some of the frames. Gives the file's address."""
        names = [name for name in stage.cards if name != WIDTHS]
        seconds = min(stage.seconds, self.frames / FRAMES_PER_SECOND)
        deck = _finished_deck(runner, replace(stage, cards=names, seconds=seconds))
        run = deck.run
        last = len(run.checkpoints) - 1
        indices = [*range(0, last, ceil(last / self.frames)), last]
        cards = deck.cards()
        frames = list(frames_json(deck, cards, indices, 1).values())
        for frame in frames:
            _coarsen_creases(frame)
        outcome = summary_sentence(run, runner.unconstrained().run())
        recording = deck_json(deck, outcome, 1) | {
            "cards": [card_json(name, card, 1) for name, card in cards.items()],
            "frames": frames,
            "steps": run.checkpoint_steps[indices],
            "summaries": summaries_json(cards, len(frames) - 1, NO_SUMMARY),
            "traces": _traces_left_behind(cards) if "previous run" in stage.extras else {},
        }
        return self.folder.add_json(recording)


def _finished_deck(runner: Runner, stage: Stage) -> Deck:
    deck = Deck(runner, runner.run(), stage)
    for _ in deck.chores():
        runner.progress(1, "")  # lets the work be stopped
    return deck


def _coarsen_creases(frame: Json) -> None:
    """They are half of a map's bytes, and three digits place them within a pixel or two."""
    for moment in frame["cards"].values():
        if creases := moment["creases"]:
            creases["now"] = rounded(creases["now"], 3)
            creases["start"] = rounded(creases["start"], 3)


def _traces_left_behind(cards: dict[str, Card]) -> Json:
    return {
        name: labelled_traces(faint_copy(card.chart, with_bound=False), 1)
        for name, card in cards.items()
        if card.chart
    }


def still_cards(runner: Runner, stage: Stage) -> list[Json]:
    """The card against width, if the stage has one. It is the same in every frame."""
    if WIDTHS not in stage.cards:
        return []
    cards = _finished_deck(runner, replace(stage, cards=[WIDTHS])).cards()
    return [
        {
            "card": card_json(name, replace(card, offers=()), 1),
            "moment": moment_json(card.at(-1), 1),
            "summary": card.chart and card.chart.summary,
        }
        for name, card in cards.items()
    ]


def figure_json(chart: Chart) -> Json:
    """A study's chart, as the app draws it."""
    return plotly_json(chart, STUDY_SCALE) | {"config": CONFIG}
