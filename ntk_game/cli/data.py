"""``ntk-game data FILE [--label COLUMN] [--positive VALUE | --threshold X] [--group COLUMN]``"""

import argparse

from ntk_game.cli.flags import add_json, add_settings, given
from ntk_game.cli.output import print_json, print_table
from ntk_game.data.dataset import load_dataset
from ntk_game.data.schema.overview import column_table, division, group_table, headline
from ntk_game.experiment import TABLE_SETTINGS, Experiment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The table, and the settings that say how to read it."""
    parser.add_argument("data", metavar="FILE", help="A table, or the name of a built-in data set.")
    add_json(parser)
    add_settings(parser, Experiment, TABLE_SETTINGS)


def run(arguments: argparse.Namespace) -> None:
    """Print the table's size, groups and columns, and all that was guessed about it."""
    dataset = load_dataset(Experiment(**given(arguments, Experiment)))
    summary = dataset.summary
    if arguments.json:
        print_json(summary)
        return
    print(headline(summary), division(dataset), end="\n\n")
    print_table(group_table(summary))
    print_table(column_table(summary))
    for kind, prefix in (("notes", "Note: "), ("guesses", ""), ("warnings", "Warning: ")):
        for sentence in summary[kind]:
            print(f"{prefix}{sentence}")
