"""Which of a run's classifiers to ship, and what its randomness and its constraint cost."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import field_validator

from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.charts.style import CLASSIFIER_NAMES
from ntk_game.data.dataset import SPLITS
from ntk_game.errors import InputError
from ntk_game.evaluation import mixtures
from ntk_game.evaluation.decisions import decide, disagreement, tosses_by_group
from ntk_game.evaluation.history import checkpoint_steps, history
from ntk_game.evaluation.intervals import interval
from ntk_game.evaluation.mixtures import CLASSIFIERS, Mixture
from ntk_game.evaluation.results import measure_everything
from ntk_game.evaluation.verdict.verdict import judge
from ntk_game.experiment import Experiment
from ntk_game.runner.pool import map_parallel, seeds_from
from ntk_game.runner.runner import Runner
from ntk_game.settings import as_text, setting
from ntk_game.studies.play.one_run import checkpoint_at
from ntk_game.studies.selection import candidate_charts as draw
from ntk_game.studies.selection import trade_off
from ntk_game.studies.selection.candidate_charts import SPLIT_LOOKS, SPLIT_NAMES
from ntk_game.studies.selection.mixture_hull import place
from ntk_game.studies.study import OWN_VALUES, Report, Study

PEOPLE_SHOWN = 6
DRAWS_SHOWN = 5


def refuse_if_unconstrained(runner: Runner) -> None:
    if not runner.begin().task.constraints:
        raise InputError("constraint is none, and this needs one. Choose one, such as recall.")


def _classifier_row(title: str, mixture: Mixture) -> dict[str, Any]:
    task, row = mixture.run.task, {"Classifier": title, "Models kept": len(mixture.members)}
    for split in SPLITS:
        measured = mixture.performance(split)
        values = task.values(measured.rates, split)
        for metric in task.metrics:
            row[f"{split.title()} {metric.name}"] = metric.show(float(metric.read(values)))
        row[f"{split.title()} accuracy"] = f"{measured.accuracy:.1%}"
    return row


def _shrinking_note(small: Mixture, epsilon: float) -> str:
    task, count = small.run.task, len(small.members)
    kept = f"keeps {count} of {len(mixtures.uniform(small.run).members)} checkpoints"
    if not small.feasible:
        least = float(task.violation(small.performance().rates))
        return (
            f"No mixture was found within ε = {epsilon:g}, so the shrunk mixture is the least "
            f"violating one, at {least:.2g}. It {kept}. Raise ε to give it a choice."
        )
    if task.problem.is_linear:
        return (
            f"The shrunk mixture {kept}. A linear program picks the mixture of least loss within "
            f"ε = {epsilon:g} of the constraint, and never needs more than J + 1 = "
            f"{len(task.inequalities) + 1}. Least loss need not be highest accuracy."
        )
    most = max(len(task.inequalities), len(task.rates)) + 1
    return (
        f"The shrunk mixture {kept}. Here g is curved, so the paper's linear program can miss good "
        "mixtures. A second one holds each rate to the uniform mixture's, and the better of the "
        f"two answers is shown. Neither needs more than {most}."
    )


class Ship(Study):
    """Every checkpoint's accuracy and violation, and the mixtures that can be made of them."""

    name = "ship"
    chart_names = ("checkpoints", "opened")
    table_names = ("classifiers", "members")
    epsilon: float = setting(
        0.0, "Extra violation allowed ε", "How far past its limit the shrunk mixture may go.",
        ge=0, le=1, stops=(0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5, 1),
    )  # fmt: skip
    opened: str = setting(
        "shrunk", "Model opened", "uniform, shrunk, last, best, or the step of a checkpoint."
    )

    @field_validator("opened")
    @classmethod
    def _names_a_model(cls, opened: str) -> str:
        if opened not in CLASSIFIERS and not (opened.isdecimal() and len(opened) < 9):
            raise ValueError(f"Give a step number, or one of {', '.join(CLASSIFIERS)}")
        return opened

    def report(self, runner: Runner) -> Report:
        refuse_if_unconstrained(runner)
        run = runner.run()
        measure_everything(run, runner.progress)
        task, steps = run.task, checkpoint_steps(run)
        named = {name: choose(run) for name, choose in CLASSIFIERS.items()}
        small = named["shrunk"] = mixtures.shrunk(run, self.epsilon)
        models = {CLASSIFIER_NAMES[name]: mixture for name, mixture in named.items()}
        if self.opened in named:
            key, title = self.opened, CLASSIFIER_NAMES[self.opened]
        else:
            index = checkpoint_at(run, int(self.opened))
            key, title = str(steps[index]), f"Step {steps[index]:,}"
            models[title] = mixtures.single(run, index)
        opened = models[title]
        violation = float(task.violation(opened.performance().rates))
        is_allowed = self.epsilon > 0 and violation <= self.epsilon + mixtures.ROUNDING
        verdict = judge(opened, explained=not is_allowed, progress=runner.progress)
        allowance = ""
        if is_allowed and not verdict.met:
            allowance = (
                f"Within the extra ε = {self.epsilon:g} that you allow. Against the limit itself: "
            )

        points = place(task, history(run))
        places = {
            name: place(task, mixture.performance()).tolist() for name, mixture in named.items()
        }
        places |= dict(zip(map(str, steps), points.tolist(), strict=True))
        members = {
            "Step": steps[small.members],
            "Probability": small.probabilities[small.members],
            "Violation": task.violation(history(run).rates[small.members]),
            "Training accuracy": points[small.members, 1],
        }
        inside = draw.boundaries_chart if run.dataset.axes_2d else draw.groups_chart
        return Report(
            charts={
                "checkpoints": draw.checkpoints_chart(named, opened, self.epsilon),
                "opened": inside(opened),
            },
            tables={
                "classifiers": pd.DataFrame([_classifier_row(*item) for item in models.items()]),
                "members": pd.DataFrame(members),
            },
            notes={
                "shrinking": _shrinking_note(small, self.epsilon),
                "verdict": f"{title}. {allowance}{verdict.headline}",
                **({"cause": verdict.causes[0].text} if verdict.causes else {}),
            },
            numbers={
                "members": len(small.members),
                "feasible": small.feasible,
                "opened": key,
                "places": places,
                "causes": verdict.causes[:1],
            },
        )


class Randomness(Study):
    """Whose decision a mixture leaves to a coin toss."""

    name = "randomness"
    chart_names = ("groups", "map")
    table_names = ("draws", "groups")
    mixture: Literal["uniform", "shrunk"] = setting(
        "uniform", "Mixture", "The classifier whose decisions are drawn.",
        names={name: CLASSIFIER_NAMES[name] for name in ("uniform", "shrunk")},
    )  # fmt: skip

    def report(self, runner: Runner) -> Report:
        run = runner.run()
        dataset, x = run.dataset, run.dataset.test.x
        both = {name: CLASSIFIERS[name](run) for name in ("uniform", "shrunk")}
        chances = {name: both[name].chance_of_positive(x) for name, _ in runner.each(list(both))}
        tosses = {name: tosses_by_group(dataset, chance) for name, chance in chances.items()}
        chosen, own = both[self.mixture], tosses[self.mixture]
        charts = {"groups": draw.toss_bars(tosses)}
        if dataset.axes_2d:
            charts["map"] = draw.toss_map(chosen)

        people = np.argsort(-disagreement(chances[self.mixture]), kind="stable")[:PEOPLE_SHOWN]
        story, names = dataset.story, np.array([*dataset.groups, "Other" * bool(dataset.groups)])
        draws = {"Test row": people + 1, "Group": names[dataset.test.group[people]]}
        inputs = dataset.test.rows[dataset.encoder.inputs].iloc[people]
        for seed in range(DRAWS_SHOWN):
            said = decide(chances[self.mixture][people], inputs, seed)
            draws[f"Seed {seed}"] = np.where(said > 0, story.positive, story.negative)

        title, everyone = CLASSIFIER_NAMES[self.mixture].lower(), own.iloc[0]
        note = (
            f"The {title} draws one of its {len(chosen.members)} models for each decision. Asked "
            f"about the same test row with another seed, it changes its answer "
            f"{everyone['two_draws_differ']:.1%} of the time."
        )
        if len(chosen.members) == 1:
            note = f"The {title} has a single model here, so nothing is left to chance."
        elif len(own) > 2 and own["two_draws_differ"].any():
            ranked = own[1:].sort_values("two_draws_differ")
            (low, least), (high, most) = ranked[["group", "two_draws_differ"]].to_numpy()[[0, -1]]
            note += f" By group, that runs from {least:.1%} ({low}) to {most:.1%} ({high})."
        return Report(
            charts,
            {
                "draws": pd.DataFrame(draws),
                "groups": pd.concat(tosses, names=["mixture"]).reset_index(level=0),
            },
            {"finding": note},
            {key: float(everyone[key]) for key in ("coin_toss", "two_draws_differ")},
        )


class TradeOff(Study):
    """Accuracy against the constraint's metric, as the slack or the cap κ varies."""

    name = "trade-off"
    chart_names = ("curve", "effect")
    table_names = ("runs",)
    vary: Literal["slack", "kappa"] = setting(
        "slack", "Vary", "Tighten the constraint itself, or raise the most that it may cost.",
        names={"slack": "Slack or target", "kappa": "Multiplier cap κ"},
    )  # fmt: skip
    repeats: int = setting(
        5, "Seeds for each point", "More seeds narrow the intervals.",
        ge=1, le=30, stops=(1, 2, 3, 5, 10, 20),
    )  # fmt: skip

    def unused(self, experiment: Experiment) -> dict[str, str]:
        is_varied = self.vary == "slack" or experiment.kappa <= max(trade_off.CAPS)
        return super().unused(experiment) | ({self.vary: OWN_VALUES} if is_varied else {})

    def report(self, runner: Runner) -> Report:
        refuse_if_unconstrained(runner)
        metric, by_cap = runner.begin().task.metrics[0], self.vary == "kappa"
        settings = (trade_off.cap_settings if by_cap else trade_off.level_settings)(runner)
        pairs = [(value, seed) for value in settings for seed in seeds_from(runner, self.repeats)]
        cells = [settings[value] | {"seed": seed} for value, seed in pairs]
        runs = pd.DataFrame(map_parallel(runner, trade_off.uniform_standing, cells))
        bands = {key: interval(np.reshape(runs[key], (len(settings), -1)), axis=1) for key in runs}
        runs[[self.vary, "seed"]] = pairs

        control = "Cap κ" if by_cap else "Target" if metric.kind == "floor" else "Slack"
        labels = [as_text(float(value)) for value in settings]
        places, notes = list(range(len(labels))), [f"{control} {label}" for label in labels]

        def lines(x: Any, quantity: str) -> list[Series]:
            return [
                Series(
                    SPLIT_NAMES[split], x[split], band.mean, "line+points",
                    low=band.low.clip(min=0), high=band.high, notes=notes, **SPLIT_LOOKS[split],
                )
                for split in SPLITS
                for band in [bands[f"{split}_{quantity}"]]
            ]  # fmt: skip

        reached = {split: bands[f"{split}_metric"].mean for split in SPLITS}
        accuracy = bands["test_accuracy"].mean
        moved = (
            f"From {control.lower().replace('cap ', '')} {labels[0]} to {labels[-1]}, the training "
            f"{metric.name} goes from {metric.show(reached['train'][0])} to "
            f"{metric.show(reached['train'][-1])}"
        )
        paid = f"test accuracy goes from {accuracy[0]:.1%} to {accuracy[-1]:.1%}"
        spread = f"Uniform mixture; mean of {self.repeats} seeds with 95% intervals."
        spread = spread if self.repeats > 1 else "Uniform mixture; one seed."
        metric_axis = Axis(metric.name[0].upper() + metric.name[1:], percent=metric.is_share)
        curve = Chart(
            "The trade-off curve", metric_axis, Axis("Accuracy", percent=True),
            lines(reached, "accuracy"), f"Along the curve, {paid}. {spread}",
        )  # fmt: skip
        effect = Chart(
            "What the control buys", Axis(control, ticks=places, tick_labels=labels), metric_axis,
            lines(dict.fromkeys(SPLITS, places), "metric"), f"{moved}. {spread}",
        )  # fmt: skip
        return Report(
            {"curve": curve, "effect": effect},
            {"runs": runs},
            {"finding": f"{moved}, and {paid}."},
            {"values": list(settings), **{key: band.mean.tolist() for key, band in bands.items()}},
        )
