"""Compute any of the app's figures and tables."""

from collections.abc import Sequence
from typing import Any

from ntk_game.api.arguments import Data, given_values, notify, running
from ntk_game.export.study_result import StudyResult
from ntk_game.problems.rates import Constraint
from ntk_game.studies.registry import configure, find_study


def study(
    name: str,
    data: Data | None = None,
    *,
    constraints: Sequence[Constraint] = (),
    progress: bool = True,
    **values: Any,
) -> StudyResult:
    """Compute the charts and tables of one section of the app.

    Args:
        name: One of those that ``ntk-game study --help`` lists.
        data: As for `train`.
        constraints: As for `train`.
        progress: As for `train`.
        **values: The study's own options, and any of `Experiment`'s settings.

    Example:
        >>> import ntk_game as ntk
        >>> result = ntk.study("held-out", "loans", splits=3, steps=1000)
        >>> len(result.tables["splits"])
        3
    """
    options, experiment = configure(find_study(name), given_values(data, constraints, values))
    notify(list(options.idle_settings(experiment).values()))
    with running(data, experiment, constraints, progress) as runner:
        return StudyResult.compute(options, runner)


def sweep(data: Data | None = None, **values: Any) -> StudyResult:
    """Measure the linearization error against width and radius.

    Args:
        data: As for `train`.
        **values: As for `study`, such as ``widths``, ``radii``, ``seeds`` and ``directions``.

    Example:
        >>> import ntk_game as ntk
        >>> result = ntk.sweep("loans", widths=[16, 256], seeds=1, directions="random")
        >>> result.tables["cells"]["width"].tolist()
        [16, 256]
    """
    return study("sweep", data, **values)
