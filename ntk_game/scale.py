"""The scale α of a network's first weights, and how it follows the width."""

from typing import Any, NamedTuple


class Scale(NamedTuple):
    """The two settings that say how long the first weights are."""

    alpha: float = 1.0
    scaling: str = "ntk"

    @property
    def is_papers(self) -> bool:
        """Whether they are as long as in the paper, at every width."""
        return self == PAPERS_SCALE

    @property
    def is_mean_field(self) -> bool:
        """Whether they shorten as the network widens."""
        return self.scaling == "mean-field"

    def at(self, width: Any) -> Any:
        """The α of a network of this width, or of each in an array of widths."""
        return self.alpha / width ** (0.5 if self.is_mean_field else 0)

    def __str__(self) -> str:
        return f"α = {self.alpha:,.4g}{'/√m' if self.is_mean_field else ''}"


PAPERS_SCALE = Scale()
