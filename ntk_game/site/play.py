"""Play, over a grid of runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from ntk_game.charts.to_plotly import Json
from ntk_game.evaluation.mixtures import uniform
from ntk_game.evaluation.verdict.verdict import judge
from ntk_game.experiment import Experiment
from ntk_game.runner.pool import Job
from ntk_game.runner.runner import Runner
from ntk_game.site.options import SiteOptions
from ntk_game.site.recorder import WIDTHS, Recorder, still_cards
from ntk_game.site.tree import Control, fork, fork_on_hidden, link_text, number_labels
from ntk_game.studies.play import opening
from ntk_game.studies.play.deck import Stage, picture_name
from ntk_game.studies.play.timeline import rate_chart_names
from ntk_game.web.markup import render

MORE = ("show_prices", "show_distance")
"""Those of the further charts that a site has."""


class Source(NamedTuple):
    """A table of the site, with the settings that all its runs share."""

    runner: Runner
    may_show_rows: bool


def data_control(sources: Mapping[str, Source], name: str) -> Control:
    """A button for each table."""
    titles = {each: source.runner.dataset.story.title for each, source in sources.items()}
    control = Control.of("data", Experiment.model_fields["data"], titles, name)
    return control._replace(help="")


@dataclass(frozen=True)
class PlayPage:
    """One job records every width of one setting, since each has a dot in the others' screens."""

    options: SiteOptions
    sources: Mapping[str, Source]
    recorder: Recorder

    @property
    def _stops(self) -> dict[str, Sequence[float]]:
        options = self.options
        return {"width": options.widths, "radius": options.radii, "kappa": options.caps}

    def tree(self) -> Json:
        """Data, seed, radius and cap. The widths fork inside each job."""
        return fork("data", self.sources, next(iter(self.sources)), self._by_seed)

    def _by_seed(self, data: str) -> Json:
        seeds = self.options.play_seeds
        return fork("seed", seeds, seeds[0], partial(self._by_radius, data))

    def _by_radius(self, data: str, seed: int) -> Json:
        return self._fork("radius", partial(self._by_cap, data, seed))

    def _by_cap(self, data: str, seed: int, radius: float) -> Json:
        return self._fork("kappa", partial(self._job, data, seed, radius))

    def _fork(self, setting: str, branch: Any) -> Json:
        """Its default is the stop nearest to the app's."""
        stops = self._stops[setting]
        usual = getattr(Experiment(), setting)
        return fork(setting, stops, min(stops, key=lambda stop: abs(stop - usual)), branch)

    def _job(self, data: str, seed: int, radius: float, kappa: float) -> Job:
        shared = self.sources[data].runner
        runner = shared.using(seed=seed, radius=radius, kappa=kappa)
        seconds = sum(self.recorder.seconds(shared.using(width=m)) for m in self.options.widths)

        def work(own: Runner) -> Json:
            watched = replace(runner, progress=own.progress)
            recordings = {}
            for width, part in watched.each(self.options.widths):
                one = part.using(width=width)
                recordings[width] = self.recorder.record(one, self._stage(data, one))
            return self._fork("width", lambda m: self._screens(data, runner, m, recordings[m]))

        return Job(work, seconds, "Play")

    def _stage(self, data: str, runner: Runner) -> Stage:
        run = runner.begin()
        picture = picture_name(run, may_show_rows=self.sources[data].may_show_rows)
        rates, *more_rates = rate_chart_names(run)
        cards = [picture, "loss", rates, "error", *more_rates]
        cards += [card for name in MORE for card in opening.MORE_CHARTS[name][1]]
        if len(self.options.widths) > 1:
            cards.append(WIDTHS)
        return Stage(cards, "questions", opening.PLAY_EXTRAS, tried=self.options.widths)

    def _screens(self, data: str, runner: Runner, width: int, recording: str) -> Json:
        """The first sentence names no control that is hidden, or that has only one stop."""
        runner = runner.using(width=width)
        experiment = runner.experiment
        stage = self._stage(data, runner)
        seeds = self.options.play_seeds
        next_seed = seeds[(seeds.index(experiment.seed) + 1) % len(seeds)]
        more = {name: opening.MORE_CHARTS[name] for name in MORE}
        if not runner.run().task.rates:
            del more["show_prices"]
        player = {
            "recording": recording,
            "stills": still_cards(runner, stage),
            "family": data,
            "on_request": {card: name for name, (_, cards) in more.items() for card in cards},
            "new_seed": link_text({"seed": next_seed}) if len(seeds) > 1 else None,
        }
        sliders = [
            Control.of(
                name, Experiment.model_fields[name], number_labels(stops), getattr(experiment, name)
            )
            for name, stops in self._stops.items()
        ]
        words = {
            "opening": opening,
            "has_story": "story" in self.options.pages,
            "data": data_control(self.sources, data),
            "data_story": runner.dataset.story.text,
            "sliders": sliders,
            "more": {name: label for name, (label, _) in more.items()},
            "verdict": judge(uniform(runner.run()), explained=False),
        }

        def screen(hides_width: bool, hides_kappa: bool) -> Json:
            hidden = [name for name, stops in self._stops.items() if len(stops) < 2]
            hidden += ["width"] if hides_width else []
            hidden += ["kappa"] if hides_kappa or 0 not in self.options.caps else []
            html = render("play", what_to_try=opening.what_to_try(experiment, hidden), **words)
            return {"html": html, "player": player}

        return fork_on_hidden(
            "width", lambda hides: fork_on_hidden("kappa", partial(screen, hides))
        )
