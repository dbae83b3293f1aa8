"""``ntk-game sweep [settings] --widths 16,64,256 --out FILE.csv [--plot FILE.pdf]``"""

import argparse
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from ntk_game.cli.flags import add_json, add_settings, add_size, given
from ntk_game.cli.output import print_json, print_notes, print_table, terminal_progress
from ntk_game.compiled import compile_log
from ntk_game.data.dataset import data_file
from ntk_game.data.schema.overview import remarks
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.export.files import append_text, check_outputs, read_bytes, write_file
from ntk_game.export.study_result import StudyResult, check_export
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.sweep.cells import Place
from ntk_game.studies.linearization.sweep.measures import MEASURES
from ntk_game.studies.linearization.sweep.store import Cells
from ntk_game.studies.linearization.sweep.study import Sweep
from ntk_game.studies.registry import configure

CHARTS = (*MEASURES, *(f"{name}-by-radius" for name in MEASURES), "ratio")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The files to write, the sweep's options and the experiment's settings."""
    parser.add_argument(
        "--out",
        metavar="FILE.csv",
        help="One row for each direction, width, radius and seed. If the sweep is interrupted, "
        "the same command goes on from FILE.csv.partial.",
    )
    parser.add_argument("--plot", metavar="FILE", help="A .pdf, .svg, .png or .html figure.")
    parser.add_argument("--show", choices=CHARTS, default=CHARTS[0], help="The chart to plot.")
    add_size(parser)
    parser.add_argument("--slopes", metavar="FILE", help="The fitted slopes, as .tex or .csv.")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    add_json(parser)
    add_settings(parser, Sweep)
    add_settings(parser, Experiment)


def run(arguments: argparse.Namespace) -> None:
    """Measure the cells that no journal has yet, then write and print them."""
    sweep, experiment = configure(Sweep, given(arguments, Sweep) | given(arguments, Experiment))
    journal = Path(f"{arguments.out}.partial").expanduser() if arguments.out else None
    outputs = {
        "the table": arguments.out,
        "the plot": arguments.plot,
        "the slopes": arguments.slopes,
        "the journal": journal,
    }
    check_outputs(outputs, {"the data": data_file(experiment)})
    check_export(sweep, arguments.show, arguments.plot)
    check_export(sweep, "slopes", arguments.slopes)

    with terminal_progress() as progress:
        runner = Runner.of(experiment, progress=progress)
        print_notes([*remarks(runner.dataset), *sweep.idle_settings(experiment).values()])
        cells = Cells(sweep.grid(experiment), runner)
        began = time.perf_counter()
        compiling = compile_log.seconds
        _fill(cells, journal, arguments.scheduler)
        elapsed = time.perf_counter() - began
    compiling = min(compile_log.seconds - compiling, elapsed)  # threads compile side by side
    result = StudyResult(sweep, experiment, runner.table, sweep.describe(cells))
    if journal:
        write_file(arguments.out, result.table_file("cells"))
    if arguments.plot:
        result.save(arguments.plot, arguments.show, arguments.size)
    if arguments.slopes:
        result.save(arguments.slopes, "slopes")
    if journal:
        journal.unlink(missing_ok=True)

    report = result.report
    caption = result.chart(arguments.show).summary
    if arguments.json:
        seconds = {"compile": compiling, "measure": elapsed - compiling}
        slopes = report.numbers["slopes"]
        print_json(
            {"seconds": seconds, "slopes": slopes, "notes": report.notes, "caption": caption}
        )
        return
    means = result.tables["cells"].groupby(["direction", "radius", "width"], sort=False).mean()
    shown = ["distance", *(measure.column for measure in MEASURES.values()), "bound"]
    print_table(means.filter(shown).sort_index(), "Means over seeds")
    print(*report.notes.values(), f"Caption: {caption}", sep="\n")


def _fill(cells: Cells, journal: Path | None, scheduler: str | None) -> None:
    if journal:
        saved = read_bytes(journal) if journal.exists() else b""
        if count := cells.load(saved.decode(errors="replace")):
            print(f"Resuming from {count:,} finished cells in {journal}.", file=sys.stderr)

    def note(places: list[Place]) -> None:
        if journal:
            append_text(journal, f"\n{cells.dump(places)}")  # on a new line, clear of any torn one

    if not scheduler:
        cells.fill(finished=note)
        return
    if not find_spec("distributed"):
        raise InputError("scheduler needs Dask: pip install 'ntk-game[dask]'.")
    from ntk_game.runner.cluster import cluster_workers

    with cluster_workers(cells.runner, scheduler) as workers:
        cells.fill(workers, note)
