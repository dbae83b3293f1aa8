"""Invented two-dimensional data sets. The group is not an input, so there is one boundary.

Each has enough test rows that the standard error of its test recall gap is under 2 points.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ntk_game.data.table import Story, Table
from ntk_game.randomness import stream


class Cluster(NamedTuple):
    """A Gaussian cloud of people who share a group and an outcome."""

    group: str
    positive: bool
    rows: int
    centre: tuple[float, float]
    spread: tuple[float, float]


def plane_table(
    story: Story, axes: tuple[str, str], clusters: Sequence[Cluster], test_copies: int = 0
) -> Table:
    """Draw the clusters' points. They are the same on every call.

    ``test_copies`` times as many people again are drawn, only to be tested on.
    """
    people = _draw(axes, clusters, stream(0, "clusters"))
    random = stream(0, "test clusters")
    more = [cluster._replace(rows=test_copies * cluster.rows) for cluster in clusters]
    tested = _draw(axes, more, random).sample(frac=1, random_state=random)
    defaults = {"label": "outcome", "positive": "yes", "group": "group", "drop": ("group",)}
    frame = pd.concat([people, tested], ignore_index=True)
    return Table(frame, story, defaults, test_only=len(tested))


def _draw(
    axes: tuple[str, str], clusters: Sequence[Cluster], random: np.random.Generator
) -> pd.DataFrame:
    parts = [
        pd.DataFrame(
            random.normal(cluster.centre, cluster.spread, (cluster.rows, 2)).round(3),
            columns=list(axes),
        ).assign(group=cluster.group, outcome="yes" if cluster.positive else "no")
        for cluster in clusters
    ]
    return pd.concat(parts, ignore_index=True)


def loans() -> Table:
    """A recall gap that a straight boundary opens, and a bent one can close."""
    story = Story(
        "Loan applicants",
        "A lender predicts who will repay. Newcomers have short credit histories, so the good "
        "payers among them are turned down more often. The people are invented.",
        positive="repays",
        negative="defaults",
    )
    clusters = [
        Cluster("Locals", True, 700, (56, 13), (10, 2.2)),
        Cluster("Locals", False, 600, (42, 8.5), (10, 2.2)),
        Cluster("Newcomers", True, 250, (60, 6.5), (10, 1.7)),
        Cluster("Newcomers", False, 450, (44, 5), (10, 1.5)),
    ]
    return plane_table(
        story, ("Income (thousands)", "Credit history (years)"), clusters, test_copies=4
    )


def screening() -> Table:
    """A rare outcome, where accuracy misleads."""
    story = Story(
        "Rare illness",
        "A clinic screens for an illness that one patient in ten has. Calling everyone healthy "
        "is 90% accurate and finds nobody. The patients are invented.",
        positive="ill",
        negative="healthy",
    )
    clusters = [
        Cluster("Older", True, 120, (7.1, 5.6), (1, 1)),
        Cluster("Older", False, 800, (5.1, 5), (1, 1)),
        Cluster("Younger", True, 80, (5.6, 6.3), (1, 1)),
        Cluster("Younger", False, 1000, (4.7, 5), (1, 1)),
    ]
    return plane_table(story, ("Blood marker A", "Blood marker B"), clusters, test_copies=14)


def orchards() -> Table:
    """A ring around the positives, which no straight line can follow."""
    story = Story(
        "Orchard insurance",
        "An insurer predicts which orchards will thrive. Trees need neither too much nor too "
        "little warmth and rain, so no straight line will do. The farms are invented.",
        positive="thrives",
        negative="fails",
    )
    clusters = [
        Cluster("Valley farms", True, 650, (15.3, 78), (1.1, 8)),
        Cluster("Hill farms", True, 250, (13.2, 88), (1.1, 8)),
    ]
    for angle in np.linspace(0, 2 * np.pi, 10, endpoint=False):
        centre = (15 + 3.8 * np.cos(angle), 80 + 28 * np.sin(angle))
        group = "Hill farms" if centre[0] < 14 else "Valley farms"
        clusters.append(Cluster(group, False, 110, centre, (1, 7)))
    return plane_table(story, ("Warmth (°C)", "Rain (cm a year)"), clusters, test_copies=4)


def bread() -> Table:
    """A thin slanted band, which takes neurons that turn until their creases run along it."""
    story = Story(
        "Bread",
        "A baker predicts which loaves will rise. The water must match the flour closely, so the "
        "good loaves lie in a thin band. The loaves are invented.",
        positive="rises",
        negative="stays flat",
    )
    clusters = []
    spread = (22, 15.4)
    for flour in np.linspace(400, 1200, 13):
        group = "Home ovens" if flour <= 800 else "Bakeries"
        for surplus, rows in ((0, 80), (-70, 40), (70, 40)):
            centre = (flour + surplus, 0.7 * (flour - surplus))
            clusters.append(Cluster(group, not surplus, rows, centre, spread))
    return plane_table(story, ("Flour (g)", "Water (g)"), clusters, test_copies=4)
