"""A study's report together with how it was made, ready to show, export or reproduce."""

import base64
import shlex
import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ntk_game.charts.chart import Chart
from ntk_game.charts.sizes import USUAL_SIZE, find_size
from ntk_game.charts.to_plotly import plotly_figure, web_page
from ntk_game.data.dataset import data_file
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import OWN_DATA, Experiment
from ntk_game.export.files import check_outputs, write_file
from ntk_game.export.latex import latex_table, printed_numbers
from ntk_game.export.record import Record, make_record
from ntk_game.export.spreadsheet import csv_bytes
from ntk_game.runner.runner import Runner
from ntk_game.settings import as_text
from ntk_game.studies.reports import report_of
from ntk_game.studies.study import Report, Study

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

FORMATS = {
    "pdf": "application/pdf",
    "svg": "image/svg+xml",
    "png": "image/png",
    "html": "text/html",
    "csv": "text/csv",
    "tex": "application/x-tex",
}
PICTURES = ("pdf", "svg", "png")
"""The formats that have a size."""
RECORD_MARK = "ntk-game-record:"
"""In metadata or a comment: this, the record as compressed JSON in Base64, and a semicolon."""


def numbers_of(table: pd.DataFrame) -> np.ndarray:
    """The numeric cells, row by row."""
    cells = pd.to_numeric(pd.Series(table.to_numpy(object).ravel()), errors="coerce")
    return cells[np.isfinite(cells.astype(float))].to_numpy(float)


def check_export(study: Study, name: str | None, path: str | Path | None) -> None:
    """Refuse a name or a format that the study cannot give, without running it."""
    kind = "csv" if path is None else _kind(path)
    _check_kind(kind)
    if kind == "tex":
        _typeset_name(name, study.typeset_names)
        return
    is_table = name in study.table_names and kind == "csv"
    if name is not None and not is_table and not study.may_draw(name):
        raise _no_such_chart(study.chart_names, study.table_names)


def _kind(path: str | Path) -> str:
    return Path(path).suffix[1:].lower()


def _check_kind(kind: str) -> None:
    if kind not in FORMATS:
        wrong = f".{kind}" if kind else "a file with no ending"
        raise InputError(f"Cannot plot or export to {wrong}. Choose from .{', .'.join(FORMATS)}.")


def _typeset_name(name: str | None, names: Collection[str]) -> str:
    if not names or (name and name not in names):
        raise InputError(
            f"Only some tables can be exported to .tex. Here: {', '.join(names) or 'none'}."
        )
    return name or next(iter(names))


def _mark(record: Record) -> str:
    packed = base64.b64encode(zlib.compress(record.model_dump_json().encode()))
    return f"{RECORD_MARK}{packed.decode()};"


def _no_such_chart(charts: Iterable[str], tables: Iterable[str]) -> InputError:
    return InputError(
        f"There is no such chart to show. Charts: {', '.join(charts) or 'none'}. "
        f"Tables, as .csv: {', '.join(tables) or 'none'}."
    )


@dataclass(frozen=True, eq=False)
class StudyResult:
    """What `ntk_game.study` returns. Printing it lists its notes, charts and tables."""

    study: Study
    experiment: Experiment
    source: Table
    report: Report
    own_constraints: tuple[str, ...] = ()

    @classmethod
    def compute(cls, study: Study, runner: Runner) -> "StudyResult":
        """Run the study, or reuse its report if it has been run on this table."""
        report = report_of(study, runner)
        names = tuple(constraint.name for constraint in runner.own_constraints)
        return cls(study, runner.experiment, runner.table, report, names)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Each table by its name."""
        return self.report.tables

    def chart(self, name: str | None = None) -> Chart:
        """A chart as a plain value; by default the first."""
        return self.report.charts[self._chart_name(name)]

    def figure(self, name: str | None = None) -> "Figure":
        """A chart as a Plotly figure.

        Args:
            name: One of those that printing the result lists. By default, the first.

        Example:
            >>> ntk.study("table", "loans").figure().layout.title.text
            'Base rates'
        """
        return plotly_figure(self.chart(name))

    def chart_file(self, name: str | None, kind: str, size: str = USUAL_SIZE) -> bytes:
        """A chart as a picture, a web page or CSV, with its record inside."""
        _check_kind(kind)
        dimensions = find_size(size)
        name = self._chart_name(name)
        chart = self.report.charts[name]
        if kind == "csv":
            return csv_bytes(chart.table(), self._record(chart=name))
        mark = _mark(self._record(chart=name, numbers=numbers_of(chart.table()).tolist()))
        if kind == "html":
            return web_page(chart, mark)
        from ntk_game.charts.to_matplotlib import picture  # Matplotlib is slow to import

        return picture(chart, kind, mark, dimensions)

    def table_file(self, name: str) -> bytes:
        """A table as CSV, with its record in a last column."""
        return csv_bytes(self.tables[name], self._record(table=name))

    def latex(self, name: str | None = None) -> str:
        """A table as LaTeX, with its caption, and its record in a comment.

        Args:
            name: One of the tables that a paper would print. By default, the first of them.

        Example:
            >>> slopes = ntk.sweep(widths=[256, 1024], seeds=2, directions="random").latex()
            >>> "Random" in slopes
            True
        """
        name = _typeset_name(name, self.report.typeset)
        typeset = self.report.typeset[name]
        mark = _mark(self._record(table=name, numbers=printed_numbers(typeset)))
        return latex_table(typeset, f"{self.study.name}-{name}", mark)

    def save(self, path: str | Path, name: str | None = None, size: str = USUAL_SIZE) -> None:
        """Write a chart or a table, with the record that ``ntk-game rerun`` reads.

        Args:
            path: Its ending chooses the format: pdf, svg, png, html, csv or tex.
            name: The chart or table. By default, the first chart; for tex, see `latex`.
            size: A picture's: column, page or slide.

        Example:
            >>> ntk.study("table", "loans").save("groups.csv", "groups")
        """
        check_outputs({"the export": path}, {"the data": data_file(self.experiment)})
        kind = _kind(path)
        if kind == "tex":
            write_file(path, self.latex(name).encode())
        elif name and kind == "csv" and name in self.tables:
            write_file(path, self.table_file(name))
        else:
            write_file(path, self.chart_file(name, kind, size))

    def _chart_name(self, name: str | None) -> str:
        charts = list(self.report.charts)
        if not charts or (name and name not in charts):
            raise _no_such_chart(charts, self.tables)
        return name or charts[0]

    def _record(self, **details: Any) -> Record:
        return make_record(
            self.experiment,
            self.source,
            study=self.study.name,
            options=self.study.model_dump(mode="json"),
            own_constraints=list(self.own_constraints),
            **details,
        )

    def _values(self) -> dict[str, Any]:
        values = self.experiment.differences(Experiment(**self.study.experiment_defaults))
        if self.experiment.data == OWN_DATA:
            values["data"] = "YOUR_FILE.csv"
        return values | self.study.differences()

    def as_command(self, name: str, size: str = USUAL_SIZE) -> str:
        """The shell command that writes this chart or table."""
        flags = [f"--{key.replace('_', '-')}={as_text(v)}" for key, v in self._values().items()]
        if size != USUAL_SIZE:
            flags.append(f"--size={size}")
        out = f"{name}.{'pdf' if name in self.report.charts else 'csv'}"
        return shlex.join(
            ["ntk-game", "study", self.study.name, *flags, "--show", name, "--out", out]
        )

    def as_python(self, name: str, size: str = USUAL_SIZE) -> str:
        """The Python code that gives this chart or table."""
        arguments = "".join(
            f", {key}={as_text(value) if isinstance(value, tuple) else value!r}"
            for key, value in self._values().items()
        )
        shown = f"figure({name!r})" if name in self.report.charts else f"tables[{name!r}]"
        if size != USUAL_SIZE:
            shown = f"save('{name}.pdf', {name!r}, size={size!r})"
        call = f"ntk.study({self.study.name!r}{arguments})"
        return f"import ntk_game as ntk\n\nresult = {call}\nresult.{shown}"

    def __repr__(self) -> str:
        names = f"Charts: {', '.join(self.report.charts)}. Tables: {', '.join(self.tables)}."
        return "\n".join([*self.report.notes.values(), names])
