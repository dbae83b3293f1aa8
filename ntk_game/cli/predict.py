"""``ntk-game predict RUN FILE [--classifier NAME] [--seed N] [--out FILE]``"""

import argparse
import json
import sys
from typing import TYPE_CHECKING

from ntk_game.cli.flags import add_json, add_settings, given
from ntk_game.cli.output import print_json
from ntk_game.errors import InputError
from ntk_game.experiment import FILE_SETTINGS, Experiment
from ntk_game.export.files import check_outputs, read_bytes, write_file

if TYPE_CHECKING:
    from ntk_game.api.shipped import Shipped


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The saved run, the rows, and how to decide on them."""
    parser.add_argument("saved", metavar="RUN", help="A saved run, or a shipped model.")
    parser.add_argument("rows", metavar="FILE", help="A table with the run's input columns.")
    parser.add_argument(
        "--classifier",
        help="Of a saved run: uniform, shrunk, last, best, averaged or a step. Default: shrunk.",
    )
    parser.add_argument("--seed", default=0, help="Decides the mixture's coin tosses. Default: 0.")
    parser.add_argument("--out", metavar="FILE", help="Write the CSV here instead of printing it.")
    add_json(parser)
    add_settings(parser, Experiment, FILE_SETTINGS)


def run(arguments: argparse.Namespace) -> None:
    """Print or write a decision for each row."""
    from ntk_game.export.shipping.decider import DECISION_COLUMNS
    from ntk_game.export.spreadsheet import csv_bytes, csv_text

    model = _model(arguments)
    inputs = {
        "the saved run": arguments.saved,
        "the rows to decide on": arguments.rows,
        "the data that was trained on": model.data_file,
    }
    check_outputs({"the decisions": arguments.out}, inputs)
    decisions = model.predict(arguments.rows, **given(arguments, Experiment))
    if arguments.out:
        write_file(arguments.out, csv_bytes(decisions))
    if arguments.json:
        about = {"classifier": model.classifier, "warnings": model.warnings}
        decided = decisions[list(DECISION_COLUMNS)].to_dict("list")
        own = decisions.drop(columns=list(DECISION_COLUMNS))
        rows = own.to_json(orient="records", date_format="iso", double_precision=15)
        print_json(about | decided | {"rows": json.loads(rows)})
    elif not arguments.out:
        sys.stdout.write(csv_text(decisions))


def _model(arguments: argparse.Namespace) -> "Shipped":
    from ntk_game.api.shipped import Shipped
    from ntk_game.api.trained import Trained
    from ntk_game.export.run_file import read_run
    from ntk_game.export.shipping.model_file import is_shipment, read_shipment

    content = read_bytes(arguments.saved)
    if not is_shipment(content):
        return Trained(read_run(content)).ship(arguments.classifier or "shrunk")
    model = Shipped(read_shipment(content))
    if arguments.classifier not in (None, model.classifier):
        raise InputError(
            f"classifier cannot be chosen: this shipped model holds only {model.classifier}."
        )
    return model
