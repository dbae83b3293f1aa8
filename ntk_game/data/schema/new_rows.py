"""Rows to decide on, read by the schema of the table that was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ntk_game.data.limits import check_shape
from ntk_game.data.read import cells
from ntk_game.data.read.contents import AUTOMATIC, Contents, Reading, Search
from ntk_game.data.read.layout import Header, filled_cells, header_at, no_header, row_naming
from ntk_game.data.read.names import column_position, numbered_names, titles
from ntk_game.data.read.notation import MARKS, Notation, has_two_readings
from ntk_game.data.read.reading import naming_the_file, open_file, open_frame
from ntk_game.data.read.tidy import only_filled
from ntk_game.data.schema.columns import MISSING, OTHER
from ntk_game.data.schema.schema import Schema
from ntk_game.errors import InputError
from ntk_game.wording import counted, in_rows, listed, quoted


@dataclass(frozen=True, eq=False)
class NewRows:
    """Rows that a schema has been applied to."""

    own: pd.DataFrame
    """The rows as they were given, with all their columns."""
    inputs: pd.DataFrame
    """Their inputs, ready for the encoder."""
    notes: list[str]
    """What was skipped or filled in, and what lies far from the training rows."""


def rows_from_file(
    content: bytes, name: str, schema: Schema, reading: Reading = AUTOMATIC
) -> NewRows:
    """Every row under the header that holds anything."""
    find_header = partial(_find_header, schema=schema, setting=reading.header)
    search = Search(reading, find_header, schema.encoder.inputs, schema.layout)
    with naming_the_file(name):
        contents = open_file(content, search)
        check_shape(*contents.rows.shape)
    rows, skipped = only_filled(contents.rows, _holds_anything(contents.rows))
    notes = [*contents.notes, *skipped]
    return _apply(Contents(rows.reset_index(drop=True), notes), schema, reading)


def rows_from_frame(frame: pd.DataFrame, schema: Schema, reading: Reading = AUTOMATIC) -> NewRows:
    """Every row, so that the decisions line up with the frame."""
    if schema.layout.width and frame.columns.inferred_type == "integer":  # pandas's header=None
        frame = frame.set_axis(_names_by_position(frame.shape[1], schema), axis=1)
    return _apply(open_frame(frame, reading), schema, reading)


def _find_header(head: Sequence[Sequence[str]], schema: Schema, setting: str) -> Header:
    """The row that names the inputs. If the training file had none, this one needs none."""
    row, named = row_naming(head, schema.encoder.inputs)
    lacks_names = schema.layout.width and not named
    if setting == "no" or lacks_names:
        header = header_at(head, 0, has_units=False) if setting == "yes" else no_header(head)
        return header._replace(names=_names_by_position(len(header.names), schema))
    below = filled_cells(head[row + 1]) if row + 1 < len(head) else ()
    has_units = bool(below) and set(below) <= set(schema.layout.units)
    return header_at(head, row, has_units=has_units)


def _names_by_position(found: int, schema: Schema) -> list[str]:
    """Name the columns as in training. One column fewer means that the outcome is not there."""
    width = schema.layout.width
    if not width:
        raise InputError(
            "header cannot be 'no': the training table named its columns, and the inputs are "
            "found by those names. Add a first row that gives them."
        )
    if found not in (width, width - 1):
        raise InputError(
            f"It has {counted(found, 'column')} and no names for them. Give it the {width} columns "
            "of the training file, in their order, with or without the outcome."
        )
    return [name for name in numbered_names(width) if found == width or name != schema.label]


def _holds_anything(rows: pd.DataFrame) -> np.ndarray:
    filled = np.zeros(len(rows), bool)
    for _, column in rows.items():
        if not filled.all():
            blank = column.str.strip() == "" if column.dtype == cells.TEXT else False
            filled |= ~(column.isna() | blank).to_numpy()
    return filled


def _apply(contents: Contents, schema: Schema, reading: Reading) -> NewRows:
    own = contents.rows
    encoder = schema.encoder
    names = titles(own.columns)
    places = {name: column_position(name, names) for name in encoder.inputs}
    if absent := [name for name, place in places.items() if place < 0]:
        raise InputError(
            f"The new rows lack {counted(len(absent), 'column')} that the classifier uses: "
            f"{listed(absent)}. Add what is missing; its cells may be empty."
        )
    given = pd.DataFrame(
        {name: cells.numbers_or_text(own.iloc[:, place]) for name, place in places.items()}
    )
    schema = schema.with_decimal(reading.decimal)
    inputs = schema.apply(given)
    notes = list(contents.notes)
    for name in encoder.numeric:
        notes += _surprising_numbers(given[name], cells.finite(inputs[name]), schema)
        if not reading.decimal and not cells.holds_numbers(given[name]):
            notes += _doubts(given[name], schema.notations.get(name, Notation()))
    for name in encoder.categorical:
        notes += _unseen_categories(given[name], inputs[name])
    return NewRows(own, inputs, notes)


def _surprising_numbers(given: pd.Series, numbers: np.ndarray, schema: Schema) -> list[str]:
    title = quoted(given.name)
    quantity = schema.encoder.numeric[given.name]
    notes = []
    if len(gaps := np.flatnonzero(np.isnan(numbers))):
        notes.append(f"{title} has no number {in_rows(gaps)}; the training mean stands in.")
    if len(far := np.flatnonzero(quantity.is_far(numbers))):
        values = listed((f"{number:.10g}" for number in pd.unique(numbers[far])), 4)
        notes.append(
            f"{title} is far outside its training range, {quantity.low:.10g} to "
            f"{quantity.high:.10g}, {in_rows(far)}: {values}. Check the cell and its unit before "
            "you trust the decision."
        )
    return notes


def _doubts(given: pd.Series, notation: Notation) -> list[str]:
    """Speak up if a cell with two readings stands among cells that use its mark the other way."""
    text = cells.words(given.head(10 * cells.SAMPLE_ROWS).dropna().unique())
    doubtful = text.filter(has_two_readings(text))
    if not len(doubtful):
        return []
    taken = notation.read(doubtful)
    for name, mark in MARKS.items():
        only_this = np.isnan(cells.parse_numbers(text, cells.other_mark(mark)))
        is_shown = (only_this & np.isfinite(cells.parse_numbers(text, mark))).any()
        differs = np.flatnonzero(taken != Notation(mark, notation.hundredths).read(doubtful))
        if is_shown and len(differs):
            first = differs[0]
            return [
                f"In {quoted(given.name)}, {quoted(doubtful[first])} was read as "
                f"{taken[first]:.12g}, by the marks of the training table, but other cells have a "
                f"decimal {name}. If it has one too, set decimal to {name}."
            ]
    return []


def _unseen_categories(given: pd.Series, read: pd.Series) -> list[str]:
    unseen = np.flatnonzero(read.isna() | (read == OTHER))
    if not len(unseen):
        return []
    treated = "ignored" if read.isna().any() else f"counted as {quoted(OTHER)}"
    _, text = cells.distinct_text(given.iloc[unseen])
    values = listed(text.fill_null(MISSING).unique().to_pylist(), 4)
    return [
        f"{quoted(given.name)} has a value without a feature of its own {in_rows(unseen)}, "
        f"{treated}: {values}."
    ]
