"""``ntk-game train [settings] [--json] [--out RUN]``"""

import argparse
import time
from dataclasses import asdict
from typing import TYPE_CHECKING

from ntk_game.cli.flags import add_json, add_settings, given
from ntk_game.cli.output import print_json, print_notes, print_table, terminal_progress
from ntk_game.experiment import Experiment
from ntk_game.export.files import check_outputs, write_file

if TYPE_CHECKING:
    from ntk_game.evaluation.picking import Picked
    from ntk_game.training.run import Run

MOST_GROUPS_ACROSS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Every setting of an experiment, and where to save its run."""
    add_json(parser)
    parser.add_argument("--out", metavar="RUN", help="Save the run to this file.")
    add_settings(parser, Experiment)


def run(arguments: argparse.Namespace) -> None:
    """Train, and print the classifiers and the verdict."""
    values = given(arguments, Experiment)
    experiment = Experiment(**values)

    # Imported after that check, so that help and slips are answered without waiting for JAX.
    from ntk_game.compiled import compile_log
    from ntk_game.data.dataset import data_file
    from ntk_game.data.schema.overview import remarks
    from ntk_game.evaluation.mixtures import uniform
    from ntk_game.evaluation.picking import pick
    from ntk_game.evaluation.results import measure_everything, results
    from ntk_game.evaluation.verdict.verdict import judge, shortcomings
    from ntk_game.export.run_file import run_bytes, run_record
    from ntk_game.problems.levels import check_levels
    from ntk_game.runner.runner import Runner
    from ntk_game.training.idle_settings import idle_settings

    check_levels(experiment, values)
    check_outputs({"the run": arguments.out}, {"the data": data_file(experiment)})
    print_notes(idle_settings(experiment))
    with terminal_progress() as progress:
        runner = Runner.of(experiment, progress=progress)
        runner.begin()  # reading and encoding are not part of the time reported
        compiled_before = compile_log.seconds
        began = time.perf_counter()
        trained = runner.run()
        training = time.perf_counter() - began - (compile_log.seconds - compiled_before)
        if arguments.out:
            write_file(arguments.out, run_bytes(trained))
        measure_everything(trained, progress)
        verdict = judge(uniform(trained), progress=progress)
    found = results(trained)
    choice = pick(trained)
    if arguments.json:
        extras = {
            "seconds": {"compile": compile_log.seconds - compiled_before, "train": training},
            "recommended": choice.name,
            "verdict": asdict(verdict),
            "record": run_record(trained).model_dump(exclude_none=True),
        }
        print_json(found | extras)
        return
    data = found["data"]
    print(f"{trained.dataset.story.title}: {data['rows']:,} rows, {data['features']} features.")
    print(*remarks(trained.dataset), "", sep="\n")
    _print_tables(trained, choice)
    print(f"Uniform mixture. {verdict.headline}")
    for cause in verdict.causes:
        flag = f" See --{cause.control.replace('_', '-')}." if cause.control else ""
        print(f"- {cause.text}{flag}")
    if trained.task.constraints and not shortcomings(choice.mixture):
        print(f"The classifier to ship: {choice.name}.")
    if not found["classifiers"]["shrunk"]["feasible"]:
        print("No mixture of these checkpoints is feasible, so shrunk is the least violating one.")
    print(f"{experiment.steps:,} steps in {training:.2f} s.")


def _print_tables(run: "Run", choice: "Picked") -> None:
    """Many groups do not fit across a terminal, so they then get a row each."""
    import pandas as pd

    from ntk_game.evaluation.results import classifier_table
    from ntk_game.export.shipping.report import RATES, group_rates

    table = classifier_table(run)
    if len(run.dataset.groups) <= MOST_GROUPS_ACROSS:
        print_table(table)
        return
    by_group = tuple(f", {group}" for group in run.dataset.groups)
    print_table(table[[column for column in table if not column.endswith(by_group)]])
    groups = group_rates(choice.mixture.performance("test"))
    rows = [(name, size, *rates) for name, size, rates in groups]
    title = f"{choice.title}, on the test rows: percentages, with 95% intervals"
    print_table(pd.DataFrame(rows, columns=["Group", "Rows", *RATES]), title)
