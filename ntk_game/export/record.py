"""The record in every export: what was computed, from which settings, data and versions."""

from functools import cache
from importlib.metadata import version
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from ntk_game import __version__
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment

FORMAT_VERSION = 1


class Record(BaseModel):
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
    """What a picture shows. A table needs none: its own cells are compared."""


@cache
def _versions() -> dict[str, str]:
    # Our own comes from the source, because `streamlit run app.py` works without installing us.
    libraries = {name: version(name) for name in ("jax", "numpy", "scipy", "pandas")}
    return {"ntk-game": __version__} | libraries


def make_record(experiment: Experiment, source: Table, **details: Any) -> Record:
    return Record(
        format="ntk-game",
        format_version=FORMAT_VERSION,
        experiment=experiment.model_dump(mode="json"),
        fingerprint=source.fingerprint,
        versions=_versions(),
        **details,
    )


def parse_record(text: str | bytes) -> Record:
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
