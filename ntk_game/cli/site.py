"""``ntk-game site FOLDER [--widths 8,64] [--data table.csv] [--seeds 1-60]``"""

import argparse

from ntk_game.cli.flags import add_settings, given
from ntk_game.cli.output import print_notes, terminal_progress
from ntk_game.cli.roster import add_roster, students
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.lessons.course import folder_fault, read_lessons
from ntk_game.problems.levels import check_levels
from ntk_game.site.build import build_site
from ntk_game.site.folder import SiteFolder
from ntk_game.site.options import SiteOptions

ON_THE_GRID = ("data", "width", "radius", "kappa", "seed", "changes")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Where the site goes, what it holds, and the settings that Play's runs share."""
    parser.add_argument("folder", metavar="FOLDER", help="An earlier site in it is replaced.")
    add_roster(parser)
    add_settings(parser, SiteOptions)
    shared = [name for name in Experiment.model_fields if name not in ON_THE_GRID]
    add_settings(parser, Experiment, shared)


def run(arguments: argparse.Namespace) -> None:
    """A lesson with a fault is left out, unless it was named."""
    options = SiteOptions(**given(arguments, SiteOptions))
    settings = given(arguments, Experiment)
    settings.pop("data", None)
    check_levels(Experiment(**settings), settings)
    faults = [fault] if (fault := folder_fault()) else []
    lessons = read_lessons(options.lessons, faults)
    if faults and options.lessons:
        raise InputError(faults[0])
    print_notes(f"ntk-game: {fault}" for fault in faults)
    seeds = [student.seed for student in students(arguments)]
    folder = SiteFolder(arguments.folder)
    with terminal_progress() as progress:
        build_site(folder, options, settings, lessons, seeds, progress)
    print(f"Wrote {folder.megabytes:,.0f} MB. Open {folder.path / 'index.html'}.")
