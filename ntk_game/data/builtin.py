"""The data sets that ship with the package."""

import threading
from collections.abc import Callable

import pandas as pd
import pyarrow.csv
from cachetools import cached

from ntk_game.data import synthetic
from ntk_game.data.read.cells import as_frame
from ntk_game.data.table import Story, Table
from ntk_game.resources import ASSETS


def _read(name: str) -> pd.DataFrame:
    gaps = pyarrow.csv.ConvertOptions(null_values=["", "?"], strings_can_be_null=True)
    return as_frame(pyarrow.csv.read_csv(ASSETS / "data" / f"{name}.csv.gz", convert_options=gaps))


def compas() -> Table:
    """The paper's own data."""
    story = Story(
        "COMPAS",
        "These are real people, arrested in Broward County, Florida, in 2013 and 2014 "
        "(ProPublica). The label is re-arrest within two years, which reflects policing as well "
        "as conduct. “Positive” is the adverse outcome. Equal recall is only one idea of fairness.",
        positive="re-arrested",
        negative="not re-arrested",
    )
    defaults = {
        "label": "two_year_recid",
        "positive": "1",
        "group": "race",
        "groups": ("African-American", "Caucasian"),
        "flips": ("sex", "race"),
    }
    return Table(_read("compas"), story, defaults)


def adult() -> Table:
    """Census incomes: the largest built-in table."""
    story = Story(
        "Adult income",
        "Real answers to the 1994 US census, prepared by Becker and Kohavi (UCI). The task is to "
        "predict an income above $50,000. The usual groups are women and men.",
        positive="above $50,000",
        negative="at most $50,000",
    )
    defaults = {"label": "income", "positive": ">50K", "group": "sex"}
    return Table(_read("adult"), story, defaults)


BUILT_IN: dict[str, Callable[[], Table]] = {
    "loans": synthetic.loans,
    "screening": synthetic.screening,
    "orchards": synthetic.orchards,
    "bread": synthetic.bread,
    "compas": compas,
    "adult": adult,
}


@cached({}, condition=threading.Condition())
def built_in_table(name: str) -> Table:
    """The same object on every call, so that all its users share their results."""
    return BUILT_IN[name]()
