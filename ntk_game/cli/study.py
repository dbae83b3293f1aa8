"""``ntk-game study NAME [settings] [--show CHART] [--out FILE]``"""

import argparse
import json

from ntk_game.analysis.bench import Bench
from ntk_game.cli.flags import add_json, add_settings, given
from ntk_game.cli.output import print_json, print_table, terminal_progress
from ntk_game.experiment import Experiment
from ntk_game.export.files import check_writable
from ntk_game.export.findings import Findings
from ntk_game.studies.registry import all_studies, configure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    studies = parser.add_subparsers(required=True, metavar="NAME")
    for name, study in all_studies().items():
        summary = (study.__doc__ or "").partition("\n")[0].replace("%", "%%")
        command = studies.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(study_class=study)
        command.add_argument("--show", metavar="NAME", help="The chart or table to write.")
        command.add_argument(
            "--out", metavar="FILE", help="A .pdf, .svg, .png, .html or .csv file."
        )
        add_json(command)
        add_settings(command, study)
        add_settings(command, Experiment)


def run(arguments: argparse.Namespace) -> None:
    kind = arguments.study_class
    study, experiment = configure(kind, given(arguments, kind) | given(arguments, Experiment))
    if arguments.out:
        check_writable(arguments.out)
    with terminal_progress() as progress:
        findings = Findings.compute(study, Bench.of(experiment, progress=progress))
    if arguments.out:
        findings.save(arguments.out, arguments.show)
    report = findings.report
    if arguments.json:
        tables = {
            name: json.loads(table.to_json(orient="table", double_precision=15))["data"]
            for name, table in report.tables.items()
        }
        captions = {name: chart.summary for name, chart in report.charts.items()}
        print_json({"notes": report.notes, "charts": captions, "tables": tables})
        return
    for name, table in report.tables.items():
        print_table(table.head(40), name + (" (first 40 rows)" if len(table) > 40 else ""))
    print(*report.notes.values(), sep="\n")
    for name, chart in report.charts.items():
        print(f"[{name}] {chart.title}. {chart.summary}")
