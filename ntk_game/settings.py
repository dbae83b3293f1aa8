"""The base of every group of settings: validation, and the text form for links and flags."""

import csv
import difflib
import io
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from ntk_game.errors import InputError
from ntk_game.typed_lists import refuse_dotted_thousands
from ntk_game.wording import typed


def one_of(choices: Collection[str]) -> AfterValidator:
    """For a setting whose choices are the keys of a table."""

    def check(value: str) -> str:
        if value not in choices:
            raise ValueError(f"Choose from {', '.join(choices)}")
        return value

    return AfterValidator(check)


def _counts(annotation: Any) -> bool:
    return annotation is int or any(map(_counts, get_args(annotation)))


def setting(
    default: Any,
    title: str,
    description: str,
    *,
    stops: tuple[float, ...] = (),
    names: Mapping[str, str] | None = None,
    **limits: Any,
) -> Any:
    """Declare a setting. ``stops`` are its slider's positions; ``names`` label its choices."""
    extra: dict[str, Any] = {"stops": list(stops), "names": dict(names or {})}
    return Field(default, title=title, description=description, json_schema_extra=extra, **limits)


def as_text(value: Any) -> str:
    """Write a value as it is typed in a link or on the command line."""
    if type(value) in (tuple, list):  # not a named tuple, which writes itself
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(as_text(item) for item in value)
        return line.getvalue()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)


_PLAIN_REASONS = {
    "int_parsing": "Give a whole number",
    "int_from_float": "Give a whole number",
    "float_parsing": "Give a number",
    "too_short": "Give at least {min_length}, with commas between",
    "too_long": "Give at most {max_length}",
    "tuple_type": "Give a list",
}
"""For pydantic's kinds of error whose own words are about Python."""


class Settings(BaseModel):
    """Frozen, hashable and validated once. Bad values raise `InputError`."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        validate_default=True,
        defer_build=True,
    )

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(self._explain(error.errors()[0])) from None

    @field_validator("*", mode="before")
    @classmethod
    def _whole_numbers_are_plain(cls, value: Any, info: ValidationInfo) -> Any:
        name = info.field_name
        if name and isinstance(value, str) and _counts(cls.model_fields[name].annotation):
            refuse_dotted_thousands(value)
        return value

    @classmethod
    def _explain(cls, error: Mapping[str, Any]) -> str:
        reason = error["msg"].removeprefix("Value error, ").replace("Input should", "It should")
        if error["type"] in _PLAIN_REASONS:
            reason = _PLAIN_REASONS[error["type"]].format(**error.get("ctx", {}))
        if not error["loc"]:
            return str(reason)
        name = str(error["loc"][0])
        if name not in cls.model_fields:
            return unknown_setting(name, list(cls.model_fields))
        return f"{name} cannot be {typed(as_text(error['input']))}. {reason.rstrip('.')}."

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """From those of ``values`` that are settings of this class."""
        return cls(**{name: value for name, value in values.items() if name in cls.model_fields})

    def replace(self, **values: Any) -> Self:
        """A validated copy with some values changed."""
        return type(self)(**{**dict(self), **values})

    def with_defaults(self, names: Iterable[str]) -> Self:
        """A copy with these settings back at their defaults."""
        return self.replace(**{name: type(self).model_fields[name].default for name in names})

    def differences(self, defaults: "Settings | None" = None) -> dict[str, Any]:
        """The values that differ from ``defaults``, or from the class's own."""
        base = defaults or type(self)()
        return {name: value for name, value in self if value != getattr(base, name)}

    @classmethod
    def title_of(cls, name: str) -> str:
        """A setting's name on screen."""
        return cls.model_fields[name].title or name

    @classmethod
    def stops(cls, name: str) -> list[float]:
        """The positions of a setting's slider. Empty if it has none."""
        return list(cls._extra(name)["stops"])

    @classmethod
    def choices(cls, name: str) -> dict[Any, str]:
        """Each allowed value of a setting with its label. Empty if it is not a choice."""
        annotation = cls.model_fields[name].annotation
        if get_origin(annotation) is tuple:
            annotation = get_args(annotation)[0]
        values = get_args(annotation) if get_origin(annotation) is Literal else ()
        return cls._extra(name)["names"] or {value: str(value) for value in values}

    @classmethod
    def _extra(cls, name: str) -> dict[str, Any]:
        extra = cls.model_fields[name].json_schema_extra
        assert isinstance(extra, dict), f"declare {name} with setting()"
        return extra


def unknown_setting(name: str, known: list[str]) -> str:
    """The message for a name that is no setting, with the nearest one that is."""
    close = difflib.get_close_matches(name, known, n=1)
    way_out = f"Did you mean {close[0]}?" if close else f"The settings are: {', '.join(known)}."
    return f"There is no setting called {typed(name)}. {way_out}"
