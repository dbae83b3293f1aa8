"""The Play page's charts, as they stand at one step."""

from ntk_game.charts.boundary import boundary_chart
from ntk_game.evaluation.history import measured_run
from ntk_game.evaluation.mixtures import uniform
from ntk_game.evaluation.results import classifier_table, history_table
from ntk_game.evaluation.verdict.verdict import judge
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.settings import setting
from ntk_game.studies.play.neurons import has_neurons
from ntk_game.studies.play.pictures import neuron_cloud, people_by_score
from ntk_game.studies.play.summary import summary_sentence
from ntk_game.studies.play.timeline import Timeline
from ntk_game.studies.study import Report, Study


class OneRun(Study):
    """One run: its rates, loss, multipliers, distance and linearization error against time."""

    name = "run"
    chart_names = (
        *("rates", "rates-N", "multipliers", "loss", "distance", "error"),
        *("orbit", "boundary", "infeasible", "residual", "surrogates", "neurons", "people"),
    )
    table_names = ("classifiers", "history")
    at: int | None = setting(None, "Step shown", "By default, the last.", ge=0, le=10_000_000)
    show_surrogates: bool = setting(
        False,
        "Chart the surrogates",
        "Draw each exact rate beside the bound that the network sees.",
    )
    show_orbit: bool = setting(
        False, "Chart the orbit", "Draw one group's recall against the other's on Play."
    )

    def idle_settings(self, experiment: Experiment) -> dict[str, str]:
        idle = super().idle_settings(experiment)
        if self.show_orbit:
            idle["show_orbit"] = "show_orbit is for the Play page. Here the orbit is always drawn."
        return idle

    def report(self, runner: Runner) -> Report:
        run = measured_run(runner)
        notes = {}
        if self.at is not None:
            run = run.rewound(run.checkpoint_at(self.at))
        if run.finished:
            baseline = runner.unconstrained().run()
            verdict = judge(uniform(run), explained=False)
            notes = {"outcome": summary_sentence(run, baseline), "verdict": verdict.headline}
        charts = Timeline(run).charts(self.show_surrogates)
        if run.dataset.axes_2d:
            charts["boundary"] = boundary_chart(run)
        if has_neurons(run):
            charts["neurons"] = neuron_cloud(run).still()
        charts["people"] = people_by_score(run, None, picks=False, names_shapes=True).still()
        tables = {"classifiers": classifier_table(run), "history": history_table(run)}
        return Report(charts, tables, notes)
