"""Applying the open model to uploaded rows."""

import ntk_game as ntk
from ntk_game.export.run_file import run_bytes
from tests.ui.tab import Tab

SETTINGS = {"data": "loans", "steps": 3000, "width": 16}


def decisions(tab):
    return next(each.value for each in tab.app.dataframe if "prediction" in each.value)


def test_a_reopened_run_applies_whichever_model_is_open():
    trained = ntk.train(**SETTINGS)
    rows = trained.dataset.test.rows.iloc[:200, :2]
    tab = Tab("saved").upload("run.ntk", run_bytes(trained.run)).go("ship")
    assert "We recommend the averaged network" in tab.said("markdown")
    tab.upload("rows.csv", rows.to_csv(index=False))
    for opened in ("averaged", "uniform", "15"):
        expected = trained.predict(rows, opened)["chance_of_positive"]
        assert decisions(tab.set(opened=opened))["chance_of_positive"].tolist() == expected.tolist()
    assert "missed its constraint" in tab.said("warning")

    tab.upload("other.csv", "Income (thousands),age\n50,30\n")
    assert "Credit history (years)" in tab.said("error")
