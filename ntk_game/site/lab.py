"""The lab's figure of the bound against width."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from ntk_game.charts.to_plotly import Json
from ntk_game.experiment import Experiment
from ntk_game.runner.pool import Job
from ntk_game.runner.runner import Runner
from ntk_game.site.folder import SiteFolder
from ntk_game.site.play import Source, data_control
from ntk_game.site.recorder import figure_json
from ntk_game.site.tree import Control, fork, number_labels
from ntk_game.studies.linearization.sweep import view as wording
from ntk_game.studies.linearization.sweep.grid import Costs
from ntk_game.studies.linearization.sweep.store import Cells
from ntk_game.studies.linearization.sweep.study import Lab
from ntk_game.studies.linearization.sweep.view import LabView
from ntk_game.studies.study import Report
from ntk_game.web.markup import render


@dataclass(frozen=True)
class LabPage:
    """One job for each table: the lab's default sweep."""

    sources: Mapping[str, Source]
    folder: SiteFolder

    def tree(self) -> Json:
        """It opens on the same data as the app's lab, if the site has that."""
        usual = Experiment().data
        default = usual if usual in self.sources else next(iter(self.sources))
        return fork("data", self.sources, default, self._job)

    def _job(self, data: str) -> Job:
        runner = self.sources[data].runner.using(**Lab.experiment_defaults)
        grid = Lab().grid(runner.experiment)

        def work(own: Runner) -> Json:
            cells = Cells(grid, replace(runner, progress=own.progress)).fill()

            def by_measure(radius: float) -> Json:
                report = Lab(shown_radius=radius).describe(cells)
                screen = partial(self._screen, data, report, radius)
                return fork("measure", _measures(report), LabView().measure, screen)

            return fork("shown_radius", grid.radii, Lab().shown_radius, by_measure)

        return Job(work, Costs.of(grid, runner).of_grid(grid), "Bound against width")

    def _screen(self, data: str, report: Report, radius: float, measure: str) -> Json:
        view = LabView.of({"measure": measure})
        chart = report.charts[view.chart_name]
        radii = number_labels(Lab().radii)
        html = render(
            "lab",
            wording=wording,
            chart=chart,
            data=data_control(self.sources, data),
            measure=Control.of(
                "measure", LabView.model_fields["measure"], _measures(report), measure
            ),
            radius=Control.of("shown_radius", Lab.model_fields["shown_radius"], radii, radius),
            remarks=[*wording.ladder(report), *view.remarks(report)],
            has_bound=report.numbers["constant"] is not None,
            is_about_gates=view.is_about_gates,
        )
        return {"html": html, "figures": self.folder.add_json([figure_json(chart)])}


def _measures(report: Report) -> dict[str, str]:
    titles = LabView.choices("measure")
    return {name: title for name, title in titles.items() if name in report.charts}
