"""Two-dimensional data that a visitor draws, one cluster at a time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ntk_game.data.synthetic import Cluster, plane_table
from ntk_game.data.table import Story, Table
from ntk_game.errors import InputError

SIDE = 10.0
"""Both axes run from 0 to this."""
AXES = ("Input 1", "Input 2")
GROUPS = ("A", "B", "C")
MOST_CLUSTERS = 30
SPREADS = (0.15, 3.0)

EXAMPLE = (
    Cluster("A", True, 150, (6.8, 7.0), (1.0, 1.0)),
    Cluster("A", False, 150, (3.4, 6.2), (1.0, 1.0)),
    Cluster("B", True, 100, (5.2, 3.4), (0.9, 0.9)),
    Cluster("B", False, 150, (3.8, 2.8), (1.0, 0.9)),
)


def on_canvas(cluster: Cluster) -> Cluster:
    """The cluster with its centre inside the square and a spread that can be seen."""
    x, y = np.nan_to_num(cluster.centre).clip(0, SIDE).round(2).tolist()
    across, up = np.nan_to_num(cluster.spread).clip(*SPREADS).round(2).tolist()
    return cluster._replace(centre=(x, y), spread=(across, up))


def drawn_table(clusters: Sequence[Cluster]) -> Table:
    """The clusters' points. With one group, no groups are compared."""
    story = Story("Your drawing", "Points that you placed.", "positive", "negative")
    table = plane_table(story, AXES, clusters)
    if len({cluster.group for cluster in clusters}) > 1:
        return table
    return replace(table, defaults={**table.defaults, "group": None})


def check_drawing(clusters: Sequence[Cluster]) -> None:
    """Say what must still be drawn before training."""
    for group in sorted({cluster.group for cluster in clusters}) or GROUPS[:1]:
        if not any(cluster.positive and cluster.group == group for cluster in clusters):
            raise InputError(f"Add a positive cluster for group {group}, so that it has a recall.")
    if all(cluster.positive for cluster in clusters):
        raise InputError("Add a negative cluster, so that there are two outcomes to tell apart.")
