"""The record in every export: what was computed, from which settings, data and versions."""

from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.runtime import versions

FORMAT_VERSION = 4


class Record(BaseModel):
    """Stored as JSON. A change to it needs a new format version."""

    format: Literal["ntk-game"]
    format_version: int
    experiment: dict[str, Any]
    """Every setting, mid-run changes included, so that new defaults cannot change the result."""
    fingerprint: str
    versions: dict[str, str]
    own_constraints: list[str] = []
    study: str | None = None
    options: dict[str, Any] = {}
    chart: str | None = None
    table: str | None = None
    numbers: list[float | None] | None = None
    """What a picture or LaTeX shows. A CSV needs none: its own cells are compared."""


def make_record(experiment: Experiment, source: Table, **details: Any) -> Record:
    """A record in today's format. ``details`` are its optional fields."""
    return Record(
        format="ntk-game",
        format_version=FORMAT_VERSION,
        experiment=experiment.without_folder().model_dump(mode="json"),
        fingerprint=source.fingerprint,
        versions=versions(),
        **details,
    )


def parse_record(text: str | bytes) -> Record:
    """Refuses one that is damaged, or is from a later release."""
    try:
        record = Record.model_validate_json(text)
    except ValidationError:
        raise InputError("The file's record of its settings is damaged. Export it again.") from None
    if record.format_version > FORMAT_VERSION:
        raise InputError(
            f"The file has format version {record.format_version}, and this ntk-game reads up to "
            f"{FORMAT_VERSION}. Upgrade ntk-game."
        )
    return record
