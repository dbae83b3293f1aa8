"""``ntk-game rerun EXPORT [--data FILE]``. Exits with 0 if the numbers match, and 1 if not."""

import argparse
from dataclasses import asdict
from pathlib import Path

from ntk_game.cli.flags import add_json
from ntk_game.cli.output import print_json, terminal_progress
from ntk_game.export.files import read_bytes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The export, and its table."""
    parser.add_argument("export", metavar="EXPORT", help="A picture, table, JSON or saved run.")
    parser.add_argument("--data", metavar="FILE", help="The table, if it is not a built-in one.")
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    """Say whether the export's numbers come out again."""
    from ntk_game.export.rerun import rerun

    data = Path(arguments.data).expanduser() if arguments.data else None
    with terminal_progress() as progress:
        comparison = rerun(read_bytes(arguments.export), data, progress)
    if arguments.json:
        print_json(asdict(comparison))
    else:
        print(comparison.message)
    return 0 if comparison.matches else 1
