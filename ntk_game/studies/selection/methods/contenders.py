"""Each method, trained afresh on one split, so that its time is its own."""

import time
from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from ntk_game.compiled import compile_log
from ntk_game.data.split import SPLITS
from ntk_game.errors import InputError
from ntk_game.evaluation import mixtures
from ntk_game.evaluation.history import Performance, history, performance_of
from ntk_game.evaluation.mixtures import CLASSIFIER_NAMES, CLASSIFIERS, Mixture, meets
from ntk_game.problems.task import Task
from ntk_game.runner.cost import estimated_seconds
from ntk_game.runner.runner import Runner
from ntk_game.studies.selection.methods.thresholds import (
    Learner,
    Thresholds,
    fairlearns_rule,
    libraries,
)
from ntk_game.training.run import Run, start
from ntk_game.wording import listed

T = TypeVar("T")

Method = Literal[
    "unconstrained",
    "hidden",
    "penalty",
    "logistic",
    "boosting",
    "uniform",
    "shrunk",
    "last",
    "best",
    "averaged",
    "dual-ascent",
]
TITLES: dict[str, str] = {
    "unconstrained": "No constraint",
    "hidden": "Group column hidden",
    "penalty": "Fixed penalty",
    "logistic": "Logistic + thresholds",
    "boosting": "Boosting + thresholds",
    **{name: f"Game: {CLASSIFIER_NAMES[name].lower()}" for name in CLASSIFIERS},
    "dual-ascent": "Dual ascent",
}
LEARNERS: tuple[Learner, ...] = ("logistic", "boosting")

ROUNDS = 40
ROUND_OPERATIONS = 2e10
"""Dual ascent's rounds take as many steps as this pays for, from 10 to 25."""
SECONDS_PER_CELL = 1e-6
"""For fitting a learner and its thresholds, by the size of the encoded table."""


class Score(NamedTuple):
    """One method on one split."""

    train_value: float
    test_value: float
    """Of the first constraint's metric."""
    met: bool
    test_accuracy: float
    test_recalls: dict[str, float]
    tosses_coin: bool
    reads_group: bool
    seconds: float


def score(method: str, runner: Runner) -> Score:
    """It is kept, so that choosing other methods trains only those."""
    if method in CLASSIFIERS:
        return runner.fetch("scores of the game", partial(_game, runner))[method]
    if method in LEARNERS:
        return runner.fetch(("score", method), partial(_thresholds, method, runner))
    return runner.fetch(("score", method), partial(_network, method, runner))


def planned_seconds(method: str, runner: Runner) -> float:
    """As estimated for one split. Raises `InputError`, with why, if it does not apply."""
    if method in LEARNERS:
        fairlearns_rule(runner)
        return 0.2 + SECONDS_PER_CELL * runner.dataset.train.x.size
    if method in CLASSIFIERS:
        return estimated_seconds(runner.begin()) / len(CLASSIFIERS)
    return estimated_seconds(_runner_of(method, runner).begin())


def _runner_of(method: str, runner: Runner) -> Runner:
    if method == "unconstrained":
        return runner.unconstrained()
    if method == "hidden":
        return _without_group(runner).unconstrained()
    if method == "penalty":
        return runner.using(referee="fixed", schedule="falling")
    step_operations = 2 * len(runner.dataset.train.x) * runner.begin().model.row_operations
    inner_steps = int(np.clip(ROUND_OPERATIONS // step_operations, 10, 25))
    return runner.using(
        algorithm="dual-ascent",
        referee="ascent",
        inner_start="warm",
        inner_steps=inner_steps,
        steps=ROUNDS * inner_steps,
        eta_theta=None,
        eta_lambda=None,
        changes=(),
    )


def _without_group(runner: Runner) -> Runner:
    columns = runner.dataset.summary["group_columns"]
    if not columns:
        raise InputError("This table has no group column.")
    if not _reads_group(runner.begin()):
        subject = "The column {} is" if len(columns) == 1 else "The columns {} are"
        named = subject.format(listed(columns))
        raise InputError(f"{named} hidden from every network here already.")
    dropped = runner.experiment.drop or runner.table.defaults.get("drop", ())
    return runner.using(drop=(*dropped, *columns))


def _reads_group(run: Run) -> bool:
    return not set(run.dataset.summary["group_columns"]).isdisjoint(run.dataset.encoder.inputs)


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    """Compiling is done once for a process, so it does not count."""
    began = time.perf_counter() - compile_log.seconds
    result = work()
    return result, max(time.perf_counter() - compile_log.seconds - began, 0)


def _train(runner: Runner) -> tuple[Run, float]:
    fresh = start(runner.experiment, runner.table, runner.own_constraints)
    return _timed(partial(runner.finish, fresh))


def _network(method: str, runner: Runner) -> Score:
    """With prices, people ship the last model. Without, averaging only removes noise."""
    run, training = _train(_runner_of(method, runner))
    choose = mixtures.last if run.experiment.kappa else mixtures.averaged
    mixture, choosing = _timed(partial(choose, run))
    return _of_mixture(mixture, training + choosing)


def _game(runner: Runner) -> dict[str, Score]:
    run, training = _train(runner)
    _, scoring = _timed(partial(history, run, "train", mixtures.uniform(run).members))
    scores = {}
    for name, choose in CLASSIFIERS.items():
        mixture, choosing = _timed(partial(choose, run))
        needs_scores = name in ("shrunk", "best")
        scores[name] = _of_mixture(mixture, training + choosing + (scoring if needs_scores else 0))
    return scores


def _of_mixture(mixture: Mixture, seconds: float) -> Score:
    train, test = map(mixture.performance, SPLITS)
    tosses_coin = len(mixture.members) > 1
    return _score(mixture.run.task, train, test, tosses_coin, _reads_group(mixture.run), seconds)


def _thresholds(kind: Learner, runner: Runner) -> Score:
    libraries()
    fitted, seconds = _timed(partial(Thresholds.fit, kind, runner))
    task = runner.begin().task
    chances = {split: fitted.chance_of_positive(runner.dataset.split(split)) for split in SPLITS}
    train, test = (performance_of(task, *each) for each in chances.items())
    tosses_coin = any((chance.round(9) % 1).any() for chance in chances.values())
    return _score(task, train, test, tosses_coin, reads_group=True, seconds=seconds)


def _score(
    task: Task,
    train: Performance,
    test: Performance,
    tosses_coin: bool,
    reads_group: bool,
    seconds: float,
) -> Score:
    values = [float(metric.read(task.values(train.rates))) for metric in task.metrics]
    return Score(
        train_value=values[0],
        test_value=float(task.metrics[0].read(task.values(test.rates, "test"))),
        met=all(map(meets, task.metrics, values)),
        test_accuracy=float(test.accuracy),
        test_recalls={name: float(recall) for name, recall in test.known_recalls.items()},
        tosses_coin=tosses_coin,
        reads_group=reads_group,
        seconds=seconds,
    )
