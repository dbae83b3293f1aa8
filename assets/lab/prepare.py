"""Measure the lab page's default sweep again: python assets/lab/prepare.py"""

from ntk_game.analysis.bench import Bench
from ntk_game.analysis.lab.sweep import Cells
from ntk_game.experiment import Experiment
from ntk_game.studies.sweep import SAVED_CELLS, Lab

experiment = Experiment(**Lab.experiment_defaults)
cells = Cells(Lab().grid(experiment), Bench.of(experiment)).fill()
SAVED_CELLS.write_text(cells.dump(cells.grid.places()))
