import pandas as pd
import pytest

from ntk_game.data.read.cells import TEXT
from ntk_game.data.schema.columns import DATES, Column


@pytest.mark.parametrize(
    ("spelling", "is_date"),
    [
        ("2024-03-{}T10:00", True),
        ("{}.3.24", True),
        ("{} März 2024", True),
        ("{}-Dec-24", True),
        ("Sept. {}, 2024", True),
        ("{} 123 2024", False),
        ("{} May 2024x", False),
        ("Room {}", False),
    ],
)
def test_dates_are_known_in_any_language_and_nothing_else_is(spelling, is_date):
    cells = pd.Series([spelling.format(day) for day in range(1, 9)] * 5, dtype=TEXT)
    assert Column("x", cells).unfit == (DATES if is_date else None)
