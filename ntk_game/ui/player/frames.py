"""The message that the player's script draws. Each is complete, so any may be lost or repeated."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ntk_game.charts.chart import Series
from ntk_game.charts.to_plotly import Json
from ntk_game.studies.play.card import Card
from ntk_game.studies.play.deck import Deck
from ntk_game.ui.player.playback import Playback
from ntk_game.web.card_json import card_json, packed
from ntk_game.web.frames import deck_json, frames_json, summaries_json

NO_SUMMARY = "Pause to read this chart's numbers."


def _summaries(playback: Playback, deck: Deck, cards: dict[str, Card]) -> Json:
    """Each chart's sentence, for the frame on which the timeline stands."""
    frame = playback.shown
    if playback.playing:
        return summaries_json({}, None, NO_SUMMARY)
    if frame < len(deck.run.checkpoints) - 1:
        cards = replace(deck, run=deck.run.rewound(frame)).cards()
    return summaries_json(cards, frame, NO_SUMMARY)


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
    content = {
        "token": playback.token,
        "cursor": playback.cursor,
        "playing": playback.playing,
        "last": last,
        "end": playback.end,
        "cards": [
            card_json(name, card, scale, _earlier_lines(playback, card))
            for name, card in cards.items()
        ],
        "frames": frames_json(deck, cards, indices, scale),
        "summaries": _summaries(playback, deck, cards),
    }
    return packed(deck_json(deck, playback.summary, scale) | content | extra)
