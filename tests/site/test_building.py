"""What a site's files hold, and what they must not."""

import base64
import gzip
import json

import numpy as np
import pandas as pd
import pytest

from ntk_game.lessons.course import find_file
from ntk_game.site.folder import rounded

SMALL = "--pages=play", "--widths=8", "--radii=3", "--caps=1", "--steps=200", "--frames=2"


def contents(folder):
    """All the text of a site but plotly.js, unpacked."""
    texts = []
    for file in folder.rglob("*.*"):
        content = file.read_bytes()
        if content.startswith(b"document.currentScript.packed"):
            content = gzip.decompress(base64.b64decode(content.split(b'"')[1]))
        if b"plotly.js v" not in content[:100]:
            texts.append(content.decode())
    return "\n".join(texts)


def test_an_own_table_leaves_no_row_and_no_path_unless_rows_are_asked_for(cli, tmp_path):
    random = np.random.default_rng(0)
    pay, years = random.normal(700, 30, 300).round(1), random.normal(size=300)
    table = {"pay": pay, "years": years, "sex": random.choice(["f", "m"], 300)}
    hired = np.where(years + random.normal(size=300) > 0, "yes", "no")
    pd.DataFrame(table | {"hired": hired}).to_csv(tmp_path / "staff.csv", index=False)
    site = tmp_path / "site"
    command = (
        "site",
        site,
        *SMALL,
        "--data",
        tmp_path / "staff.csv",
        "--label=hired",
        "--group=sex",
        "--drop=sex",
    )

    def people_shown():
        text = contents(site)
        assert str(tmp_path) not in text
        return sum(f",{each}," in text for each in pay)

    assert cli(*command, "--show-rows")[0] == 0
    assert people_shown() > 100
    assert cli(*command)[0] == 0
    assert people_shown() == 0


def test_a_page_of_the_teachers_is_not_written_over(cli, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    code, _, error = cli("site", tmp_path, *SMALL)
    assert code == 2 and "not part of an earlier site" in error
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("flag", "why"),
    [
        ("--play-seeds=0-99", "the limit is 3,000"),
        ("--lessons=kapa", "no lesson"),
        ("--homework=kapa", "kapa"),
        ("--widths=0", "width cannot be"),
        ("--data=nowhere.csv", "nowhere.csv"),
    ],
)
def test_a_slip_is_refused_before_anything_is_written(cli, tmp_path, flag, why):
    code, _, error = cli("site", tmp_path / "site", flag)
    assert code == 2 and why in error and not (tmp_path / "site").exists()


def test_a_teachers_lesson_gets_students_seeds_and_never_its_key(cli, tmp_path, monkeypatch):
    text = find_file("kappa").read_text("utf-8").replace("Left free,", "The secret is that")
    text = text.replace('data = "loans"', 'data = "loans"\nsteps = 200\nwidth = 8')
    (tmp_path / "own.toml").write_text(text, "utf-8")
    monkeypatch.setenv("NTK_GAME_LESSONS", str(tmp_path))
    site = tmp_path / "site"
    assert cli("site", site, "--pages=lessons", "--lessons=own", "--frames=2")[0] == 0
    homework = "lessons", "homework", "own", "--site", site, "--seeds"
    assert cli(*homework, "7")[0] == 0
    tree = json.loads((site / "ntk-game" / "site.json").read_text("utf-8"))["trees"]["lessons"]
    assert list(tree["branches"]["own"]["branches"]) == ["0", "7"]
    assert "A colleague multiplies" in contents(site) and "The secret" not in contents(site)

    (tmp_path / "own.toml").write_text(text.replace("width = 8", "width = 16"), "utf-8")
    assert "Build it again" in cli(*homework, "8")[2]


def test_rounding_keeps_four_digits_at_any_size():
    values = np.array([1.23456e-9, -0.987654, 0, np.nan, 43.2151], np.float32)
    assert rounded(values) == [1.235e-9, -0.9877, 0, None, 43.22]
