"""Turn settings into flags, and parsed flags back into values."""

import argparse
from collections.abc import Iterable
from typing import Any

from ntk_game.charts.sizes import SIZES, USUAL_SIZE
from ntk_game.settings import Settings, as_text


def add_settings(
    parser: argparse.ArgumentParser, settings: type[Settings], names: Iterable[str] = ()
) -> None:
    """A flag for each setting, or for each one in ``names``. The class validates the values."""
    section = parser.add_argument_group(f"{settings.__name__} settings")
    for name in names or settings.model_fields:
        field = settings.model_fields[name]
        text = f"{field.title}. {field.description}"
        if choices := settings.choices(name):
            text += f" From: {', '.join(map(str, choices))}."
        if field.default not in (None, ()):
            text += f" Default: {as_text(field.default)}."
        switch: dict[str, Any] = {"nargs": "?", "const": True} if field.annotation is bool else {}
        section.add_argument(
            f"--{name.replace('_', '-')}",
            default=argparse.SUPPRESS,
            metavar="X",
            help=text.replace("%", "%%"),
            **switch,
        )


def given(arguments: argparse.Namespace, settings: type[Settings]) -> dict[str, Any]:
    """The settings that were typed."""
    return {name: value for name, value in vars(arguments).items() if name in settings.model_fields}


def add_size(parser: argparse.ArgumentParser) -> None:
    """The flag of a command that writes pictures."""
    parser.add_argument(
        "--size", choices=SIZES, default=USUAL_SIZE, help="Of a .pdf, .svg or .png picture."
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    """The flag that every command with results has."""
    parser.add_argument("--json", action="store_true", help="Print one JSON object, nothing else.")
