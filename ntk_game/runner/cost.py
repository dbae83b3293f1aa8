"""How long work will take: a rough model of one laptop core.

It decides what to refuse and how full a progress bar is, and never changes a result.
"""

from math import ceil

from ntk_game.training.run import Run

OPERATIONS_PER_SECOND = 5e10
SECONDS_PER_STEP = 8e-6
SECONDS_PER_SORTED = 3e-9
SECONDS_PER_GATHERED = 6e-8
SECONDS_PER_RESULT = 0.004

_UNITS = {"days": 86_400, "hours": 3600, "minutes": 60}


def estimate(
    *,
    operations: float = 0,
    steps: float = 0,
    sorted_numbers: float = 0,
    gathered_numbers: float = 0,
    results: float = 0,
) -> float:
    """Seconds for so many floating-point operations, training steps, and so on."""
    return (
        operations / OPERATIONS_PER_SECOND
        + steps * SECONDS_PER_STEP
        + sorted_numbers * SECONDS_PER_SORTED
        + gathered_numbers * SECONDS_PER_GATHERED
        + results * SECONDS_PER_RESULT
    )


def estimated_seconds(run: Run) -> float:
    """The time to train a run and measure its checkpoints."""
    steps = run.experiment.steps
    scored_rows = run.planned_checkpoints * len(run.task.rows["train"].inputs)
    operations = steps * run.step_operations + scored_rows * run.model.row_operations
    return estimate(operations=operations, steps=steps)


def duration(seconds: float) -> str:
    """Such as "3 minutes", rounded up."""
    for unit, size in _UNITS.items():
        if seconds >= 2 * size:
            return f"{ceil(seconds / size):,} {unit}"
    return f"{max(2, ceil(seconds))} seconds"
