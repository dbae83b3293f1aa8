"""``ntk-game predict RUN FILE [--classifier NAME] [--seed N] [--out FILE]``"""

import argparse
import sys

from ntk_game.cli.flags import add_json
from ntk_game.cli.output import print_json
from ntk_game.export.files import write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("saved", metavar="RUN", help="A file from train --out or from the app.")
    parser.add_argument("rows", metavar="FILE", help="A table with the run's input columns.")
    parser.add_argument("--classifier", default="shrunk", help="uniform, shrunk, last or best.")
    parser.add_argument("--seed", default=0, help="Decides the mixture's coin tosses. Default: 0.")
    parser.add_argument("--out", metavar="FILE", help="Write the CSV here instead of printing it.")
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from ntk_game.api import load
    from ntk_game.export.spreadsheet import csv_bytes

    decisions = load(arguments.saved).predict(arguments.rows, arguments.classifier, arguments.seed)
    if arguments.out:
        write_file(arguments.out, csv_bytes(decisions))
    if arguments.json:
        print_json({"classifier": arguments.classifier, **decisions.to_dict("list")})
    elif not arguments.out:
        sys.stdout.write(csv_bytes(decisions).decode())
