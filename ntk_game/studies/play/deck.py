"""Which cards a run has, and the slow measurements that some of them need."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

from ntk_game.charts.chart import Chart
from ntk_game.charts.followed import Followed
from ntk_game.runner.runner import Runner
from ntk_game.studies.play import pictures, questions
from ntk_game.studies.play.card import Card, Extra
from ntk_game.studies.play.neurons import has_neurons
from ntk_game.studies.play.side_by_side import Pair
from ntk_game.studies.play.swings import replaying
from ntk_game.studies.play.timeline import Timeline, rate_chart_names
from ntk_game.studies.play.tried_widths import TriedWidths
from ntk_game.training.run import Run

Layout = Literal["row", "questions", "beside", "story", "pair"]
USUAL_EXTRAS: tuple[Extra, ...] = ("rate prices", "previous run")


@dataclass(frozen=True)
class Stage:
    """What a page wants the player to show."""

    cards: Sequence[str]
    """In order. Those that the run cannot have are left out."""
    layout: Layout = "row"
    extras: tuple[Extra, ...] = USUAL_EXTRAS
    tried: Sequence[int] = ()
    """The widths on the card ``widths``, besides the run's own."""
    followed: Followed | None = None
    picks: bool = False
    """Whether a click on a picture picks whom to follow."""
    suggests_widths: bool = False
    other_alpha: float | None = None
    """For the cards of a `Pair`, whose runs the page must have finished."""
    starts_itself: bool = False
    """Whether each new run is played at once, for those who have not asked for less motion."""
    seconds: float = 20
    """How long a whole run plays."""

    @property
    def signature(self) -> str:
        """Differs between two stages whose frames differ."""
        followed = self.followed and (self.followed.name, self.followed.place)
        return repr((self.cards, self.extras, followed, self.other_alpha))


def picture_name(run: Run, may_show_rows: bool = True) -> str:
    """The card that best shows the model itself. The map has people on it."""
    if run.dataset.axes_2d and may_show_rows:
        return "boundary"
    return "neurons" if has_neurons(run) else "orbit"


@dataclass(frozen=True)
class Deck:
    """A run so far, on a stage."""

    runner: Runner
    run: Run
    stage: Stage

    @cached_property
    def timeline(self) -> Timeline:
        """Shared by the cards, so that the run's history is read once."""
        return Timeline(self.run)

    @cached_property
    def tried(self) -> TriedWidths:
        """The stage's widths, under this run's other settings."""
        return TriedWidths(self.runner, self.stage.tried)

    def cards(self) -> dict[str, Card]:
        """Those on the stage, by name."""
        makers = self._makers()
        return {name: makers[name]() for name in self.stage.cards if name in makers}

    def chores(self) -> Iterator[None]:
        """Measurements that the cards can be shown without. It pauses before each piece of work."""
        if "multipliers" in self.stage.cards and self.run.task.rates:
            yield from replaying(self.run)
        has_dots = "widths" in self.stage.cards and not self.run.model.is_linear
        if has_dots and self.run.finished and len(self.tried.widths) > 1:
            yield from self.tried.training()

    def _makers(self) -> dict[str, Callable[[], Card]]:
        run = self.run
        stage = self.stage
        timeline = self.timeline
        makers: dict[str, Callable[[], Card]] = {
            name: partial(_plain_card, make) for name, make in timeline.makers().items()
        }
        makers |= {
            "loss": partial(questions.learning, timeline),
            "rates": partial(questions.accurate, timeline),
            "recalls": partial(questions.recall_bars, timeline),
            "error": partial(questions.linear, timeline),
            "distance": partial(questions.moved, timeline),
            # The map, if there is one, has named the people's shapes already.
            "people": partial(
                pictures.people_by_score,
                run,
                stage.followed,
                stage.picks,
                names_shapes=not run.dataset.axes_2d,
            ),
        }
        for number, name in enumerate(rate_chart_names(run) if run.task.constraints else ()):
            makers[name] = partial(questions.constrained, timeline, number)
        if run.task.rates:
            makers["multipliers"] = partial(questions.prices, timeline, stage.extras)
        if run.dataset.axes_2d:
            makers["boundary"] = partial(
                pictures.decision_map, run, stage.extras, stage.followed, stage.picks
            )
        if has_neurons(run):
            makers["neurons"] = partial(pictures.neuron_cloud, run)
        if not run.model.is_linear:
            makers["widths"] = partial(questions.against_width, self.tried, stage.suggests_widths)
        if stage.followed:
            makers["followed"] = partial(pictures.followed_card, run, stage.followed)
        if stage.other_alpha:
            makers |= Pair.of(self.runner, stage.other_alpha).makers(len(run.checkpoints) - 1)
        return makers


def _plain_card(make: Callable[[], Chart]) -> Card:
    chart = make()
    return Card(chart.title, chart)
