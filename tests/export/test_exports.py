import io
import json
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ntk_game as ntk
from ntk_game.export.findings import FORMATS
from ntk_game.export.rerun import rerun
from ntk_game.export.run_file import read_run, run_bytes
from ntk_game.export.spreadsheet import csv_bytes
from ntk_game.figures.chart import Axis, Chart, Series
from ntk_game.figures.to_matplotlib import picture
from ntk_game.figures.to_plotly import plotly_json
from ntk_game.training.driver import advance
from ntk_game.training.run import start

SETTINGS = {"data": "loans", "steps": 400, "changes": "100:kappa:0.01", "seed": 2}
FLAGS = [f"--{name}={value}" for name, value in SETTINGS.items()]


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    score, town = random.normal(size=400).round(3), random.choice(["north", "south"], 400)
    hired = np.where(score + random.normal(size=400) / 3 > 0, "yes", "no")
    return pd.DataFrame({"score": score, "town": town, "hired": hired})


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_reruns_to_a_match(kind, tmp_path, cli):
    path = tmp_path / f"figure.{kind}"
    ntk.study("run", **SETTINGS).save(path, "boundary" if kind == "png" else "error")
    code, out, _ = cli("rerun", path)
    assert (code, out[:6]) == (0, "Match:")


def test_an_edited_number_or_setting_is_noticed():
    table = pd.read_csv(io.BytesIO(ntk.study("run", **SETTINGS).table_file("classifiers")))
    assert rerun(table.to_csv(index=False).encode()).matches
    assert not rerun(table.to_csv(index=False).replace("kappa:0.01", "kappa:0.5").encode()).matches
    table.loc[0, "accuracy"] += 0.001
    assert rerun(table.to_csv(index=False).encode()).differing == 1


def test_command_line_api_and_saved_run_agree(tmp_path, cli):
    _, out, _ = cli("train", *FLAGS, "--json", "--out", tmp_path / "run.ntk")
    printed, expected = json.loads(out), ntk.train(**SETTINGS).results()
    assert printed["classifiers"] == expected["classifiers"]
    assert ntk.load(tmp_path / "run.ntk").results() == expected
    assert set(printed["seconds"]) == {"compile", "train"}
    assert rerun(out.encode()).matches
    assert cli("rerun", tmp_path / "run.ntk")[0] == 0


def test_copied_code_reproduces_the_figure(tmp_path, cli, monkeypatch):
    findings, scope = ntk.study("run", **SETTINGS, at=200), {}
    exec(findings.as_python("history"), scope)
    assert scope["findings"].tables["history"].equals(findings.tables["history"])
    monkeypatch.chdir(tmp_path)
    assert cli(*shlex.split(findings.as_command("history"))[1:])[0] == 0
    assert Path("history.csv").read_bytes() == findings.table_file("history")


@pytest.mark.parametrize("extra", [{}, {"algorithm": "dual-ascent"}, {"model": "infinite"}])
def test_an_unfinished_run_resumes_from_its_file(extra):
    run = advance(start(ntk.Experiment(**SETTINGS, **extra)), 133)
    resumed = advance(read_run(run_bytes(run)))
    np.testing.assert_array_equal(resumed.state.theta, advance(run).state.theta)


def test_a_run_saved_in_format_1_still_opens():
    folder = Path(__file__).parent / "format_1"
    trained = ntk.load(folder / "run.ntk")
    decisions = trained.predict(folder / "rows.csv")
    assert decisions["prediction"].tolist() == pd.read_csv(folder / "rows.csv")["then"].tolist()


def rewritten(content, name, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return file.getvalue()


def test_damaged_and_future_files_get_a_message():
    good = run_bytes(ntk.train(**SETTINGS).run)
    cases = {
        b"": "not a saved run",
        good[: len(good) // 2]: "damaged",
        rewritten(good, "state/0.npy", lambda old: old[:-8]): "damaged",
        rewritten(good, "record.json", lambda old: old.replace(b": 201", b": 202")): "damaged",
        rewritten(good, "record.json", lambda old: old.replace(b'n": 1,', b'n": 9,')): "Upgrade",
    }
    for content, message in cases.items():
        with pytest.raises(ntk.InputError, match=message):
            read_run(content)


def test_predict_takes_new_rows_with_unseen_categories(people, tmp_path, cli, caplog):
    trained = ntk.train(people, label="hired", positive="yes", group="town", steps=500)
    trained.save(tmp_path / "run.ntk")
    new = pd.DataFrame({"town": ["east", "NORTH", None], "score": [2.5, -2.5, 2.0]})
    new.to_csv(tmp_path / "new.csv", index=False)
    _, out, _ = cli("predict", tmp_path / "run.ntk", tmp_path / "new.csv")
    assert pd.read_csv(io.StringIO(out))["prediction"].tolist() == [1, -1, 1]
    assert "“east”" in caplog.text
    assert out == csv_bytes(trained.predict(new)).decode()
    with pytest.raises(ntk.InputError, match="score"):
        trained.predict(new[["town"]])


def test_rerun_of_own_data_needs_that_data(people, tmp_path, cli):
    ntk.study("run", people, group="town", steps=200).save(tmp_path / "loss.csv", "loss")
    people.to_csv(tmp_path / "same.csv", index=False)
    people[1:].to_csv(tmp_path / "other.csv", index=False)
    assert "--data" in cli("rerun", tmp_path / "loss.csv")[2]
    assert "fingerprint" in cli("rerun", tmp_path / "loss.csv", "--data", tmp_path / "other.csv")[2]
    assert cli("rerun", tmp_path / "loss.csv", "--data", tmp_path / "same.csv")[0] == 0


def test_users_text_stays_text():
    table = pd.DataFrame({"=head": ["=1+1", "@x", " +cmd", "-3", "fine"]})
    assert csv_bytes(table).decode().split("\n")[:-1] == [
        "'=head", "'=1+1", "'@x", "' +cmd", "-3", "fine",
    ]  # fmt: skip
    name = r"<b>$\frac{$</b>"
    chart = Chart(name, Axis(name), Axis(name), [Series(name, [name], [1], "bars")])
    assert "<b>" not in str(plotly_json(chart))
    assert b"/FontFile2" in picture(chart, "pdf", "")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["train", "--kappa", "-1"], "kappa cannot be"),
        (["train", "--constraint", "fair"], "equal-opportunity"),
        (["train", "--data", "nothing.csv"], "no such file"),
        (["train", "--out", "nowhere/run.ntk"], "folder that exists"),
        (["train", "--wide", "3"], "--wide"),
        (["predict", "nothing.ntk", "nothing.csv"], "Cannot read"),
        (["rerun", __file__], "no ntk-game record"),
        (["study", "run", "--steps", "9", "--out", "figure.gif"], ".pdf"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(words, message, cli):
    code, out, err = cli(*words)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
