"""One classifier, applied to new rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ntk_game.api.arguments import Data, new_rows, notify
from ntk_game.experiment import Experiment
from ntk_game.export.files import check_outputs, read_bytes, write_file
from ntk_game.export.shipping.decider import beside_their_rows
from ntk_game.export.shipping.model_file import Shipment, read_shipment


@dataclass(frozen=True, eq=False)
class Shipped:
    """One classifier that is ready for use. Its file holds no row of the training table."""

    shipment: Shipment
    data_file: str | None = None
    """What it was trained on, if that is known, so that `save` never writes over it."""

    @property
    def classifier(self) -> str:
        """Which of its run's it is: a name, or a checkpoint's step."""
        return self.shipment.classifier

    @property
    def report(self) -> str:
        """One page of HTML: the data, the constraint, each group's rates, and the limits."""
        return self.shipment.report()

    @property
    def warnings(self) -> list[str]:
        """What someone who is about to use it must know, such as that it missed its constraint."""
        return self.shipment.warnings

    def predict(self, rows: Data, seed: int = 0, **reading: Any) -> pd.DataFrame:
        """A decision for each row, as from `Trained.predict`.

        Args:
            rows: A DataFrame or a file's path.
            seed: Decides a mixture's draws.
            **reading: ``sheet``, ``header``, ``encoding`` or ``decimal``, for another kind of file.

        Example:
            >>> set(trained.ship().predict(trained.dataset.test.rows)["chance_of_positive"])
            {0.0, 1.0}
        """
        seed = Experiment(seed=seed).seed
        decider = self.shipment.decider
        new = new_rows(rows, decider.schema, reading)
        used = f"Decided by the classifier {self.classifier}, with seed {seed}."
        notify([*new.notes, " ".join([used, *self.warnings])])
        decisions = decider.decisions(new, seed)
        if isinstance(rows, pd.DataFrame):
            return decisions.set_axis(rows.index)
        return beside_their_rows(decisions, new)

    def save(self, path: str | Path) -> None:
        """Write one file, with the report inside. `load_model` opens it again.

        Args:
            path: Where to.

        Example:
            >>> trained.ship().save("loans.ntkm")
        """
        check_outputs({"the model": path}, {"the data": self.data_file})
        write_file(path, self.shipment.as_bytes())

    def __repr__(self) -> str:
        return f"<Shipped classifier {self.classifier}, for {self.shipment.decider.schema.label}>"


def load_model(path: str | Path) -> Shipped:
    """Open a shipped model.

    Args:
        path: A file from `Shipped.save`, from ``ntk-game ship`` or from the app.

    Example:
        >>> import ntk_game as ntk
        >>> ntk.train("loans").ship("last").save("loans.ntkm")
        >>> ntk.load_model("loans.ntkm").classifier
        'last'
    """
    return Shipped(read_shipment(read_bytes(path)))
