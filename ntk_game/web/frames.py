"""A run as the player's script reads it."""

from ntk_game.charts.to_plotly import Json
from ntk_game.evaluation.history import Performance
from ntk_game.lessons.terms import with_terms
from ntk_game.studies.play.card import Card
from ntk_game.studies.play.deck import Deck
from ntk_game.studies.play.summary import readings
from ntk_game.studies.play.timeline import Timeline
from ntk_game.web.card_json import DRAWING, moment_json


def _captions(timeline: Timeline, indices: list[int]) -> list[str]:
    def in_words(performance: Performance) -> list[str]:
        accuracies = performance.accuracy[indices]
        metrics = readings(timeline.run.task, performance.rates[indices])
        return [
            ", ".join([*found, f"accuracy {accuracy:.1%}"])
            for found, accuracy in zip(metrics, accuracies, strict=True)
        ]

    pairs = zip(in_words(timeline.mixture), in_words(timeline.current), strict=True)
    return [
        f"On the training rows, the mixture so far: {mixture}. The current model: {current}."
        for mixture, current in pairs
    ]


def frames_json(
    deck: Deck, cards: dict[str, Card], indices: list[int], scale: float
) -> dict[int, Json]:
    """What the cards show at each of these checkpoints."""
    steps = deck.run.experiment.steps
    return {
        index: {
            "checkpoint": index,
            "counter": f"Step {deck.timeline.steps[index]:,} of {steps:,}",
            "captionHtml": with_terms(caption),
            "cards": {name: moment_json(card.at(index), scale) for name, card in cards.items()},
        }
        for index, caption in zip(indices, _captions(deck.timeline, indices), strict=True)
    }


def deck_json(deck: Deck, outcome: str, scale: float) -> Json:
    """What holds for every frame, apart from the cards."""
    stage = deck.stage
    return DRAWING | {
        "stage": stage.signature,
        "layout": stage.layout,
        "seconds": stage.seconds,
        "starts_itself": stage.starts_itself,
        "checkpoints": len(deck.run.checkpoints),
        "outcomeHtml": with_terms(outcome),
        "scale": scale,
    }


def summaries_json(cards: dict[str, Card], frame: int | None, otherwise: str) -> Json:
    """Each chart's sentence at one frame, and what stands in for it at the others."""
    texts = {name: card.chart.summary for name, card in cards.items() if card.chart}
    return {"frame": frame, "texts": texts, "otherwise": otherwise}
