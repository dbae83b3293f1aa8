"""Which part of a sweep a reader has open, and the words that stand beside it."""

from typing import Literal

from ntk_game.settings import Settings, setting
from ntk_game.studies.study import Report

TITLE = "How linear is a wide network?"
INTRODUCTION = (
    "The paper's guarantee rests on one claim: within a distance D of its start, a network of "
    "width m is close to its own linear approximation. Here is that bound, beside measurements."
)

WHY = """
**Why is the measured error so far under the bound?** The network y and its linearization y⁰
differ only through gates that have flipped. A move of length D is shared among m neurons, so each
moves about D/√m, and about D√m of them flip. Each adds a sliver of size D/m, with a sign that is
a coin toss, so they mostly cancel: the square of their sum is about D√m·(D/m)², which falls like
$m^{-3/2}$. The proof instead allows the whole move to land on those few gates, all one way.

**Why does the worst case fall so slowly?** An adversary who knows x spends the whole move on the
gates nearest to flipping, all of one sign. Nothing cancels, and the square falls like $m^{-1/3}$.
"""

GRADIENT = """
**Part 3 of Proposition 8 is wrong as printed.** The *squared* gradient error is exactly the share
of flipped gates, and the paper's proof bounds that share. So the error itself falls like
$m^{-1/4}$, not $m^{-1/2}$.
"""


class LabView(Settings):
    """Which part of the page is open, and which measure it shows."""

    section: Literal["width", "radius", "map", "premises"] = setting(
        "width",
        "Section",
        "The part of the page that is open.",
        names={
            "width": "Against width",
            "radius": "Against radius",
            "map": "Both at once",
            "premises": "The small print",
        },
    )
    measure: Literal["squared-error", "error", "gradient-error", "flips"] = setting(
        "squared-error",
        "Measure",
        "Each is drawn against the matching power of the bound.",
        names={
            "squared-error": "Squared error",
            "error": "Error",
            "gradient-error": "Gradient error",
            "flips": "Flipped gates",
        },
    )

    @property
    def chart_name(self) -> str:
        """In the sections that show one measure."""
        return self.measure if self.section == "width" else f"{self.measure}-by-radius"

    @property
    def is_about_gates(self) -> bool:
        """Whether `GRADIENT` applies."""
        return self.measure in ("gradient-error", "flips")

    def remarks(self, report: Report) -> list[str]:
        """What that chart shows, and what to beware of, as plain sentences."""
        names = {f"{self.section}-too-narrow", "not-reached", "zeros", "no-worst-case"}
        if self.section == "width":
            names.add("fit-from")
        if self.chart_name == "squared-error":
            names.add("above")
        notes = [note for name, note in report.notes.items() if name in names]
        return [report.numbers["sentences"][self.measure][self.section], *notes]
