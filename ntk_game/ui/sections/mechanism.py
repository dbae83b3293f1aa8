"""The sections of the page that shows why a wide network is nearly linear."""

from typing import Literal

from ntk_game.export.study_result import StudyResult
from ntk_game.settings import Settings, setting
from ntk_game.ui.frame.show import show_charts


class MechanismView(Settings):
    """Which part of the page is open."""

    section: Literal["kinks", "kernel", "game"] = setting(
        "kinks",
        "Section",
        "The part of the page that is open.",
        names={"kinks": "Kinks that move", "kernel": "Tangent kernel", "game": "Infinite width"},
    )


def show_each_width(result: StudyResult, prefix: str, *last: str, height: int) -> None:
    """The charts ``prefix-1``, ``prefix-2`` and so on, side by side."""
    names = [name for name in result.report.charts if name.startswith(f"{prefix}-")]
    show_charts(result, *names, *last, height=height)
