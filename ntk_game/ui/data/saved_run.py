"""Make a run from a file the visitor's own."""

from dataclasses import replace

from ntk_game.experiment import OWN_DATA, TABLE_SETTINGS
from ntk_game.problems.levels import without_ignored_levels
from ntk_game.runner.runner import Runner
from ntk_game.settings import as_text
from ntk_game.training.run import Run
from ntk_game.ui.data.source import store_table
from ntk_game.ui.frame.address import FOLLOWING, LIMIT_SECONDS, OF_THE_DATA, TABLE, part_of, without
from ntk_game.ui.frame.table_store import OwnData
from ntk_game.ui.frame.visitor import visitor

PAGES_OF_ONE_RUN = ("", "ship")
"""The paths of the pages that a saved run sets up. The others take only its table."""


def adopt(run: Run) -> None:
    """Its table counts as an upload even if it began as a built-in one.

    So a file's weights never reach the cache that visitors share.
    """
    me = visitor()
    table = run.dataset.table
    experiment = without_ignored_levels(run.experiment).replace(data=OWN_DATA)
    runner = Runner(experiment, table, limit_seconds=LIMIT_SECONDS)
    me.tables.claim(table)
    runner.keep(replace(run, experiment=experiment))
    runner.begin()  # refuses a run that is past the app's limits
    settings = experiment.differences()
    own = OwnData(table, f"{table.story.title}, saved run", part_of(settings, TABLE_SETTINGS))
    data = {"data": OWN_DATA, TABLE: store_table(own)}
    link = {name: as_text(value) for name, value in without(settings, OF_THE_DATA).items()}
    me.carried = without(me.carried, (*FOLLOWING, *OF_THE_DATA)) | data
    for path in PAGES_OF_ONE_RUN:
        me.left_at[path] = link | data
