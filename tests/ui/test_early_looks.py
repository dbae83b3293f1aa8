from ntk_game.studies.play.one_run import OneRun
from ntk_game.studies.selection.candidates import Candidates
from ntk_game.ui.frame import early_looks


def test_a_slow_run_is_shown_again_only_when_it_has_doubled(fresh, monkeypatch):
    shown = []
    monkeypatch.setattr(early_looks, "FIRST_SECONDS", 0)
    monkeypatch.setattr(early_looks, "LEAST_SECONDS", 0)
    monkeypatch.setattr(early_looks, "_show_run", lambda _, run, key: shown.append(run.step))
    runner = fresh(data="loans", width=8, steps=200, checkpoints=20)
    looks = [early_looks.RunSoFar(study, runner) for study in (Candidates(), OneRun())]

    run = runner.begin()
    while not run.finished:
        for look in looks:
            look(None)
        run = runner.advance(run, 10, seconds=100)
    assert shown == [10, 40, 100]
