"""The flags that say who is in a class."""

import argparse

from ntk_game.cli.flags import add_settings, given
from ntk_game.errors import InputError
from ntk_game.homework.roster import Student, read_class_list
from ntk_game.settings import Settings, setting
from ntk_game.typed_lists import SeedList


class Roster(Settings):
    """The seeds on which lessons are worked out."""

    seeds: SeedList = setting((), "Seeds", "One for each student, such as 1-60 or 11,12,13.")


def add_roster(parser: argparse.ArgumentParser) -> None:
    """A class is a list of names, or a range of seeds."""
    parser.add_argument(
        "--students", metavar="FILE", help="A class list. Each student gets a seed of their own."
    )
    add_settings(parser, Roster)


def students(arguments: argparse.Namespace) -> list[Student]:
    """Empty if neither flag is given."""
    values = given(arguments, Roster)
    if arguments.students is None:
        seeds = Roster(**values).seeds
        if values and not seeds:
            raise InputError("seeds is empty. Give at least one, or a range such as 1-60.")
        return [Student(seed) for seed in seeds]
    if values:
        raise InputError("Give --seeds or --students, and not both.")
    return read_class_list(arguments.students)
