"""Training guesses once. New rows are read by that, and each is decided on its own."""

import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ntk_game as ntk
from ntk_game.data.schema.new_rows import rows_from_frame
from tests.data.tables import prepared, workbook

QUICK = {"label": "repaid", "positive": "yes", "group": "sex", "steps": 300, "checkpoints": 20}


def borrowers(seed=0, rows=120):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": random.integers(150, 1600, rows) * 100,
            "burden": random.integers(5, 1400, rows) / 1000,
            "score": random.integers(1000, 9000, rows) / 1000,
            "credit": random.choice(["good", "average", "poor"], rows),
            "region": random.choice(["EU", "NA"], rows),
            "sex": np.resize(["F", "M"], rows),
        }
    )
    merit = frame["income"] / 40_000 - 2 * frame["burden"] + random.normal(size=rows) / 2
    frame.loc[random.integers(rows), "score"] = np.nan
    return frame.assign(repaid=np.where(merit > merit.median(), "yes", "no"))


def as_shown(frame):
    """With thousands marks and percent signs, as a spreadsheet shows it."""
    return frame.assign(
        income=frame["income"].map("{:,}".format),
        burden=frame["burden"].map("{:.1%}".format),
        score=frame["score"].map("{:.3f}".format, na_action="ignore"),
    )


def as_workbook(frame):
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=[list(frame), *rows])))
    for cell in book.active["B"]:
        cell.number_format = "0.0%"
    book.save(file := io.BytesIO())
    return file.getvalue()


def forms(frame, folder):
    files = {
        "plain.csv": frame.to_csv(index=False).encode(),
        "shown.csv": as_shown(frame).to_csv(index=False).encode(),
        "book.xlsx": as_workbook(frame),
        "table.parquet": frame.to_parquet(),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [frame, as_shown(frame), *(folder / name for name in files)]


@settings(max_examples=3, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2**16))
def test_every_form_gives_the_same_decisions_whichever_was_trained_on(tmp_path_factory, seed):
    old = forms(borrowers(seed), tmp_path_factory.mktemp("old"))
    new = forms(borrowers(seed + 1), tmp_path_factory.mktemp("new"))
    runs = [ntk.train(form, **QUICK) for form in old]
    first, *others = (run.predict(form, "uniform").iloc[:, :3] for run in runs for form in new)
    assert first["chance_of_positive"].between(0, 1, "neither").any()
    for decisions in others:
        pd.testing.assert_frame_equal(decisions, first)


@pytest.fixture(scope="module")
def trained():
    return ntk.train(borrowers(), **QUICK)


@pytest.fixture
def decide(trained, tmp_path):
    def from_text(text, run=trained, **reading):
        (tmp_path / "new.csv").write_text(text, "utf-8")
        return run.predict(tmp_path / "new.csv", "uniform", **reading)

    return from_text


def test_new_rows_may_be_saved_in_another_country_under_a_title(trained, decide):
    new = borrowers(1)
    german = as_shown(new).to_csv(index=False, sep=";").translate(str.maketrans(",.", ".,"))
    decisions = decide(f"Anträge 2027\n\n{german}")
    assert decisions.iloc[:, :3].equals(trained.predict(new, "uniform"))


@pytest.mark.parametrize(
    ("training", "cell", "number"),
    [
        (["39,900", "17,300"], "150,000", 150_000),
        (["39,900", "17,300"], "150.000", 150),
        (["39.900,5", "17.300,25"], "150.000", 150_000),
        ([39_900, 17_300], "150,000", 150_000),
        ([5.5, 820.25], "1,200", 1200),
        ([5.125, 8.5], "1,200", 1.2),
        (["12%", "340%"], "50%", 0.5),
        ([0.12, 0.4], "50%", 0.5),
        ([12, 40], "50%", 50),
    ],
)
def test_a_cell_with_two_readings_is_read_as_training_decided(training, cell, number):
    schema = prepared(borrowers().assign(x=training * 60), label="repaid").schema
    for company in (["1,5"], ["2.5"], []):
        rows = borrowers()[: 1 + len(company)].assign(x=[cell, *company])
        assert rows_from_frame(rows, schema).inputs["x"][0] == number


def test_a_mark_that_other_cells_contradict_is_pointed_out_and_can_be_set(trained, caplog):
    rows = borrowers()[:2].assign(income=["150,000", "30000,5"])
    assert trained.predict(rows)["outcome"][0] == "yes"
    assert "“150,000” was read as 150000" in caplog.text
    assert trained.predict(rows.assign(burden=1.3), decimal="comma")["outcome"][0] == "no"


def test_every_row_that_holds_anything_is_decided_beside_its_own_cells(decide):
    lines = [
        "name,income,burden,score,credit,region,sex,outcome",
        "007,unknown,unknown,unknown,poor,EU,M,open",
        ",,,,,,,",
        "Bo,NA,NA,NA,NA,NA,NA,NA",
        'Cy,"70,000",20%,1.50,average,NA,F,',
    ]
    decisions = decide("\n".join(lines))
    own = decisions.iloc[:, 3:].to_csv(index=False, lineterminator="\n")
    assert list(decisions)[:3] == ["prediction", "outcome", "chance_of_positive"]
    assert own.splitlines() == [f"{lines[0]} (2)", lines[1], *lines[3:]]


def test_rows_far_from_the_training_range_are_reported(trained, caplog):
    trained.predict(borrowers(1))
    assert "far outside" not in caplog.text
    trained.predict(borrowers()[:3].assign(income=[50_000, 150, 9e6]))
    assert "“income” is far outside its training range" in caplog.text
    assert "in rows 2, 3: “150”, “9000000”" in caplog.text


def test_one_column_one_row_and_no_rows(decide):
    run = ntk.train(borrowers()[["income", "sex", "repaid"]], drop="sex", **QUICK)
    assert decide("income\n150,000\n\n16000\n", run)["outcome"].tolist() == ["yes", "no"]
    assert len(decide("Income\n5\n", run)) == 1
    assert decide("income\n", run).empty and run.predict(borrowers().head(0)).empty


def test_a_model_from_a_file_without_a_header_reads_others_by_position(tmp_path, decide):
    frame = borrowers().iloc[:, ::-1]
    frame.to_csv(tmp_path / "bare.csv", index=False, header=False)
    named = {"label": "column 1", "group": "column 2"}
    run = ntk.train(tmp_path / "bare.csv", header="no", **QUICK | named)
    expected = ntk.train(frame, **QUICK).predict(frame, "uniform")["prediction"]
    for rows in (frame, frame.drop(columns="repaid")):
        assert decide(rows.to_csv(index=False, header=False), run)["prediction"].equals(expected)
    unnamed = pd.read_csv(tmp_path / "bare.csv", header=None, keep_default_na=False)
    assert run.predict(unnamed, "uniform")["prediction"].equals(expected)
    with pytest.raises(ntk.InputError, match="2 columns and no names"):
        decide("1,2\n3,4\n", run)


def test_a_decision_does_not_depend_on_where_its_row_stands():
    trained = ntk.train("compas")
    rows = trained.run.dataset.table.frame
    decisions = trained.predict(rows)
    assert trained.predict(rows[::-1].assign(extra=1)).sort_index().equals(decisions)
    tossed = decisions[decisions["chance_of_positive"].between(0, 1, "neither")]
    alone = pd.concat(trained.predict(rows.loc[[place]]) for place in tossed.index[:30])
    assert alone.equals(tossed[:30]) and alone["prediction"].nunique() == 2
    assert not trained.predict(rows, seed=1).equals(decisions)


def test_drawn_decisions_keep_the_constraint():
    trained = ntk.train("compas")
    train = trained.run.dataset.train
    said = trained.predict(train.rows, "uniform")["prediction"].to_numpy() > 0
    recalls = [said[(train.group == group) & (train.z > 0)].mean() for group in range(2)]
    assert np.ptp(recalls) < 0.03


def test_the_command_names_its_classifier_and_a_missed_constraint(tmp_path, cli, caplog):
    ntk.train(borrowers(), constraint="recall:1", kappa=0, **QUICK).save(run := tmp_path / "run")
    borrowers()[:3].assign(region=["=1+1", "EU", "NA"]).to_csv(rows := tmp_path / "r", index=False)
    code, out, _ = cli("predict", run, rows, "--classifier", "last")
    assert code == 0 and pd.read_csv(io.StringIO(out))["region"][0] == "'=1+1"
    assert "the classifier last" in caplog.text and "missed its constraint" in caplog.text
    assert "ignored: “=1+1”" in caplog.text
    printed = json.loads(cli("predict", run, rows, "--json")[1])
    assert printed["classifier"] == "shrunk" and "missed" in printed["warnings"][0]
    assert len(printed["prediction"]) == 3 and printed["rows"][2]["region"] == "NA"


def test_an_array_is_refused_for_what_it_is(trained):
    for call in (ntk.train, trained.predict):
        with pytest.raises(ntk.InputError, match="An array has no column names"):
            call(np.ones((9, 3)))
