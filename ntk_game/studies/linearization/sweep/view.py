"""Which part of a sweep a reader has open, and the words that stand beside it."""

from typing import Literal

from ntk_game.settings import Settings, setting
from ntk_game.studies.linearization.sweep.cells import Direction
from ntk_game.studies.linearization.sweep.measures import KINDS
from ntk_game.studies.linearization.sweep.options import directions_setting
from ntk_game.studies.study import Report
from ntk_game.typed_lists import CommaList

TITLE = "How linear is a wide network?"
INTRODUCTION = (
    "The paper's guarantee rests on one claim: within a distance D of its start, a network of "
    "width m is close to its own linear approximation. Here is that bound, beside measurements."
)

WHY = """
**Why is the trained error so far under the bound?** The network y and its linearization y⁰
differ only through gates that have flipped. A move of length D is shared among m neurons, so each
moves about D/√m, and about D√m of them flip. Each adds a sliver of size D/m, with a sign that is
a coin toss, so they mostly cancel: the square of their sum is about D√m·(D/m)², which falls like
$m^{-3/2}$.

**That does not make the bound loose.** It must hold for every θ in the ball, and training does not
look for the worst one.
"""

BY_DIMENSION = (
    "**Can any single θ reach the bound's slope?** A neuron with short weights is cheap to turn "
    "right round, which flips its gate for every input at once. Short neurons are common when "
    "inputs have few dimensions, and rare when they have many."
)

LAZINESS = (
    "**Width alone does not make a network linear.** A network is *lazy* if training hardly turns "
    "its neurons. Each moves about D/√m from a starting length α, so what counts is D/(α√m). The "
    "paper keeps α = 1. Mean-field scaling shrinks α as 1/√m, and then width buys nothing."
)

GRADIENT = """
**Part 3 of Proposition 8 is wrong as printed.** The *squared* gradient error is exactly the share
of flipped gates, and the paper's proof bounds that share. So the error itself falls like
$m^{-1/4}$, not $m^{-1/2}$.
"""


class LabView(Settings):
    """Which part of the page is open, and which measure and kinds of θ it shows."""

    section: Literal["width", "radius", "map", "dimension", "laziness", "premises"] = setting(
        "width",
        "Section",
        "The part of the page that is open.",
        names={
            "width": "Against width",
            "radius": "Against radius",
            "map": "Both at once",
            "dimension": "Against dimension",
            "laziness": "Where it ends",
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
    directions: CommaList[Direction] = directions_setting(("trained",))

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
        names = {f"{self.section}-too-narrow", "not-reached", "zeros", "premise"}
        names |= {f"no-{kind}" for kind in KINDS}
        if self.section == "width":
            names.add("fit-from")
        if self.chart_name == "squared-error":
            names.add("above")
        notes = [note for name, note in report.notes.items() if name in names]
        return [report.numbers["sentences"][self.measure][self.section], *notes]


def ladder(report: Report) -> list[str]:
    """For each kind of θ that has been added, why its squared error is what it is."""
    return [note for name, note in report.notes.items() if name.startswith("why-")]
