"""A shipped model decides as its run does, and holds none of the run's rows."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ntk_game as ntk
from ntk_game.evaluation.mixtures import shrunk
from ntk_game.export.shipping.model_file import read_shipment

SAMPLE = Path(__file__).with_name("model_format_1")


def applicants(count):
    random = np.random.default_rng(0)
    score, town = random.normal(50, 10, count).round(4), random.choice(["<b>A</b>", "B"], count)
    hired = score + 5 * (town == "B") + random.normal(0, 5, count) > 52
    return pd.DataFrame({"score": score, "town": town, "hired": np.where(hired, "yes", "no")})


@pytest.fixture(scope="module")
def trained():
    return ntk.train(applicants(800), label="hired", positive="yes", group="town", width=16)


@pytest.mark.parametrize("classifier", ["averaged", "uniform", "shrunk", "best", 3000])
def test_the_file_decides_as_the_run_does(trained, classifier, tmp_path):
    trained.ship(classifier).save(tmp_path / "model.ntkm")
    rows = applicants(300)
    found = ntk.load_model(tmp_path / "model.ntkm").predict(rows, seed=4)
    pd.testing.assert_frame_equal(found, trained.predict(rows, classifier, seed=4))


def test_epsilon_ships_the_mixture_that_it_gives(trained):
    found = trained.ship(epsilon=0.1).predict(trained.dataset.train.rows)["chance_of_positive"]
    x = trained.dataset.train.x
    np.testing.assert_array_equal(found, shrunk(trained.run, 0.1).chance_of_positive(x))
    assert (found != shrunk(trained.run).chance_of_positive(x)).any()
    with pytest.raises(ntk.InputError, match="only for the classifier shrunk"):
        trained.ship("last", epsilon=0.1)


def test_the_file_holds_no_row(trained):
    archive = zipfile.ZipFile(io.BytesIO(trained.ship().shipment.as_bytes()))
    arrays = [name for name in archive.namelist() if name.endswith(".npy")]
    assert max(np.load(archive.open(name)).size for name in arrays) == 4 * 16
    text = "".join(archive.read(name).decode() for name in archive.namelist() if name not in arrays)
    scores = trained.dataset.train.rows["score"]
    assert {each for each in scores if f"{each:.4f}" in text} <= {scores.min(), scores.max()}


def test_a_model_that_is_made_of_rows_decides_but_is_not_written(tmp_path):
    shipped = ntk.train("loans", model="infinite", steps=100, width=8).ship()
    with pytest.raises(ntk.InputError, match="made of the training rows"):
        shipped.save(tmp_path / "model.ntkm")
    assert not list(tmp_path.iterdir())


def test_the_report_has_each_groups_test_rates_with_scipys_intervals(trained):
    shipped, test = trained.ship(), trained.dataset.test
    said = shipped.predict(test.rows)["prediction"].to_numpy() > 0
    for group in (0, 1):
        for counted in (test.z > 0, test.z < 0):
            own = said[(test.group == group) & counted]
            low, high = stats.binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
            assert f"{100 * own.mean():.1f} ({100 * low:.1f}–{100 * high:.1f})" in shipped.report
    assert "&lt;b&gt;A" in shipped.report and "<b>" not in shipped.report
    assert "No theorem" in shipped.report and "No theorem" not in trained.ship("uniform").report


def test_the_commands_ship_and_apply(trained, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained.save("run.ntk")
    applicants(20).to_csv("rows.csv", index=False, sep=";")
    code, out, _ = cli("ship", "run.ntk", "--out", "model.ntkm", "--report", "report.html")
    assert (code, "averaged" in out) == (0, True)
    assert Path("report.html").read_text("utf-8") == ntk.load_model("model.ntkm").report
    from_run = cli("predict", "run.ntk", "rows.csv", "--classifier=averaged")[1]
    assert cli("predict", "model.ntkm", "rows.csv")[1] == from_run
    assert "holds only averaged" in cli("predict", "model.ntkm", "rows.csv", "--classifier=last")[2]
    assert "not a saved run" in cli("ship", "model.ntkm", "--out", "again.ntkm")[2]
    assert "it is the saved run" in cli("ship", "run.ntk", "--out", "run.ntk")[2]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format_version": 2, "table": None}, "Upgrade"),
        ({"probabilities": [0.5, 0.5]}, "damaged"),
        ({"probabilities": [2]}, "damaged"),
        ({"outcomes": []}, "damaged"),
    ],
)
def test_a_changed_or_cut_file_is_refused(trained, change, words):
    content = trained.ship().shipment.as_bytes()
    old = zipfile.ZipFile(io.BytesIO(content))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        new.writestr("shipped.json", json.dumps(json.loads(old.read("shipped.json")) | change))
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
    with pytest.raises(ntk.InputError, match=words):
        read_shipment(file.getvalue())
    with pytest.raises(ntk.InputError, match="damaged"):
        read_shipment(content[:-50])


def test_a_model_of_format_1_decides_as_it_did():
    then = pd.read_csv(SAMPLE / "decisions.csv")
    now = ntk.load_model(SAMPLE / "shrunk.ntkm").predict(then[["score", "town"]])
    pd.testing.assert_frame_equal(now, then[now.columns], check_dtype=False)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "We recommend the averaged network"),
        ({"constraint": "precision:1"}, "recommend nothing"),
    ],
)
def test_only_a_model_that_meets_its_constraint_is_recommended(settings, words):
    report = ntk.study("ship", "loans", width=16, steps=3000, **settings).report
    assert words in report.notes["recommendation"]
