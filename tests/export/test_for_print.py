"""Pictures at each size, and tables as LaTeX."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

import ntk_game as ntk
from ntk_game.export.latex import latex_table
from ntk_game.studies.study import Typeset

SWEEP = {"widths": "256,1024", "radii": "0.5,1", "seeds": 3, "directions": "random,one-sided"}


@pytest.fixture(scope="module")
def sweep():
    return ntk.sweep(**SWEEP, progress=False)


@pytest.mark.parametrize(("size", "inches"), [("column", 3.4), ("page", 7), ("slide", 13.33)])
def test_a_pdf_has_its_size_and_holds_its_fonts(sweep, size, inches):
    pdf = sweep.chart_file(None, "pdf", size)
    width = float(re.search(rb"/MediaBox \[ ?0 0 ([\d.]+)", pdf)[1])
    assert width / 72 == pytest.approx(inches, abs=0.01)
    assert pdf.count(b"/FontFile2") == pdf.count(b"/Type /FontDescriptor") > 0


def test_the_copied_code_gives_a_slide(sweep, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = shlex.split(sweep.as_command("error", "slide").replace(".pdf", ".png"))
    assert cli(*command[1:])[0] == 0
    exec(sweep.as_python("flips", "slide").replace(".pdf", ".png"), {})
    for name in ("error.png", "flips.png"):
        with Image.open(name) as picture:
            assert picture.size == (1920, 1080)
    with pytest.raises(ntk.InputError, match="column, page, slide"):
        sweep.save("poster.pdf", size="poster")
    assert not Path("poster.pdf").exists()


def test_the_slopes_in_latex_are_those_of_the_table_and_rerun(sweep, cli, tmp_path):
    path = tmp_path / "slopes.tex"
    flags = [f"--{name}={value}" for name, value in SWEEP.items()]
    assert cli("sweep", *flags, "--slopes", path)[0] == 0
    text = path.read_text("ascii")
    assert text == sweep.latex()
    row = next(line for line in text.splitlines() if "& One-sided" in line)
    fits = sweep.tables["slopes"].query("direction == 'one-sided' and radius == 1")
    expected = fits.set_index("measure")["slope"]["mean_squared_error"]
    assert f"{-expected:.2f}" in row.split("&")[2]
    assert cli("rerun", path)[0] == 0


def test_table_one_has_both_splits_and_marks_what_it_quotes():
    result = ntk.study("table-1", seeds=1, steps=200, width=8)
    text = result.latex()
    assert text.count("Training rows &") == text.count("Test rows &") == 6
    assert "[74.4]" in text and "[Brackets] quote the paper" in text


def test_a_table_that_has_no_latex_is_refused_before_the_work(cli, tmp_path):
    code, _, message = cli("study", "sweep", "--show=cells", "--out", tmp_path / "cells.tex")
    assert code == 2 and "Here: slopes" in message


def test_users_words_stay_words():
    words = "\\input{a} & 5% #1_$\n\nb"
    table = pd.DataFrame({words: ["[x]", words]})
    text = latex_table(Typeset(table, words), "name", "")
    assert "\\input" not in text and "\n\n" not in text and "\n{}[x]" in text
    assert text.count(r"\& 5\% \#1\_\$ b") == 3
