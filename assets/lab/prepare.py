"""Measure the lab page's default sweep again: python assets/lab/prepare.py"""

from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.sweep.store import Cells
from ntk_game.studies.linearization.sweep.study import SAVED_CELLS, Lab

experiment = Experiment(**Lab.experiment_defaults)
cells = Cells(Lab().grid(experiment), Runner.of(experiment)).fill()
SAVED_CELLS.write_text(cells.dump(cells.grid.places()))
