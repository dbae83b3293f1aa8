"""The challenge's board. It takes settings, and works out every score itself."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlencode

from ntk_game.charts.chart import Axis, Chart, Layer, Rule, Series
from ntk_game.charts.style import FAINT, MEASURED, ORANGE, Marker
from ntk_game.data.builtin import built_in_table
from ntk_game.errors import InputError
from ntk_game.evaluation.verdict.verdict import ONE_ANSWER
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.settings import as_text
from ntk_game.studies.play.challenge import WIDEST_GAP, Score, is_a_challenge


class Entry(NamedTuple):
    """Some settings, and how they did."""

    experiment: Experiment
    score: Score

    @property
    def merit(self) -> tuple[bool, float]:
        """Larger is better. Those that do not count come last, the nearest miss first."""
        score = self.score
        return score.counts, score.accuracy if score.counts else -score.gap


class Standing(NamedTuple):
    """One line of the board."""

    rank: int | None
    """Equal scores share one. None if the gap is too wide."""
    seat: int
    name: str
    entry: Entry


@dataclass(eq=False)
class Board:
    """Each seat's best entry, on one data set and seed."""

    data: str
    seed: int
    _entries: dict[int, Entry] = field(default_factory=dict)

    @property
    def subject(self) -> tuple[str, int]:
        """Scores on other data or another seed cannot be compared."""
        return self.data, self.seed

    @property
    def size(self) -> int:
        """How many have entered."""
        return len(self._entries)

    @property
    def title(self) -> str:
        """Its problem, in words."""
        return f"{built_in_table(self.data).story.title}, seed {self.seed}"

    def admits(self, experiment: Experiment) -> bool:
        """Whether it is on this board's problem."""
        return is_a_challenge(experiment) and (experiment.data, experiment.seed) == self.subject

    def judge(self, runner: Runner) -> Entry:
        """Train with the runner's settings on our own table, and score that."""
        experiment = runner.experiment
        if not self.admits(experiment):
            raise InputError(f"The room plays on {self.title}, with its usual columns.")
        own = Runner.of(experiment, progress=runner.progress, limit_seconds=runner.limit_seconds)
        score = Score.of(own.run())
        if score.gives_one_answer:
            raise InputError(f"This cannot be entered. {ONE_ANSWER}")
        return Entry(experiment, score)

    def keep(self, seat: int, entry: Entry) -> None:
        """Unless the seat has done better."""
        earlier = self._entries.get(seat, entry)
        self._entries[seat] = max(earlier, entry, key=lambda each: each.merit)

    def standings(self, names: dict[int, str]) -> list[Standing]:
        """The best first. ``names`` has each seat's."""
        entries = sorted(self._entries.copy().items(), key=lambda e: e[1].merit, reverse=True)
        merits = [entry.merit for _, entry in entries]
        return [
            Standing(
                merits.index(entry.merit) + 1 if entry.score.counts else None,
                seat,
                names[seat],
                entry,
            )
            for seat, entry in entries
        ]


def board_rows(board: Board, standings: list[Standing]) -> list[dict[str, Any]]:
    """One for each seat, with the settings that repeat its run."""
    rows = []
    for rank, _, name, (experiment, score) in standings:
        settings = {"data": experiment.data} | experiment.differences()
        rows.append(
            {
                "activity": "challenge",
                "subject": board.title,
                "rank": rank,
                "nickname": name,
                "test_accuracy": score.accuracy,
                "training_gap": score.gap,
                "settings": urlencode({key: as_text(value) for key, value in settings.items()}),
            }
        )
    return rows


def board_chart(standings: list[Standing]) -> Chart:
    """Everyone's accuracy against their gap."""

    def dots(name: str, some: list[Standing], color: str, marker: Marker, weight: float) -> Series:
        gaps = [100 * each.entry.score.gap for each in some]
        accuracies = [each.entry.score.accuracy for each in some]
        names = [each.name for each in some]
        return Series(name, gaps, accuracies, "points", color, "solid", marker, weight, notes=names)

    leaders = [each for each in standings if each.rank == 1]
    others = [each for each in standings if each.rank and each.rank > 1]
    unranked = [each for each in standings if not each.rank]
    series = [
        dots("In the lead", leaders, ORANGE, "star", 2.2),
        dots("Fair enough", others, MEASURED, "circle", 1.4),
        dots("Gap too wide", unranked, FAINT, "x", 1.4),
    ]
    layers: list[Layer] = [each for each in series if each.x]
    widest = 100 * max([WIDEST_GAP, *(each.entry.score.gap for each in standings)])
    return Chart(
        "Everyone's accuracy against their gap",
        Axis("Training recall gap (points)", range=(-0.04 * widest, 1.2 * widest)),
        Axis("Test accuracy", percent=True),
        [*layers, Rule("The limit", x=100 * WIDEST_GAP)],
        f"Each player's best entry. Within the limit: {len(leaders + others)} of {len(standings)}.",
    )
