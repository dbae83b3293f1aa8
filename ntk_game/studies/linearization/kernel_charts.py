"""Charts of the tangent kernel."""

import numpy as np

from ntk_game.charts.axes import width_axis
from ntk_game.charts.chart import Axis, Chart, Field, Series
from ntk_game.charts.style import LIMIT, MEASURED, look
from ntk_game.studies.linearization.kernel_gaps import relative_gap
from ntk_game.studies.linearization.seed_bands import seed_band
from ntk_game.wording import counted

SMALLEST_EIGENVALUE = 1e-5
"""As a share of the limit's largest. Below it, float32 rounding would be drawn."""


def heat_map(kernel: np.ndarray, limit: np.ndarray, width: int | None) -> Chart:
    """``width`` is None for the limit itself. All share its colour scale."""
    rows = np.arange(1, len(kernel) + 1)
    span = float(limit.min()), float(limit.max())
    summary = (
        f"Measured from the gates at the start: {relative_gap(kernel, limit):.1%} from the limit."
        if width
        else f"x₁ᵀx₂·(π − angle)/2π on {len(rows)} test rows, sorted so that like is beside like."
    )
    return Chart(
        f"Kernel, m = {width:,}" if width else "Kernel, m = ∞",
        Axis("Row"),
        Axis("Row"),
        [Field("Kernel", rows, rows, kernel, range=span)],
        summary,
    )


def spectrum_chart(kernels: dict[int, np.ndarray], limit: np.ndarray) -> Chart:
    """The eigenvalues at each width, beside those of the limit."""
    largest = np.linalg.eigvalsh(limit)[-1]

    def spectrum(kernel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values = np.linalg.eigvalsh(kernel)[::-1]
        values = values[values > SMALLEST_EIGENVALUE * largest]
        return np.arange(1, len(values) + 1), values

    lines = [
        Series(f"m = {width:,}", *spectrum(kernel), **look(index))
        for index, (width, kernel) in enumerate(kernels.items())
    ]
    lines.append(Series("m = ∞", *spectrum(limit), "points", LIMIT, marker="circle-open"))
    counts = "; ".join(f"{len(line.x)} at {line.name}" for line in lines)
    return Chart(
        "Spectrum",
        Axis("Rank", log=True, ticks=(1, 2, 5, 10, 20, 50)),
        Axis("Eigenvalue", log=True),
        lines,
        "Patterns with large eigenvalues are learned first. Eigenvalues above "
        f"{SMALLEST_EIGENVALUE:.5f} of the largest: {counts}.",
    )


def error_chart(gaps: dict[int, list[float]], expected: np.ndarray) -> Chart:
    """Each width's distance from the limit, over seeds, beside its expected value."""
    widths = np.array(list(gaps))
    values = np.array(list(gaps.values()))
    return Chart(
        "Distance from the limit",
        width_axis(tuple(gaps)),
        Axis("‖K − K∞‖ ÷ ‖K∞‖", log=True, percent=True, ticks=(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)),
        [
            seed_band(
                "Measured", widths, values, {"color": MEASURED, "dash": "solid", "marker": "circle"}
            ),
            Series("Expected: ∝ 1/√m", widths, expected, "line+points", LIMIT, "dash", "x"),
        ],
        f"At m = {widths[-1]:,} the mean is {values[-1].mean():.1%}, and the exact root mean "
        f"square is {expected[-1]:.1%}. Each entry averages m coin tosses. The band spans "
        f"{counted(values.shape[1], 'seed')}.",
    )


def drift_chart(drifts: dict[int, tuple[list[int], list[float]]]) -> Chart:
    """How far each width's kernel moves in training."""
    ends = "; ".join(f"{gaps[-1]:.1%} at m = {width:,}" for width, (_, gaps) in drifts.items())
    return Chart(
        "Drift during training",
        Axis("Step"),
        Axis("‖K − K at the start‖ ÷ its norm", percent=True),
        [
            Series(f"m = {width:,}", [0, *steps], [0, *gaps], **look(index))
            for index, (width, (steps, gaps)) in enumerate(drifts.items())
        ],
        f"The kernel changes only when gates flip. By the last step it has moved {ends}.",
    )
