"""Saved runs. The folders ``format_N`` hold files as that version wrote them, with its results."""

import io
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest

import ntk_game as ntk
from ntk_game.data import dataset, limits
from ntk_game.export.run_file import read_run, run_bytes
from ntk_game.training.driver import advance
from ntk_game.training.run import start
from tests.data.tables import people

HERE = Path(__file__).parent
UNTIDY = HERE / "format_1" / "untidy.csv"
"""It has percentages, NA among codes and a wild cell, which format 1 read in its own way."""
SMALL = {"steps": 400, "width": 8, "checkpoints": 10}


@pytest.mark.parametrize("extra", [{}, {"algorithm": "dual-ascent"}, {"model": "infinite"}])
def test_an_unfinished_run_resumes_from_its_file(extra):
    experiment = ntk.Experiment(data="loans", steps=400, changes="100:kappa:0.01", **extra)
    run = advance(start(experiment), 133)
    resumed = advance(read_run(run_bytes(run)))
    np.testing.assert_array_equal(resumed.state.theta, advance(run).state.theta)


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize(
    ("version", "name"),
    [
        (1, "game"),
        (1, "dual-ascent"),
        (1, "infinite"),
        (1, "linearized"),
        (2, "game"),
        (2, "dual-ascent"),
        (3, "game"),
        (3, "dual-ascent"),
        (4, "game"),
    ],
)
def test_a_stored_run_gives_the_results_that_it_gave(version, name, saved_again):
    folder = HERE / f"format_{version}"
    then = json.loads((folder / "then.json").read_text())[name]
    trained = ntk.load(folder / f"{name}.ntk")
    if saved_again:
        trained = ntk.Trained(read_run(run_bytes(trained.run)))
    now = trained.results()["classifiers"]["uniform"]
    for split, figures in then["uniform"].items():
        assert {key: now[split][key] for key in figures} == pytest.approx(figures, rel=1e-5)
    chance = trained.predict(UNTIDY, "uniform")["chance_of_positive"][:40]
    assert chance.tolist() == pytest.approx(then["chance"], abs=1e-4)


def test_a_run_of_format_1_decides_as_it_did():
    rows = HERE / "format_1" / "rows.csv"
    decisions = ntk.load(HERE / "format_1" / "run.ntk").predict(rows)
    assert decisions["prediction"].tolist() == pd.read_csv(rows)["then"].tolist()


@pytest.mark.parametrize(
    "words",
    [
        ["loans-classifiers.csv"],
        ["untidy-classifiers.csv", "--data", UNTIDY],
        ["game.ntk"],
        ["game.ntk", "--data", UNTIDY],
    ],
)
def test_an_export_of_format_1_reruns_to_a_match(words, cli):
    code, out, _ = cli("rerun", HERE / "format_1" / words[0], *words[1:])
    assert (code, out[:6]) == (0, "Match:")


def test_schema_and_split_are_restored_and_not_guessed_again(monkeypatch):
    trained = ntk.train(UNTIDY, drop="name", **SMALL)
    content = run_bytes(trained.run)
    monkeypatch.setattr(dataset, "plan_table", None)
    monkeypatch.setattr(dataset, "draw_splits", None)
    reopened = ntk.Trained(read_run(content))
    assert reopened.results() == trained.results()
    assert reopened.run.dataset.schema == trained.run.dataset.schema
    names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    assert {"state/theta.npy", "state/multipliers.rates.npy", "model/initial.npy"} < set(names)


def test_a_run_holds_nothing_of_the_columns_that_it_does_not_use():
    names = ["Secret Name", "SECRET NAME", "Secret Other"] * 20
    emails = [f"secret{n}@example.org" for n in range(60)]
    frame = people().assign(name=names, email=emails)
    trained = ntk.train(frame, label="hired", group="sex", drop="name,sex", **SMALL)
    content = run_bytes(trained.run)
    assert b"secret" not in content.lower()
    table = read_run(content).dataset.table
    assert list(table.frame) == list(people())
    other_seed = trained.experiment.replace(seed=1)
    again, expected = (start(other_seed, t).dataset for t in (table, trained.run.dataset.table))
    assert np.array_equal(again.train.x, expected.train.x)
    assert again.summary["left_out"] == expected.summary["left_out"]


def test_a_column_that_only_an_own_constraint_reads_is_kept():
    young = ntk.Slice("young", lambda split: split.rows["age"] < 45)
    rate = ntk.Rate("Flagged", young, 1, 0)
    own = [ntk.Constraint("Few", [ntk.Linear("Too many", {rate: 1}, 0.5)])]
    trained = ntk.train(people(), drop="age,town", constraints=own, **SMALL)
    reopened = ntk.Trained(read_run(run_bytes(trained.run), own))
    assert reopened.results() == trained.results()
    assert "town" not in reopened.run.dataset.table.frame


def test_a_file_at_the_size_limit_gives_a_run_that_reopens(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    letters = pd.DataFrame(random.choice(["a", "b"], (5000, 28))).add_prefix("c")
    letters.assign(sex=["F", "M"] * 2500).to_csv(path := tmp_path / "letters.csv", index=False)
    monkeypatch.setattr(limits, "MAX_BYTES", path.stat().st_size)
    trained = ntk.train(path, label="c0", **SMALL)
    assert ntk.Trained(read_run(run_bytes(trained.run))).results() == trained.results()


def rewritten(content, name, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return file.getvalue()


def test_damaged_and_future_files_get_a_message():
    good = (HERE / "format_2" / "game.ntk").read_bytes()
    cases = {
        b"": "not a saved run",
        good[: len(good) // 2]: "damaged",
        rewritten(good, "state/theta.npy", lambda old: old[:-8]): "damaged",
        rewritten(good, "record.json", lambda old: old.replace(b'h": 8', b'h": 9')): "damaged",
        rewritten(good, "record.json", lambda old: old.replace(b'n": 2,', b'n": 9,')): "Upgrade",
    }
    for content, message in cases.items():
        with pytest.raises(ntk.InputError, match=message):
            read_run(content)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.slow
def test_a_flipped_bit_gets_a_message_or_changes_nothing(version):
    good = (HERE / f"format_{version}" / "game.ntk").read_bytes()
    theta, directory = read_run(good).state.theta, good.index(b"PK\x01\x02")
    random = np.random.default_rng(0)
    places = [*random.integers(len(good), size=60), *range(directory, directory + 46)]
    for place in [*places, *range(len(good) - 22, len(good))]:
        for bit in (1, 64):
            broken = bytearray(good)
            broken[place] ^= bit
            with suppress(ntk.InputError):
                assert np.array_equal(read_run(bytes(broken)).state.theta, theta)


@pytest.mark.parametrize(
    "path",
    sorted(HERE.glob("format_*/[gd]*.ntk")),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_a_stored_runs_players_go_on_from_any_checkpoint(path):
    """Only if every array of the state, prices and Adam's too, has found its place."""
    run = ntk.load(path).run
    replayed = advance(run.rewound(len(run.checkpoints) // 2))
    assert replayed.state.multipliers.joined().any()
    for now, then in zip(*map(jax.tree.leaves, (replayed.state, run.state)), strict=True):
        np.testing.assert_allclose(now, then, atol=5e-3)
