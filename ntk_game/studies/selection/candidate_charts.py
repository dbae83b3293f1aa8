"""Charts for choosing among a run's classifiers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ntk_game.charts import style
from ntk_game.charts.boundary import boundary_chart
from ntk_game.charts.chart import Axis, Chart, Layer, Rule, Series
from ntk_game.charts.grid_2d import grid_2d
from ntk_game.charts.style import CLASSIFIER_LOOKS, look
from ntk_game.data.split import SPLIT_WORDS
from ntk_game.evaluation.history import history
from ntk_game.evaluation.mixtures import CLASSIFIER_NAMES, Mixture, checkpoint_scores, uniform
from ntk_game.problems.task import Task
from ntk_game.studies.selection.mixture_hull import is_signed, mixture_hull, place, place_of
from ntk_game.training.run import Run

MOST_BOUNDARIES = 5


def _violation_axis(task: Task, epsilon: float) -> tuple[Axis, list[Rule]]:
    if not is_signed(task):
        shares = all(metric.is_share for metric in task.metrics)
        axis = Axis("Violation: the largest g (met at or below 0)", percent=shares)
        return axis, [Rule("Allowed: ε", x=epsilon)]
    first = task.inequalities[0]
    axis = Axis(first.name.replace(" above ", " minus ", 1), percent=True)
    edge = first.bound + epsilon
    rules = [Rule("Allowed", x=edge)]
    if edge:
        rules.append(Rule("", x=-edge))
    return axis, rules


def checkpoints_chart(named: dict[str, Mixture], opened: Mixture, epsilon: float) -> Chart:
    """Every checkpoint, the region that mixtures reach, and the classifiers."""
    small = named["shrunk"]
    run = small.run
    task = small.run.task
    rows = run.dataset.picked_on
    points = place(task, history(run, rows))
    steps = run.checkpoint_steps
    kept = uniform(run).members
    notes = np.array([f"Step {step:,}" for step in steps])
    dropped = np.setdiff1d(np.arange(len(steps)), kept)
    corners = mixture_hull(run)
    shown = place_of(opened)
    x_axis, rules = _violation_axis(task, epsilon)

    def marks(name: str, which: np.ndarray) -> Series:
        x, y = points[which].T
        return Series(name, x, y, "points", style.FAINT, notes=notes[which].tolist())

    outline = np.vstack([corners, corners[:1]]).T
    layers: list[Layer] = [
        Series("Reached by mixing", outline[0], outline[1], "area", weight=0.4),
        replace(marks("Checkpoints", kept), weight=0.85, opacity=0.75),
        replace(marks("First tenth, left out", dropped), marker="cross", weight=0.8, opacity=0.5),
        replace(
            marks("Members of the shrunk mixture", small.members),
            color=CLASSIFIER_LOOKS["shrunk"]["color"],
            marker="circle-open",
            weight=2,
            opacity=float(opened is small),  # a lesson asks how many there are before it opens them
            legend=opened is small,
        ),
    ]
    for name, mixture in named.items():
        x, y = place_of(mixture)
        title = CLASSIFIER_NAMES[name]
        layers.append(Series(title, [x], [y], "points", weight=1.8, **CLASSIFIER_LOOKS[name]))
    ring = Series("Opened", shown[:1], shown[1:], "points", style.ORANGE, marker="square-open")
    layers += [replace(ring, weight=3), *rules]

    # The untrained network is far below the rest, and would flatten them into a line.
    near = np.append(points[kept, 1], shown[1])
    margin = max(0.15 * np.ptp(near), 0.002)
    y_axis = Axis(
        f"{SPLIT_WORDS[rows].title()} accuracy",
        range=(near.min() - margin, near.max() + margin),
        percent=True,
    )
    across = np.concatenate([corners[:, 0], shown[:1], [rule.x or 0 for rule in rules]])
    margin = 0.08 * np.ptp(across) or 0.01
    x_axis = replace(x_axis, range=(across.min() - margin, across.max() + margin))
    summary = _allowed_summary(run, epsilon)
    return Chart("Every checkpoint, and what mixing reaches", x_axis, y_axis, layers, summary)


def _allowed_summary(run: Run, epsilon: float) -> str:
    kept = history(run, run.dataset.picked_on, uniform(run).members)
    accuracy = kept.accuracy[run.task.violation(kept.rates) <= epsilon]
    found = "none is within what is allowed"
    if len(accuracy):
        verb = "is" if len(accuracy) == 1 else "are"
        ends = dict.fromkeys(f"{end:.1%}" for end in (accuracy.min(), accuracy.max()))
        found = f"{len(accuracy)} {verb} within what is allowed, with accuracy {' to '.join(ends)}"
    return (
        f"Of the {len(kept.loss)} checkpoints after the first tenth of training, {found}. For "
        "every point in the shaded region, some mixture of checkpoints is as accurate and "
        "violates no more."
    )


def boundaries_chart(mixture: Mixture) -> Chart:
    """On 2-D data: one model's decision, or the boundaries of some of a mixture's members."""
    run = mixture.source
    members = mixture.members
    if len(members) == 1:
        return boundary_chart(run, int(members[0]))
    grid = grid_2d(run.dataset)
    steps = run.checkpoint_steps
    drawn = members[np.unique(np.linspace(0, len(members) - 1, MOST_BOUNDARIES).astype(int))]
    lines = [
        Series(
            f"Step {steps[index]:,} ({mixture.probabilities[index]:.1%})",
            *grid.zero_line(checkpoint_scores(run, index, grid.inputs)),
            dash=look(order)["dash"],
        )
        for order, index in enumerate(drawn)
    ]
    summary = (
        f"The decision boundaries of {len(drawn)} of the {len(members)} members, with how often "
        "each is drawn. Between the lines, the decision depends on the draw."
    )
    layers: list[Layer] = [*(replace(series, opacity=0.45) for series in grid.people), *lines]
    return Chart("Where its members decide", grid.x_axis, grid.y_axis, layers, summary)


def groups_chart(mixture: Mixture) -> Chart:
    """One classifier's rates in each group."""
    performance = mixture.performance(mixture.judged_on)
    titles = {
        "accuracy": "Accuracy",
        "tpr": "Recall",
        "fpr": "False alarms",
        "positive_rate": "Predicted +",
    }
    shares = performance.group_shares or {"Everyone": performance.shares()}
    bars = [
        Series(name, list(titles.values()), [own[key] for key in titles], "bars", **look(index))
        for index, (name, own) in enumerate(shares.items())
    ]
    recalls = [f"{name} {recall:.1%}" for name, recall in performance.known_recalls.items()]
    y_axis = Axis(f"Share of {SPLIT_WORDS[mixture.judged_on]} rows", range=(0, 1), percent=True)
    summary = f"Recall: {', '.join(recalls)}."
    return Chart("How it treats each group", Axis("Rate"), y_axis, bars, summary)


def fairness_chart(mixture: Mixture) -> Chart:
    """Three things that one might want to be equal between the groups."""
    performance = mixture.performance(mixture.judged_on)
    measures = ("Recall", "False alarms", "Precision")
    groups: dict[str, int | None] = {name: index for index, name in enumerate(performance.groups)}
    bars = []
    for order, (name, index) in enumerate((groups or {"Everyone": None}).items()):
        shares = performance.shares(index)
        values = np.array([shares["tpr"], shares["fpr"], performance.precision(index)])
        bars.append(Series(name, measures, values, "bars", **look(order)))
    known = pd.DataFrame([each.y for each in bars], columns=measures)
    gaps = (known.max() - known.min()).dropna()
    apart = "; ".join(f"{str(name).lower()} {100 * gap:.1f}" for name, gap in gaps.items())
    summary = "Precision is the share of those predicted positive who are positive."
    if len(bars) > 1:
        summary += f" The gaps between groups, in points: {apart}."
    y_axis = Axis(f"On the {SPLIT_WORDS[mixture.judged_on]} rows", range=(0, 1), percent=True)
    return Chart("Three kinds of fairness", Axis("Rate"), y_axis, bars, summary)
