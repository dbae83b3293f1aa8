"""Charts for choosing among a run's classifiers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ntk_game.charts import style
from ntk_game.charts.boundary import boundary_chart
from ntk_game.charts.chart import Axis, Chart, Field, Layer, Rule, Series
from ntk_game.charts.grid_2d import grid_2d
from ntk_game.charts.style import CLASSIFIER_LOOKS, CLASSIFIER_NAMES, look
from ntk_game.evaluation.decisions import TOSS, disagreement
from ntk_game.evaluation.history import checkpoint_steps, history
from ntk_game.evaluation.mixtures import Mixture, checkpoint_scores, uniform
from ntk_game.problems.task import Task
from ntk_game.studies.selection.mixture_hull import is_signed, mixture_hull, place

MOST_BOUNDARIES = 5
TOSS_GRID = 110
"""The band between members is thin, so it needs a finer grid than a boundary does."""
SPLIT_NAMES = {"train": "Training rows", "test": "Test rows"}
SPLIT_LOOKS: dict[str, style.Look] = {
    "train": {"color": style.MEASURED, "dash": "solid", "marker": "circle"},
    "test": {"color": style.GREEN, "dash": "dash", "marker": "triangle-up"},
}


def _violation_axis(task: Task, epsilon: float) -> tuple[Axis, list[Rule]]:
    if not is_signed(task):
        shares = all(metric.is_share for metric in task.metrics)
        axis = Axis("Violation: the largest g (met at or below 0)", percent=shares)
        return axis, [Rule("Allowed: ε", x=epsilon)]
    first = task.inequalities[0]
    axis = Axis(first.name.replace(" above ", " minus ", 1), percent=True)
    edge = first.bound + epsilon
    return axis, [Rule("Allowed", x=edge), *([Rule("", x=-edge)] if edge else [])]


def checkpoints_chart(named: dict[str, Mixture], opened: Mixture, epsilon: float) -> Chart:
    """Every checkpoint, the region that mixtures reach, and the four classifiers."""
    small = named["shrunk"]
    run, task = small.run, small.run.task
    points, steps, kept = place(task, history(run)), checkpoint_steps(run), uniform(run).members
    notes = np.array([f"Step {step:,}" for step in steps])
    dropped = np.setdiff1d(np.arange(len(steps)), kept)
    corners, shown = mixture_hull(run), place(task, opened.performance())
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
            color=CLASSIFIER_LOOKS["shrunk"]["color"], marker="circle-open", weight=2,
        ),
    ]  # fmt: skip
    for name, mixture in named.items():
        x, y = place(task, mixture.performance())
        title = CLASSIFIER_NAMES[name]
        layers.append(Series(title, [x], [y], "points", weight=1.8, **CLASSIFIER_LOOKS[name]))
    ring = Series("Opened", shown[:1], shown[1:], "points", style.ORANGE, marker="square-open")
    layers += [replace(ring, weight=3), *rules]

    # The untrained network is far below the rest, and would flatten them into a line.
    near = np.append(points[kept, 1], shown[1])
    margin = max(0.15 * np.ptp(near), 0.002)
    y_axis = Axis("Training accuracy", False, (near.min() - margin, near.max() + margin), True)
    across = np.concatenate([corners[:, 0], shown[:1], [rule.x or 0 for rule in rules]])
    margin = 0.08 * np.ptp(across) or 0.01
    x_axis = replace(x_axis, range=(across.min() - margin, across.max() + margin))
    allowed = kept[task.violation(history(run).rates[kept]) <= epsilon]
    meeting, accuracy = len(allowed), points[allowed, 1]
    theirs = ""
    if meeting:
        ends = dict.fromkeys(f"{end:.1%}" for end in (accuracy.min(), accuracy.max()))
        theirs = f", with accuracy {' to '.join(ends)}"
    summary = (
        f"Of the {len(kept)} checkpoints after the first tenth of training, {meeting or 'none'} "
        f"{'is' if meeting <= 1 else 'are'} within what is allowed{theirs}. For every point in "
        "the shaded region, some mixture of checkpoints is as accurate and violates no more."
    )
    return Chart("Every checkpoint, and what mixing reaches", x_axis, y_axis, layers, summary)


def boundaries_chart(mixture: Mixture) -> Chart:
    """On 2-D data: one model's decision, or the boundaries of some of a mixture's members."""
    run, members = mixture.run, mixture.members
    if len(members) == 1:
        return boundary_chart(run, int(members[0]))
    ground, steps = grid_2d(run.dataset), checkpoint_steps(run)
    drawn = members[np.unique(np.linspace(0, len(members) - 1, MOST_BOUNDARIES).astype(int))]
    lines = [
        Series(
            f"Step {steps[index]:,} ({mixture.probabilities[index]:.1%})",
            *ground.zero_line(checkpoint_scores(run, index, ground.inputs)),
            dash=look(order)["dash"],
        )
        for order, index in enumerate(drawn)
    ]
    summary = (
        f"The decision boundaries of {len(drawn)} of the {len(members)} members, with how often "
        "each is drawn. Between the lines, the decision depends on the draw."
    )
    layers: list[Layer] = [*(replace(series, opacity=0.45) for series in ground.people), *lines]
    return Chart("Where its members decide", ground.x_axis, ground.y_axis, layers, summary)


def groups_chart(mixture: Mixture) -> Chart:
    """One classifier's rates in each group."""
    figures, groups = mixture.performance(), mixture.run.dataset.groups
    titles = {
        "accuracy": "Accuracy",
        "tpr": "Recall",
        "fpr": "False alarms",
        "positive_rate": "Predicted +",
    }
    shares = {name: figures.shares(i) for i, name in enumerate(groups)}
    shares = shares or {"Everyone": figures.shares()}
    bars = [
        Series(name, list(titles.values()), [own[key] for key in titles], "bars", **look(index))
        for index, (name, own) in enumerate(shares.items())
    ]
    recalls = [f"{name} {own['tpr']:.1%}" for name, own in shares.items() if own["tpr"] >= 0]
    y_axis = Axis("Share of training rows", range=(0, 1), percent=True)
    summary = f"Recall: {', '.join(recalls)}."
    return Chart("How it treats each group", Axis("Rate"), y_axis, bars, summary)


def toss_map(mixture: Mixture) -> Chart:
    dataset = mixture.run.dataset
    ground = grid_2d(dataset)
    x, y = (np.linspace(side[0], side[-1], TOSS_GRID) for side in (ground.x, ground.y))
    grid = pd.DataFrame(np.reshape(np.meshgrid(x, y), (2, -1)).T, columns=dataset.axes_2d)
    differ = disagreement(mixture.chance_of_positive(dataset.encoder.encode(grid)))
    shown = np.where(differ > 0, differ, np.nan).reshape(TOSS_GRID, TOSS_GRID)
    layers: list[Layer] = [
        Field("Chance that two draws differ", x, y, shown, "sequential", (0, 0.5)),
        *(replace(series, opacity=0.55) for series in ground.people),
    ]
    summary = (
        "The colour is the chance that asking twice gives two different answers, here at most "
        f"{differ.max():.0%}. It is not the model's confidence. Elsewhere every member agrees."
    )
    return Chart("Where the coin decides", ground.x_axis, ground.y_axis, layers, summary)


def toss_bars(tosses: dict[str, pd.DataFrame]) -> Chart:
    bars = [
        Series(
            CLASSIFIER_NAMES[n], table["group"], table["coin_toss"], "bars", **CLASSIFIER_LOOKS[n]
        )
        for n, table in tosses.items()
    ]
    overall = " and ".join(
        f"{table['coin_toss'][0]:.1%} under the {CLASSIFIER_NAMES[name].lower()}"
        for name, table in tosses.items()
    )
    summary = (
        f"A decision is a coin toss if each answer comes up at least {TOSS:.0%} of the time. "
        f"That holds for {overall}."
    )
    y_axis = Axis("Share of test rows", percent=True)
    return Chart("Whose decision is a coin toss", Axis("Group"), y_axis, bars, summary)
