"""Excel and OpenDocument workbooks, as a frame of text."""

import io
from itertools import islice

import pandas as pd
import pyarrow as pa

from ntk_game.data.layout import HEAD_ROWS, find_header
from ntk_game.data.limits import check_shape
from ntk_game.data.wording import listed, quoted
from ntk_game.errors import InputError

_BLOCK_ROWS = 10_000


def read_workbook(content: bytes) -> tuple[pd.DataFrame, list[str]]:
    """The rows under the header of the largest visible sheet, and notes on the reading."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except calamine.PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except (calamine.CalamineError, ValueError) as error:
        raise InputError(
            f"This is not a workbook that can be read ({quoted(error)}). Save the sheet as CSV."
        ) from error
    if not sheet.height:
        raise InputError("The workbook is empty. Choose a file with a header and rows of data.")
    check_shape(max(0, sheet.height - HEAD_ROWS), sheet.width)
    rows = ([_text(cell) for cell in row] for row in sheet.iter_rows())
    block = list(islice(rows, HEAD_ROWS))
    header = find_header(block)
    parts = [_as_table(block[header.rows :], len(header.names))]
    while block := list(islice(rows, _BLOCK_ROWS)):
        parts.append(_as_table(block, len(header.names)))
    body = pa.concat_tables(parts).to_pandas().set_axis(header.names, axis=1)
    notes = header.notes
    if others := [name for name in names if name != sheet.name]:
        notes.append(
            f"Read the largest sheet, {quoted(sheet.name)}, and not {listed(others)}. "
            "To use another, save it as a file of its own."
        )
    return body, notes


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A stored 1.234 is certain, but as text it could pass for 1234 beside typed decimal commas.
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text


def _as_table(rows: list[list[str]], width: int) -> pa.Table:
    columns = list(zip(*rows, strict=True)) or [()] * width
    return pa.table({str(i): pa.array(c, pa.large_string()) for i, c in enumerate(columns)})
