"""``ntk-game ship RUN [--classifier NAME] [--epsilon E] --out MODEL [--report FILE]``"""

import argparse

from ntk_game.export.files import check_outputs, write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The saved run, which of its classifiers to take, and where to write it."""
    parser.add_argument("saved", metavar="RUN", help="A file from train --out or from the app.")
    parser.add_argument(
        "--classifier",
        help="uniform, shrunk, last, best, averaged or a step. Default: the recommended one.",
    )
    parser.add_argument(
        "--epsilon", default=0, help="How far past its limit the shrunk mixture may go."
    )
    parser.add_argument("--out", metavar="MODEL", required=True, help="Such as model.ntkm.")
    parser.add_argument("--report", metavar="FILE.html", help="Write its report here too.")


def run(arguments: argparse.Namespace) -> None:
    """Write the model, and its report if that is asked for."""
    from ntk_game.api.trained import load

    shipped = load(arguments.saved).ship(arguments.classifier, arguments.epsilon)
    check_outputs(
        {"the model": arguments.out, "the report": arguments.report},
        {"the saved run": arguments.saved, "the data that was trained on": shipped.data_file},
    )
    shipped.save(arguments.out)
    if arguments.report:
        write_file(arguments.report, shipped.report.encode())
    print(f"Shipped the classifier {shipped.classifier}.", *shipped.warnings)
