import io
import json
import shlex
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest

import ntk_game as ntk
from ntk_game.charts.axes import spaced_ticks
from ntk_game.charts.chart import Axis, Chart, Series
from ntk_game.charts.to_matplotlib import picture
from ntk_game.charts.to_plotly import plotly_json
from ntk_game.export.rerun import rerun
from ntk_game.export.spreadsheet import csv_bytes
from ntk_game.export.study_result import FORMATS

SETTINGS = {"data": "loans", "steps": 400, "changes": "100:kappa:0.01", "seed": 2}
FLAGS = [f"--{name}={value}" for name, value in SETTINGS.items()]


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    score, town = random.normal(size=400).round(3), random.choice(["north", "south"], 400)
    hired = np.where(score + random.normal(size=400) / 3 > 0, "yes", "no")
    return pd.DataFrame({"score": score, "town": town, "hired": hired})


@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind != "tex"])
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
    result, scope = ntk.study("run", **SETTINGS, at=200), {}
    exec(result.as_python("history"), scope)
    assert scope["result"].tables["history"].equals(result.tables["history"])
    monkeypatch.chdir(tmp_path)
    assert cli(*shlex.split(result.as_command("history"))[1:])[0] == 0
    assert Path("history.csv").read_bytes() == result.table_file("history")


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
        "'=head",
        "'=1+1",
        "'@x",
        "' +cmd",
        "-3",
        "fine",
    ]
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
        (["train", "--target", "0.9"], "takes its level from slack"),
        (["sweep", "--constraint", "recall", "--slack", "0.1"], "takes its level from target"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(words, message, cli):
    code, out, err = cli(*words)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_csv_has_a_byte_order_mark_only_if_excel_needs_one():
    assert csv_bytes(pd.DataFrame({"y⁰": [1]})) == "\ufeffy⁰\n1\n".encode()
    assert csv_bytes(pd.DataFrame({"y": [1]})) == b"y\n1\n"


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("kind", ["pdf", "svg", "png"])
@pytest.mark.parametrize("name", ["女性", "\U00012400"])
def test_pictures_draw_no_boxes_and_ignore_the_users_own_style(kind, name):
    chart = Chart(name, Axis(name), Axis("y"), [Series(name, [name, "b"], [1, 2], "bars")])
    with matplotlib.rc_context({"text.usetex": True, "text.latex.preamble": r"\nonsense"}):
        assert len(picture(chart, kind, "")) > 1000


def test_ticks_of_crowded_widths_are_thinned():
    assert spaced_ticks([16, 64, 256, 1024, 4096, 16_384]) == [16, 64, 256, 1024, 4096, 16_384]
    assert spaced_ticks(range(1000, 8000, 1000)) == [1000, 2000, 3000, 4000, 6000]


def test_no_export_holds_the_users_folder(people, tmp_path, cli):
    folder = tmp_path / "private-folder"
    folder.mkdir()
    people.to_csv(data := folder / "people.csv", index=False)
    flags = ["--data", data, "--group", "town", "--steps", 200]
    printed = cli("train", *flags, "--json", "--out", tmp_path / "run.ntk")[1]
    cli("study", "run", *flags, "--out", tmp_path / "loss.csv")
    for content in (printed.encode(), *(path.read_bytes() for path in tmp_path.glob("*.*"))):
        assert b"people.csv" in content and b"private-folder" not in content
    assert cli("rerun", tmp_path / "loss.csv", "--data", data)[0] == 0
    assert cli("rerun", tmp_path / "run.ntk", "--data", data)[0] == 0


def test_an_earlier_releases_export_matches_though_this_one_adds_rows():
    table = pd.read_csv(io.BytesIO(ntk.study("run", **SETTINGS).table_file("classifiers")))
    text = table[table["classifier"] != "averaged"].to_csv(index=False)
    assert not rerun(text.encode()).matches
    earlier = text.replace(ntk.__version__, "0.5.0")
    assert "This release adds" in rerun(earlier.encode()).message
    assert not rerun(earlier.replace("last,train,1,0.", "last,train,1,0.1").encode()).matches
