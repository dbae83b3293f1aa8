"""The message that the player's script draws. Each is complete, so any may be lost or repeated."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ntk_game.charts.chart import Series
from ntk_game.charts.to_plotly import Json
from ntk_game.evaluation.history import Performance
from ntk_game.lessons.terms import with_terms
from ntk_game.studies.play.card import Card
from ntk_game.studies.play.deck import Deck
from ntk_game.studies.play.summary import readings
from ntk_game.studies.play.timeline import Timeline
from ntk_game.ui.player.card_json import DRAWING, card_json, moment_json, packed
from ntk_game.ui.player.playback import Playback


def _captions(timeline: Timeline, indices: Sequence[int]) -> list[str]:
    def in_words(performance: Performance) -> list[str]:
        accuracy = performance.accuracy
        metrics = (readings(timeline.run.task, performance.rates[index]) for index in indices)
        return [
            ", ".join([*found, f"accuracy {accuracy[index]:.1%}"])
            for index, found in zip(indices, metrics, strict=True)
        ]

    pairs = zip(in_words(timeline.mixture), in_words(timeline.current), strict=True)
    return [
        f"On the training rows, the mixture so far: {mixture}. The current model: {current}."
        for mixture, current in pairs
    ]


def _summaries(playback: Playback, deck: Deck, cards: dict[str, Card]) -> Json:
    """Each chart's sentence, for the frame on which the timeline stands."""
    frame = playback.shown
    if playback.playing:
        return {"frame": None, "texts": {}}
    if frame < len(deck.run.checkpoints) - 1:
        cards = replace(deck, run=deck.run.rewound(frame)).cards()
    texts = {name: card.chart.summary for name, card in cards.items() if card.chart}
    return {"frame": frame, "texts": texts}


def _earlier_lines(playback: Playback, card: Card) -> list[Series]:
    return playback.previous_lines.get(card.chart.title, []) if card.chart else []


def message(
    playback: Playback, deck: Deck, wanted: Sequence[int], scale: float, **extra: Any
) -> bytes:
    """The cards so far, and what each shows in each wanted frame that exists."""
    run = deck.run
    cards = deck.cards()
    last = len(run.checkpoints) - 1
    indices = sorted({min(index, last) for index in wanted})
    frames = {
        index: {
            "counter": f"Step {deck.timeline.steps[index]:,} of {run.experiment.steps:,}",
            "captionHtml": with_terms(caption),
            "cards": {name: moment_json(card.at(index), scale) for name, card in cards.items()},
        }
        for index, caption in zip(indices, _captions(deck.timeline, indices), strict=True)
    }
    stage = deck.stage
    content = {
        "token": playback.token,
        "stage": stage.signature,
        "layout": stage.layout,
        "seconds": stage.seconds,
        "starts_itself": stage.starts_itself,
        "cursor": playback.cursor,
        "playing": playback.playing,
        "last": last,
        "end": playback.end,
        "outcomeHtml": with_terms(playback.summary),
        "cards": [
            card_json(name, card, scale, _earlier_lines(playback, card))
            for name, card in cards.items()
        ],
        "frames": frames,
        "summaries": _summaries(playback, deck, cards),
        "scale": scale,
        **DRAWING,
        **extra,
    }
    return packed(content)
