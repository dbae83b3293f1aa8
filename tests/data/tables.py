"""A small table with a bit of everything, and ways to look at what is made of it."""

import io

import numpy as np
import openpyxl
import pandas as pd

from ntk_game.data.dataset import load_dataset
from ntk_game.data.read.reading import table_from_frame
from ntk_game.experiment import Experiment


def people(rows=60, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "town": random.choice(["Köln", "Genève", "Málaga"], rows),
            "age": random.integers(20, 70, rows),
            "income": random.normal(30_000, 9000, rows).round(2),
            "sex": np.resize(["F", "M", "M"], rows),
            "hired": np.resize(["yes", "no", "no", "yes", "no"], rows),
        }
    )


def prepared(frame, **settings):
    return load_dataset(Experiment(**settings), table_from_frame(frame))


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()
