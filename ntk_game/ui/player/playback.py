"""One visitor's place in a run, and the work that each of the browser's requests causes."""

import time
import uuid
from dataclasses import dataclass, field

from ntk_game.charts.chart import Series
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import history
from ntk_game.evaluation.mixtures import measure_until, uniform
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.studies.play.summary import summary_sentence
from ntk_game.studies.play.timeline import Timeline, faint_copy
from ntk_game.training.run import Run


def _token() -> str:
    return uuid.uuid4().hex


def _bound_settings(experiment: Experiment) -> tuple[int, float]:
    """What Proposition 8's bound depends on, at the end of a run."""
    return experiment.width, experiment.at(experiment.steps).radius


@dataclass
class Playback:
    """Frames are checkpoints. The browser paces them; this only knows what it last reported."""

    runner: Runner
    run: Run
    cursor: int
    """The frame asked for. It may be ahead of the run, which then hurries to catch up."""
    playing: bool = False
    frames_per_second: float = 0.0
    reported: float = field(default_factory=time.monotonic)
    served: float = 0.0
    """When it last had a core for its frames."""
    leaves_trace: bool = True
    previous_lines: dict[str, list[Series]] = field(default_factory=dict)
    """The previous run's lines, by chart title."""
    token: str = field(default_factory=_token)
    """Changes whenever the frames that the browser holds stop being valid."""
    baseline: Run | None = None
    """The same run at κ = 0, while it is being computed."""
    summary: str = ""
    """How the run went, in a sentence. Empty until that is known."""
    prepared: str = ""
    """The token of the run whose neighbours have been asked for."""

    @classmethod
    def open(cls, runner: Runner, step: int | None) -> "Playback":
        """At the last frame before ``step``, or at the end if there is none."""
        run = runner.begin()
        end = run.planned_checkpoints - 1
        at_end = step is None or step >= run.experiment.steps
        return cls(runner, run, end if at_end else (step or 0) // run.spacing)

    @property
    def end(self) -> int:
        """The number of the run's last frame, reached or not."""
        return self.run.planned_checkpoints - 1

    @property
    def shown(self) -> int:
        """The frame on screen now, as well as can be told between two reports."""
        elapsed = min(time.monotonic() - self.reported, 2) if self.playing else 0
        cursor = self.cursor + int(elapsed * self.frames_per_second)
        return min(cursor, len(self.run.checkpoints) - 1)

    @property
    def paused_step(self) -> int | None:
        """The step being looked at, unless the run is playing or at its end."""
        return None if self.playing or self.cursor >= self.end else self.cursor * self.run.spacing

    @property
    def standing(self) -> tuple[object, ...]:
        """All that the rest of the page depends on."""
        return self.summary, self.paused_step, self.paused_step is None or self.shown == self.cursor

    @property
    def is_mid_run(self) -> bool:
        """Whether a change now would fork the run, and not start it again."""
        return self.cursor < self.end and 0 < self.shown < self.end

    def report(self, cursor: int, playing: bool, frames_per_second: float) -> None:
        """Take the browser's word on where it is and how fast it is going."""
        self.cursor = min(max(cursor, 0), self.end)
        self.playing = playing
        self.frames_per_second = frames_per_second
        self.reported = time.monotonic()

    def switch(self, runner: Runner, fork: Run | None = None) -> None:
        """Move to another experiment, from its start or from a fork. This run stays as a trace."""
        is_comparable = self.leaves_trace and runner.table is self.runner.table
        charts = Timeline(self.run).charts().values() if is_comparable else ()
        bound_moves = _bound_settings(runner.experiment) != _bound_settings(self.run.experiment)
        self.previous_lines = {chart.title: faint_copy(chart, bound_moves) for chart in charts}
        paused_step = self.paused_step
        self.runner = runner
        self.run = fork or runner.begin()
        self.token = _token()
        self.baseline = None
        self.summary = ""
        if fork:
            cursor = len(fork.checkpoints) - 1
        elif self.playing:
            cursor = 0
        else:
            cursor = self.end if paused_step is None else paused_step // self.run.spacing
        self.report(cursor, self.playing, self.frames_per_second)

    def work(self, frame: int, seconds: float) -> None:
        """`catch_up`, and then work on the summary, for about ``seconds`` in all."""
        deadline = time.perf_counter() + seconds
        self.catch_up(frame, seconds)
        if self.run.finished and not self.summary and measure_until(uniform(self.run), deadline):
            self._work_on_summary(deadline)

    def catch_up(self, frame: int, seconds: float) -> None:
        """Train and measure up to ``frame``, for about ``seconds``."""
        deadline = time.perf_counter() + seconds
        goal = min(frame * self.run.spacing, self.run.experiment.steps)
        while self.run.step < goal and time.perf_counter() < deadline:
            # Short slices, because measuring may cost more than the steps that came before it.
            self.run = self.runner.advance(self.run, goal - self.run.step, seconds / 8)
            history(self.run)
            drift(self.run)

    def _work_on_summary(self, deadline: float) -> None:
        """It compares the run with the same one at κ = 0."""
        unconstrained = self.runner.unconstrained()
        self.baseline = self.baseline or unconstrained.begin()
        while not self.baseline.finished:
            left = deadline - time.perf_counter()
            self.baseline = unconstrained.advance(self.baseline, seconds=left)
            if time.perf_counter() > deadline:
                return
        if measure_until(uniform(self.baseline), deadline):
            self.summary = summary_sentence(self.run, self.baseline)
            self.baseline = None
