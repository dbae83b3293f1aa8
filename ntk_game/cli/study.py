"""``ntk-game study NAME [settings] [--show CHART] [--out FILE]``"""

import argparse
import json

from ntk_game.cli.flags import add_json, add_settings, add_size, given
from ntk_game.cli.output import print_json, print_notes, print_table, terminal_progress
from ntk_game.data.dataset import data_file
from ntk_game.data.schema.overview import remarks
from ntk_game.experiment import Experiment
from ntk_game.export.files import check_outputs
from ntk_game.export.study_result import StudyResult, check_export
from ntk_game.runner.runner import Runner
from ntk_game.studies.registry import all_studies, configure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """A subcommand for each study, with its options and the experiment's settings."""
    studies = parser.add_subparsers(required=True, metavar="NAME")
    for name, study in all_studies().items():
        summary = (study.__doc__ or "").partition("\n")[0].replace("%", "%%")
        command = studies.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(study_class=study)
        command.add_argument(
            "--show", metavar="NAME", help="One chart or table, to write or print."
        )
        command.add_argument(
            "--out", metavar="FILE", help="A .pdf, .svg, .png, .html, .csv or .tex file."
        )
        add_size(command)
        add_json(command)
        add_settings(command, study)
        if alias := study.seeds_alias():
            same = f"The same as --{alias}."
            command.add_argument(
                "--seeds", dest=alias, default=argparse.SUPPRESS, metavar="X", help=same
            )
        add_settings(command, Experiment)


def run(arguments: argparse.Namespace) -> None:
    """Print the study's report, or write one of its charts or tables."""
    kind = arguments.study_class
    shown = arguments.show
    study, experiment = configure(kind, given(arguments, kind) | given(arguments, Experiment))
    check_outputs({"the export": arguments.out}, {"the data": data_file(experiment)})
    check_export(study, shown, arguments.out)
    with terminal_progress() as progress:
        runner = Runner.of(experiment, progress=progress)
        print_notes(remarks(runner.dataset))
        result = StudyResult.compute(study, runner)
    if arguments.out:
        result.save(arguments.out, shown, arguments.size)
    report = result.report
    tables = report.tables
    charts = report.charts
    if shown and not arguments.out:
        tables = {name: table for name, table in tables.items() if name == shown}
        charts = {} if tables else {shown: result.chart(shown)}
    if arguments.json:
        rows = {
            name: json.loads(table.to_json(orient="table", double_precision=15))["data"]
            for name, table in tables.items()
        }
        captions = {name: chart.summary for name, chart in charts.items()}
        print_json({"notes": report.notes, "charts": captions, "tables": rows})
        return
    for name, table in tables.items():
        print_table(table.head(40), name + (" (first 40 rows)" if len(table) > 40 else ""))
    print(*report.notes.values(), sep="\n")
    for name, chart in charts.items():
        print(f"[{name}] {chart.title}. {chart.summary}")
