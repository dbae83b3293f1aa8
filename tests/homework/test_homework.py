"""From a class list to marks."""

import json
import re

import pandas as pd
import pytest

from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.homework.roster import read_class_list, seed_in
from ntk_game.homework.typed_numbers import is_right
from ntk_game.lessons.course import read_lesson
from ntk_game.lessons.formula import measure
from ntk_game.lessons.seeded_lesson import SeededLesson
from ntk_game.runner.runner import Runner

CLASS = "Name,Email\nStudent Á,a@example.org\n=B <i>,b@example.org\nStudent C,c@example.org\n"


def written(folder, text, name="class.csv", encoding="utf-8"):
    (folder / name).write_text(text, encoding)
    return str(folder / name)


def figures(name, seed):
    seeded = SeededLesson(read_lesson(name), seed, Runner.of(Experiment()))
    return [seeded.fill(figure.value) for figure in seeded.lesson.homework.figures]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLASS.replace(",", ";"), "utf-8-sig"),
        (CLASS.replace(",", "\t"), "utf-16"),
        ("Spring term\n\n" + CLASS.upper().replace("\n", "\n,\n"), "utf-8"),
        ("E-mail address\nc@example.org\nd@example.org\nb@example.org\na@example.org\n", "utf-8"),
    ],
)
def test_a_student_keeps_their_seed_however_the_list_is_saved(tmp_path, text, encoding):
    seeds = {each.seed for each in read_class_list(written(tmp_path, CLASS))}
    other = read_class_list(written(tmp_path, text, encoding=encoding))
    assert len(seeds) == 3 and seeds <= {each.seed for each in other}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Name\n", "no students"),
        ("Name\nA B\nB A\n", "same seed"),
        ("Name,Seed\nA,x\n", "no whole"),
    ],
)
def test_a_faulty_class_list_is_refused(tmp_path, text, why):
    with pytest.raises(InputError, match=why):
        read_class_list(written(tmp_path, text))


def test_a_seed_survives_a_spreadsheet():
    spellings = ["12345678", "12,345,678", "12.345.678", "12 345 678", "12345678.0"]
    assert set(map(seed_in, spellings)) == {12345678}
    assert [seed_in(text) for text in ("1.5", "-1", "", "9" * 10)] == [None] * 4


@pytest.mark.parametrize(
    ("value", "unit", "right", "wrong"),
    [
        (
            0.843,
            "percent",
            ["84.3", "84,3 %", "0.843", "about ８４．３"],
            ["84.5", "0.843%", "8.43"],
        ),
        (-0.012, "points", ["−1.2 points", "-1,2"], ["1.2"]),
        (3.4e-6, "number", ["3.4e-06", "3.4 × 10⁻⁶", "3.4*10^-6", "0,0000034"], ["3.4", "0"]),
        (1234, "number", ["1,234", "1234"], ["1.234e2", "1240"]),
    ],
)
def test_a_number_may_be_typed_in_many_ways(value, unit, right, wrong):
    shown = measure(f"{{{{a.b | {unit}}}}}", lambda name: value)
    assert [text for text in right + wrong if is_right(text, shown)] == right
    assert is_right(f"{right[0]} or 7", shown) is None


def test_neighbouring_seeds_share_no_split():
    def splits(seed):
        study, experiment = read_lesson("generalise").on_seed(seed)
        return set(Runner.of(experiment).seeds(study.seed_count))

    assert len(splits(3)) == 10 and splits(3).isdisjoint(splits(4))


def test_sheets_link_to_each_students_seed_and_are_not_written_over(cli, tmp_path):
    command = ["lessons", "homework", "kappa", "--students", written(tmp_path, CLASS)]
    command += ["--site", "https://example.org/course/", "--out", tmp_path / "sheets"]
    code, _, notes = cli(*command)
    assert code == 0 and "ntk-game site FOLDER --students" in notes
    handed = pd.read_csv(tmp_path / "sheets" / "students.csv")
    assert handed["name"].tolist() == ["Student Á", "'=B <i>", "Student C"]
    for seed, sheet in zip(handed["seed"], handed["sheet"], strict=True):
        page = (tmp_path / "sheets" / sheet).read_text("utf-8")
        address = f"https://example.org/course/lessons.html?lesson=kappa&amp;seed={seed}"
        assert re.findall(r'href="(.*?)"', page) == [address] and "<i>" not in page
    assert cli(*command)[0] == 2


def test_the_class_list_decides_whose_seed_is_marked(cli, tmp_path):
    roster = written(tmp_path, "Name,Seed\nStudent A,1\nStudent B,2\nStudent C,0\n")
    first = ";".join(figures("kappa", 1)).replace(".", ",")
    answers = written(
        tmp_path,
        "Timestamp;Your name;Your seed;kappa_1;[kappa-2] The gap;[kappa-3];[kappa-why]\n"
        "1;student a;1;0;0;0;\n"
        f"2;A, Student;1;{first};=1+1\n"
        f"3;Student B;1;{first};Copied\n",
        "answers.csv",
    )
    command = "lessons", "mark", answers, "--students", roster
    code, out, _ = cli(*command, "--json", "--out", tmp_path / "marks.csv")
    own, copied, absent = json.loads(out)["marks"]
    assert code == 0 and (own["marks"], own["out_of"]) == (3, 3) and "last row" in own["notes"]
    assert copied["marks"] < 2 and "marked on their own" in copied["notes"]
    assert (absent["name"], absent["notes"]) == ("Student C", "No answers.")
    assert pd.read_csv(tmp_path / "marks.csv")["kappa-why"][0] == "'=1+1"
    assert cli(*command, "--out", answers)[0] == 2
    assert "No column" in cli("lessons", "mark", roster)[2]
