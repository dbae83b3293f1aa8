"""A shipped classifier in one file: a zip with no row of the training table, and nothing pickled.

shipped.json  the format version, the settings, the schema and each member's probability
report.html   its report
model/*.npy   the model's arrays, by name
theta/*.npy   the members' weights, stacked
"""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any, Literal, Self

import jax
import numpy as np
from pydantic import BaseModel, Field

from ntk_game.data.schema.schema import Schema
from ntk_game.errors import InputError
from ntk_game.evaluation.picking import Picked
from ntk_game.evaluation.verdict.verdict import shortcomings
from ntk_game.experiment import MOST_CHECKPOINTS, Experiment
from ntk_game.export.arrays import open_archive, read_array, read_arrays, write_arrays
from ntk_game.export.shipping.decider import Decider
from ntk_game.export.shipping.report import report_page
from ntk_game.models.scaled import create_model
from ntk_game.runtime import versions
from ntk_game.training.run import MAX_WEIGHTS

FORMAT_VERSION = 1
DETAILS = "shipped.json"
DAMAGED = (
    "This is not a shipped model, or it is damaged. Save one on the page “Which model ships?”, or "
    "with ntk-game ship."
)


class _Version(BaseModel):
    format: Literal["ntk-game model"]
    format_version: int


class _Details(_Version):
    """A change to it, or to `Schema`, needs a new format version."""

    versions: dict[str, str]
    experiment: dict[str, Any]
    classifier: str
    warnings: list[str]
    table: Schema
    outcomes: tuple[str, str]
    probabilities: list[float] = Field(min_length=1, max_length=MOST_CHECKPOINTS + 1)


@dataclass(frozen=True, eq=False)
class Shipment:
    """What the file holds."""

    decider: Decider
    experiment: Experiment
    classifier: str
    """Its name, or its step."""
    warnings: list[str]
    """What someone who is about to use it must know."""
    report: Callable[[], str]
    """Gives a page of HTML."""

    @classmethod
    def of(cls, picked: Picked, epsilon: float = 0.0) -> Self:
        """``epsilon`` is the one that it was picked with."""
        mixture = picked.mixture
        run = mixture.run
        return cls(
            decider=Decider.of(mixture),
            experiment=run.experiment.without_folder(),
            classifier=picked.name,
            warnings=shortcomings(mixture),
            report=partial(report_page, picked, epsilon),
        )

    @property
    def obstacle(self) -> str:
        """Why it cannot be written to a file. Empty if it can."""
        if self.decider.model.has_weights:
            return ""
        return (
            f"The model {self.experiment.model!r} cannot be saved on its own: it is made of the "
            "training rows themselves. Set model to network."
        )

    def as_bytes(self) -> bytes:
        """The file's contents."""
        if self.obstacle:
            raise InputError(self.obstacle)
        decider = self.decider
        details = _Details(
            format="ntk-game model",
            format_version=FORMAT_VERSION,
            versions=versions(),
            experiment=self.experiment.model_dump(mode="json"),
            classifier=self.classifier,
            warnings=self.warnings,
            table=decider.schema,
            outcomes=decider.outcomes,
            probabilities=decider.probabilities.tolist(),
        )
        stacked = jax.tree.map(lambda *parts: np.stack(parts), *decider.thetas)
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            archive.writestr(DETAILS, details.model_dump_json(indent=1))
            archive.writestr("report.html", self.report())
            write_arrays(archive, "model", decider.model)
            write_arrays(archive, "theta", {"members": stacked})
        return file.getvalue()


def is_shipment(content: bytes) -> bool:
    """Whether a file starts as a shipped model does. A zip's first name is at its byte 30."""
    return content.startswith(b"PK") and content.startswith(DETAILS.encode(), 30)


def read_shipment(content: bytes) -> Shipment:
    """Refuses a file that is damaged, or is from a later release."""
    with open_archive(content, DAMAGED) as archive:
        details = _read_details(archive.read(DETAILS))
        experiment = Experiment(**details.experiment)
        probabilities = np.array(details.probabilities)
        features = details.table.encoder.features
        is_distribution = probabilities.min() > 0 and np.isclose(probabilities.sum(), 1)
        if not is_distribution or experiment.width * features > MAX_WEIGHTS:
            raise ValueError("no run gives such a model")

        read = partial(read_array, archive)
        fresh = create_model(experiment, np.zeros((1, features), np.float32))
        model = jax.device_put(read_arrays(read, "model", fresh))
        count = len(probabilities)
        stacked = read_arrays(read, "theta", {"members": fresh.origin()}, (count,))["members"]
        thetas = tuple(jax.tree.map(itemgetter(index), stacked) for index in range(count))
        decider = Decider(details.table, details.outcomes, model, thetas, probabilities)
        report = archive.read("report.html").decode()
    return Shipment(decider, experiment, details.classifier, details.warnings, partial(str, report))


def _read_details(text: bytes) -> _Details:
    version = _Version.model_validate_json(text).format_version
    if version > FORMAT_VERSION:
        raise InputError(
            f"The model has format version {version}, and this ntk-game reads up to "
            f"{FORMAT_VERSION}. Upgrade ntk-game."
        )
    return _Details.model_validate_json(text)
