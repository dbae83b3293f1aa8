"""What a teacher meets when writing a lesson."""

import re

import pytest

from ntk_game.errors import InputError
from ntk_game.lessons.course import lesson_files
from ntk_game.lessons.formula import evaluate, fill

NUMBERS = {"a.x": 0.25, "b.x": -2.0}.__getitem__


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("1 - a.x * 2", 0.5),
        ("abs(b.x) / (1 + 3)", 0.5),
        ("a.x ** 0.5", 0.5),
        ("-b.x", 2),
        ("b.x < a.x < 1", 1),
        ("b.x < 1 < a.x", 0),
        ("a.x > 0\nand b.x > 0", 0),
        ("a.x >= 0.25 or b.x == 0", 1),
        ("0 / 0 < 1", 0),
    ],
)
def test_formulas(formula, value):
    assert evaluate(formula, NUMBERS) == value


@pytest.mark.parametrize("formula", ["", "1 +", "round(a.x)", "'a'", "a.x[0]", "5 % 2", "(1).real"])
def test_anything_but_arithmetic_is_refused(formula):
    with pytest.raises(InputError, match="Cannot read the formula"):
        evaluate(formula, NUMBERS)


def test_blanks_are_filled_and_latex_is_left_alone():
    text = (
        r"$\frac{a}{b^{2}}$ {{a.x|percent}} {{ b.x | points }} {{a.x / 8000}} {{1234567}} {{1/0}}"
    )
    assert fill(text, NUMBERS) == r"$\frac{a}{b^{2}}$ 25.0% −200.0 points 0.000031 1,200,000 –"
    assert fill("{{-0.00001 | points}}, {{180}}", NUMBERS) == "0.0 points, 180"


def test_the_guides_example_passes_its_check(own_lesson, cli):
    own_lesson()
    assert cli("lessons", "check", "slack", "--seeds=0,1")[:2] == (0, "slack: 2 of 2 checks hold\n")


def test_a_claim_that_fails_is_not_asserted_and_fails_the_check(own_lesson, cli):
    own_lesson(("< 0.02", "> 0.02"))
    code, out, _ = cli("lessons", "check", "slack", "--seeds=0")
    assert code == 1
    assert "seed 0: The gap goes from 0." in out
    assert "**This seed is an exception.** It does not bear out the usual conclusion: “The" in out


def test_the_key_warns_of_a_seed_that_its_reasoning_does_not_fit(own_lesson, cli):
    homework = 'homework = { question = "Why?", answer = "It is 0.", holds = "after.gap == 0" }'
    own_lesson(("[settings]", f"{homework}\n[settings]"))
    assert (
        "**Seed 0.** It is 0. **This seed is an exc"
        in cli("lessons", "key", "slack", "--seeds=0")[1]
    )
    assert cli("lessons", "check", "slack", "--seeds=0")[0] == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('buy?"', "buy?", "not valid TOML.*line 1"),
        ("story =", "storry =", "storry: The format has no such key"),
        ('so = "', '# "', "claims 1 so: This is missing"),
        ("answer = 2", "answer = 3", "prediction: answer must be .* from 1 to 2"),
        ("after = 0.1", "after = 0.2", "control: before and after must be two different stops"),
        ("before = 0\n", "before = false\n", "before and after must be two different stops"),
        ("answer = 2", "answer = 2\nclaims = [2]", "claims must be numbers from 1 to 1"),
        ('"loans"', '"compas"', "boundary needs data with just two inputs"),
        ("0.05,", "7,", "slack cannot be '7'"),
        ('setting = "slack"', 'setting = "slak"', "Did you mean slack"),
        ('"loans"', '"table.csv"', "data cannot be 'table.csv'"),
        ('"loans"', '"loans"\nseed = 3', "The seed is the student's"),
        ('"loans"', '"loans"\nconstraint = "fair"', "constraint cannot be 'fair'"),
        ('"rates"]', '"recall"]', "live 2: .*'rates'"),
        ("live = [", "# [", "nothing to show"),
        ("live = [", 'study = "nope"\nlive = [', "There is no study 'nope'"),
        ("live = [", 'charts = ["nope"]\nlive = [', "has no chart 'nope'. It has: rates"),
        ("abs(after.gap", "abs(after.gapp", "There is no reading 'gapp'"),
        ("abs(after.gap", "abs(later.gap", "must begin with before. or after"),
        ("abs(after.gap", "abs(after.study.size", "The study run has no number 'size'"),
        ("now.gap | points", "now.gap | pts", "There is no unit 'pts'"),
        ("now.gap | points}}", "now.gap", "no closing"),
    ],
)
def test_a_faulty_file_gets_one_message(own_lesson, cli, old, new, message):
    own_lesson((old, new))
    code, out, error = cli("lessons", "check", "slack", "--seeds=0")
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert error.startswith("ntk-game: 50-slack.toml has a fault.")
    assert re.search(message, error)


def test_a_misspelt_folder_fails_the_check(tmp_path, monkeypatch, cli):
    monkeypatch.setenv("NTK_GAME_LESSONS", str(tmp_path / "misspelt"))
    code, _, error = cli("lessons", "check", "unfair", "--seeds=0")
    assert code == 2
    assert "does not name a folder" in error


def test_a_teachers_lessons_stand_beside_ours_in_the_order_of_their_numbers(own_lesson, cli):
    path = own_lesson()
    for name in ("100-late.toml", "51-slack.toml", "03-kappa.toml"):
        path.with_name(name).write_text(path.read_text("utf-8"), "utf-8-sig")
    names = list(lesson_files())
    assert (names[0], names[-4:]) == ("unfair", ["critical", "slack", "51-slack", "late"])
    assert lesson_files()["kappa"].parent == path.parent
    assert "There is no lesson 'kapa'. Choose from unfair" in cli("lessons", "key", "kapa")[2]


def test_a_faulty_file_costs_only_itself(own_lesson, cli):
    path = own_lesson()
    path.with_name("14-broken.toml").write_text(path.read_text("utf-8"), "utf-16")
    code, out, error = cli("lessons")
    assert code == 0 and "What does slack buy?" in out and "Save it as UTF-8" in error
    code, out, _ = cli("lessons", "check", "broken", "slack", "--seeds=0")
    assert (code, out) == (2, "slack: 1 of 1 checks hold\n")
