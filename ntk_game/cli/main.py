"""Pick the subcommand, and import only that one, so that ``--help`` answers at once."""

import argparse
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NoReturn

from ntk_game.errors import InputError
from ntk_game.runtime import configure_jax, spare_the_collector

COMMANDS = {
    "app": "Open the app in a browser.",
    "train": "Train under a constraint and report its classifiers.",
    "sweep": "Measure the linearization error against width and radius.",
    "study": "Compute any of the app's figures and tables.",
    "data": "Show how a table is read.",
    "ship": "Save one of a run's classifiers, without its data, and report on it.",
    "predict": "Apply a saved run or a shipped model to new rows.",
    "rerun": "Compute an export again and say whether its numbers match.",
    "lessons": "Check the lessons' claims, and set and mark homework.",
    "site": "Write a site that replays the app's runs, and needs no server.",
}


class Parser(argparse.ArgumentParser):
    """Reports a slip like any other bad input, in one line."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected on Windows, it would get a code page that has no κ.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    configure_jax()
    if argv is None:
        spare_the_collector()
    try:
        arguments = _parse(list(sys.argv[1:] if argv is None else argv) or ["--help"])
        with _unwinding_on_termination():
            status = arguments.run_command(arguments) or 0
        sys.stdout.flush()
    except InputError as error:
        print(f"ntk-game: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("ntk-game: interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # A reader such as `head` has seen enough. Python would flush, and fail, again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status


@contextmanager
def _unwinding_on_termination() -> Iterator[None]:
    """So that a half-written file is taken away. Only the main thread hears signals."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, earlier)
        yield


def _parse(words: list[str]) -> argparse.Namespace:
    parser = Parser(prog="ntk-game", description="Neural networks trained under constraints.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if words[0] == name:
            module = importlib.import_module(f"ntk_game.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run_command=module.run)
    return parser.parse_args(words)
