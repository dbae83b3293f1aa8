"""``ntk-game predict RUN FILE [--classifier NAME] [--seed N] [--out FILE]``"""

import argparse
import json
import sys

from ntk_game.cli.flags import add_json, add_settings, given
from ntk_game.cli.output import print_json
from ntk_game.experiment import FILE_SETTINGS, Experiment
from ntk_game.export.files import check_outputs, write_file

DECISION_COLUMNS = 3
"""The input's own columns come after these."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The saved run, the rows, and how to decide on them."""
    parser.add_argument("saved", metavar="RUN", help="A file from train --out or from the app.")
    parser.add_argument("rows", metavar="FILE", help="A table with the run's input columns.")
    parser.add_argument(
        "--classifier", default="shrunk", help="uniform, shrunk, last or best. Default: shrunk."
    )
    parser.add_argument("--seed", default=0, help="Decides the mixture's coin tosses. Default: 0.")
    parser.add_argument("--out", metavar="FILE", help="Write the CSV here instead of printing it.")
    add_json(parser)
    add_settings(parser, Experiment, FILE_SETTINGS)


def run(arguments: argparse.Namespace) -> None:
    """Print or write a decision for each row."""
    from ntk_game.api import load
    from ntk_game.data.dataset import data_file
    from ntk_game.evaluation.mixtures import classifier
    from ntk_game.evaluation.verdict.verdict import shortcomings
    from ntk_game.export.spreadsheet import csv_bytes, csv_text

    trained = load(arguments.saved)
    name = arguments.classifier
    inputs = {
        "the saved run": arguments.saved,
        "the rows to decide on": arguments.rows,
        "the data that was trained on": data_file(trained.experiment),
    }
    check_outputs({"the decisions": arguments.out}, inputs)
    decisions = trained.predict(arguments.rows, name, **given(arguments, Experiment))
    if arguments.out:
        write_file(arguments.out, csv_bytes(decisions))
    if arguments.json:
        about = {"classifier": name, "warnings": shortcomings(classifier(trained.run, name))}
        decided = decisions.iloc[:, :DECISION_COLUMNS].to_dict("list")
        own = decisions.iloc[:, DECISION_COLUMNS:]
        rows = own.to_json(orient="records", date_format="iso", double_precision=15)
        print_json(about | decided | {"rows": json.loads(rows)})
    elif not arguments.out:
        sys.stdout.write(csv_text(decisions))
