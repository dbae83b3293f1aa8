"""A study's report: computed once for each table, and in a worker process if that takes long."""

from dataclasses import replace
from functools import partial

from ntk_game.runner.runner import Runner
from ntk_game.studies.study import Report, Study

IDLE = "idle-"
"""Starts the key of a note on a setting that the study has no use for."""


def report_of(study: Study, runner: Runner) -> Report:
    """Those who ask at once share one computation."""
    return runner.fetch(study, partial(fresh_report, study, runner))


def fresh_report(study: Study, runner: Runner) -> Report:
    """With a note on each setting that it does not use."""
    if study.is_long and runner.asker:
        from ntk_game.runner.apart import run_apart  # only the app pays for importing it

        return run_apart(partial(fresh_report, study), runner)
    report = study.report(runner)
    idle = {f"{IDLE}{name}": why for name, why in study.idle_settings(runner.experiment).items()}
    return replace(report, notes=report.notes | idle)
