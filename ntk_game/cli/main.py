"""Pick the subcommand, and import only that one, so that ``--help`` answers at once."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from typing import NoReturn

from ntk_game.errors import InputError
from ntk_game.runtime import configure_jax

COMMANDS = {
    "app": "Open the app in a browser.",
    "train": "Train under a constraint and report the four classifiers.",
    "sweep": "Measure the linearization error against width and radius.",
    "study": "Compute any of the app's figures and tables.",
    "data": "Show how a table is read.",
    "predict": "Apply a saved run to new rows.",
    "rerun": "Compute an export again and say whether its numbers match.",
    "lessons": "Check the lessons' claims, or print the answer key.",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    configure_jax()
    parser = Parser(prog="ntk-game", description="Neural networks trained under constraints.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(
                name, help=summary, description=summary, allow_abbrev=False
            )
            if words[0] == name:
                module = importlib.import_module(f"ntk_game.cli.{name}")
                module.add_arguments(command)
                command.set_defaults(run_command=module.run)
        arguments = parser.parse_args(words)
        return arguments.run_command(arguments) or 0
    except InputError as error:
        print(f"ntk-game: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("ntk-game: interrupted.", file=sys.stderr)
        return 130
