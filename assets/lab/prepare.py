"""Measure the lab page's default cells again: python assets/lab/prepare.py"""

from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.dimensions import Dimensions
from ntk_game.studies.linearization.laziness import Laziness
from ntk_game.studies.linearization.sweep.measures import KINDS
from ntk_game.studies.linearization.sweep.options import SAVED_CELLS
from ntk_game.studies.linearization.sweep.study import Lab

dumps = []
for study in (Lab(directions=tuple(KINDS)), Dimensions(), Laziness()):
    runner = Runner.of(Experiment(**study.experiment_defaults))
    dumps += [cells.dump(cells.grid.places()) for cells in study.filled(runner)]
SAVED_CELLS.write_text("".join(dumps))
