"""A visitor's place in a run, driven as the browser would drive it."""

import json

import numpy as np
import pytest

from ntk_game.evaluation.history import multipliers
from ntk_game.studies.play.deck import Deck, Stage
from ntk_game.studies.play.summary import summary_sentence
from ntk_game.training.driver import advance
from ntk_game.training.run import start
from ntk_game.ui.player import playback as playback_module
from ntk_game.ui.player.frames import message
from ntk_game.ui.player.playback import Playback

SMALL = {"data": "loans", "width": 8, "steps": 1000, "checkpoints": 10}


@pytest.fixture
def playback(fresh):
    return Playback.open(fresh(**SMALL), step=0)


@pytest.mark.parametrize(("step", "frame"), [(None, 10), (0, 0), (399, 3), (400, 4), (5000, 10)])
def test_it_opens_on_the_frame_of_the_links_step(fresh, step, frame):
    playback = Playback.open(fresh(**SMALL), step)
    assert (playback.cursor, playback.shown) == (frame, 0)
    playback.work(frame, seconds=60)
    assert playback.shown == frame
    assert playback.paused_step == (None if frame == 10 else 100 * frame)


def test_it_trains_no_further_than_it_is_asked_to(playback):
    playback.work(3, seconds=60)
    assert (playback.run.step, playback.summary) == (300, "")
    playback.work(10, seconds=0)
    assert playback.run.step == 300


def test_short_requests_reach_the_same_run_and_its_summary(playback):
    for _ in range(5000):
        if not playback.summary:
            playback.work(playback.end, seconds=0.001)
    direct = advance(start(playback.runner.experiment))
    free = advance(start(playback.runner.experiment.unconstrained()))
    np.testing.assert_array_equal(playback.run.state.theta, direct.state.theta)
    assert playback.summary == summary_sentence(direct, free)


def test_two_viewers_share_the_work(playback):
    other = Playback.open(playback.runner, step=0)
    playback.work(6, seconds=60)
    other.work(2, seconds=60)
    assert other.run is playback.run
    assert other.shown == 0


def test_between_reports_it_guesses_the_frame_but_never_runs_far_ahead(playback, monkeypatch):
    playback.work(10, seconds=60)
    playback.report(2, playing=True, frames_per_second=2)
    began = playback.reported
    for seconds, frame in ((0.1, 2), (1.1, 4), (3600, 6)):
        monkeypatch.setattr(playback_module.time, "monotonic", lambda now=began + seconds: now)
        assert (playback.shown, playback.paused_step) == (frame, None)
    playback.report(999, playing=False, frames_per_second=2)
    assert playback.cursor == playback.end


@pytest.mark.parametrize(("playing", "step"), [(False, 400), (True, 0)])
def test_another_experiment_keeps_a_paused_step_and_restarts_a_playing_one(playback, playing, step):
    playback.work(10, seconds=60)
    playback.report(4, playing, frames_per_second=0)
    token = playback.token
    playback.switch(playback.runner.using(steps=2000))
    assert playback.cursor * playback.run.spacing == step
    assert playback.token != token and not playback.summary
    assert playback.previous_lines["Loss"]


def test_a_fork_goes_on_from_the_frame_on_screen(playback):
    playback.work(10, seconds=60)
    trunk = playback.run
    fork = trunk.rewound(4).changed(kappa=0)
    playback.switch(playback.runner.using(changes=fork.experiment.changes), fork)
    assert playback.cursor == 4
    playback.work(10, seconds=60)
    assert playback.run.checkpoints[:5] == trunk.checkpoints[:5]
    assert not multipliers(playback.run).joined()[5:].any()


def test_lines_of_other_data_are_not_left_behind(playback):
    playback.work(10, seconds=60)
    playback.switch(playback.runner.using(data="orchards"))
    assert playback.previous_lines == {}


def test_a_message_holds_only_the_frames_that_exist(playback):
    playback.work(3, seconds=60)
    deck = Deck(playback.runner, playback.run, Stage(["loss"]))
    sent = json.loads(message(playback, deck, [2, 3, 9], scale=1))
    assert {frame: each["counter"] for frame, each in sent["frames"].items()} == {
        "2": "Step 200 of 1,000",
        "3": "Step 300 of 1,000",
    }
    assert ([card["name"] for card in sent["cards"]], sent["last"], sent["end"]) == (
        ["loss"],
        3,
        10,
    )
