import dataclasses
import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from ntk_game.charts.grid_2d import grid_2d
from ntk_game.data import drawing
from ntk_game.data.builtin import BUILT_IN
from ntk_game.data.dataset import find_table, load_dataset
from ntk_game.data.read.reading import table_from_frame
from ntk_game.data.schema import inputs
from ntk_game.data.schema.leaks import column_strengths
from ntk_game.data.schema.plan import plan_table
from ntk_game.data.schema.wild_cells import wild_cells
from ntk_game.data.table import Story, Table
from ntk_game.errors import InputError
from ntk_game.experiment import OWN_DATA, Experiment
from tests.data.tables import people, prepared

PEOPLE = people(300)


def with_gaps(frame, **every):
    return frame.assign(**{n: frame[n].where(frame.index % k > 0) for n, k in every.items()})


def test_counts_match_pandas_and_no_row_vanishes():
    frame = with_gaps(PEOPLE, sex=7, hired=11, income=13)
    dataset, known = prepared(frame), frame.dropna(subset="hired")
    summary = dataset.summary
    by_group = (known["hired"] == "yes").groupby(known["sex"].fillna("(missing)"))
    assert summary["groups"] == by_group.agg(rows="size", positives="sum").to_dict("index")
    assert summary["compared"] == ["F", "M"]
    assert summary["missing"] == {"sex": 43, "hired": 28, "income": 24}
    assert (summary["rows"], summary["rows_without_label"]) == (272, 28)
    assert "Left out 28 rows" in " ".join(summary["warnings"])
    assert sorted([*dataset.train.rows.index, *dataset.test.rows.index]) == list(known.index)
    for split in (dataset.train, dataset.test):
        raw = frame.loc[split.rows.index]
        assert ((split.z > 0) == (raw["hired"] == "yes")).all()
        assert (split.group == raw["sex"].map({"F": 0, "M": 1}).fillna(-1)).all()
    json.dumps(summary, allow_nan=False)


def test_guesses_are_reported_and_choices_are_not():
    guessed = prepared(PEOPLE)
    chosen = prepared(PEOPLE, label=" HIRED", positive="Yes ", group="Sex")
    assert len(guessed.summary["guesses"]) == 3 and not chosen.summary["guesses"]
    assert np.array_equal(guessed.train.x, chosen.train.x)
    assert (chosen.story.positive, chosen.story.negative) == ("hired: yes", "hired: no")


def test_thresholds_include_their_value():
    summary = prepared(
        PEOPLE, label="age", threshold=40, group="income", group_threshold=3e4
    ).summary
    high = PEOPLE[PEOPLE["income"] >= 3e4]
    assert summary["positives"] == (PEOPLE["age"] >= 40).sum()
    assert summary["groups"]["income ≥ 30000"] == {
        "rows": len(high),
        "positives": (high["age"] >= 40).sum(),
    }


def test_numbers_may_name_groups_and_outcomes():
    frame = PEOPLE.assign(sex=(PEOPLE["sex"] == "M") * 1.0, hired=(PEOPLE["hired"] == "yes") * 1.0)
    dataset = prepared(with_gaps(frame, sex=9), positive="1.0", groups="1.0,0,(missing)")
    assert dataset.groups == ("1", "0", "(missing)") and dataset.summary["positives"] == 120
    assert set(dataset.train.rows["sex"]) == set(dataset.encoder.categorical["sex"])


@pytest.mark.parametrize("settings", [{"group": "none"}, {"drop": "town"}])
def test_a_table_may_have_no_groups(settings):
    frame = PEOPLE if "group" in settings else PEOPLE.drop(columns=["sex", "age"])
    dataset = prepared(frame, **settings)
    assert dataset.groups == dataset.flips == () and (dataset.train.group == -1).all()


def test_unfit_columns_are_left_out_unless_kept():
    rows = np.arange(len(PEOPLE))
    extra = {
        "row": rows,
        "customer_id": rows * 37 % 1009,
        "email": [f"p{n}@example.org" for n in rows],
        "joined": [f"{n % 28 + 1:02}.03.2024" for n in rows],
        "start date": 45_000 + rows % 90,
        "country": "DE",
        "remarks": None,
    }
    frame = PEOPLE.assign(**extra, salary=rows**2 + 900)
    summary = prepared(frame, label="hired").summary
    assert list(summary["left_out"]) == list(extra)
    assert "does not see “row”, “customer_id”, “email”" in " ".join(summary["warnings"])
    kept = prepared(frame, label="hired", keep="row,email", drop="age")
    assert list(kept.encoder.numeric) == ["income", "row", "salary"]
    assert len(kept.encoder.categorical["email"]) == 50


def test_many_categories_are_capped_and_more_so_in_a_large_table(monkeypatch):
    frame = PEOPLE.assign(job=[f"job {n % 80 if n % 4 else 0}" for n in range(300)])
    dataset = prepared(frame, label="hired")
    values = dataset.encoder.categorical["job"]
    assert len(values) == 50 and {"job 0", "(other)"} < set(values)
    assert set(dataset.train.rows["job"]) <= set(values)
    again = dataset.schema.apply(frame.loc[dataset.test.rows.index])
    assert np.array_equal(dataset.encoder.encode(again), dataset.test.x)
    monkeypatch.setattr(inputs, "MAX_ENCODED", 300 * 20)
    assert prepared(frame, label="hired").features == 20


def test_words_among_numbers_are_pointed_out():
    frame = PEOPLE.assign(children=np.resize(["0", "1", "2", "3+"], 300)).astype({"income": object})
    frame.loc[0, "income"] = "about 9"
    summary = prepared(frame, label="hired").summary
    assert "income" in summary["numeric"] and "children" in summary["categorical"]
    assert all(word in " ".join(summary["warnings"]) for word in ("“about 9”", "“3+”"))


def test_a_column_that_gives_the_label_away_is_named():
    hired = PEOPLE["hired"] == "yes"
    frame = PEOPLE.assign(desk=np.where(hired, "A", "-"), pay=PEOPLE["income"].where(hired))
    assert prepared(frame, label="hired").summary["leaks"] == ["pay", "desk"]
    assert prepared(frame, label="hired", drop="desk,pay").summary["leaks"] == []


def test_strength_is_the_area_under_the_curve():
    random = np.random.default_rng(0)
    positive = random.random(5000) < 0.3
    frame = pd.DataFrame({"signal": random.normal(positive * 1.2), "noise": random.random(5000)})
    for name, strength in column_strengths(frame, positive).items():
        assert strength == pytest.approx(roc_auc_score(positive, frame[name]), abs=0.03)


@pytest.mark.parametrize(
    ("changes", "settings", "cause"),
    [
        ({"hired": "yes"}, {"label": "hired"}, "one class"),
        ({"hired": ["yes"] + ["no"] * 299}, {"group": "none"}, "only 1 row"),
        ({}, {"categorical": "agee"}, "categorical cannot be"),
        ({}, {"sheet": "a"}, "does not apply"),
        ({"sex": "F"}, {"group": "sex"}, "fewer than two"),
        ({}, {"label": "hird"}, "no such column.*“hired”"),
        ({}, {"positive": "maybe"}, "never has.*“no”, “yes”"),
        ({}, {"threshold": 1}, "needs numbers"),
        ({}, {"label": "age", "threshold": 200}, "runs from 20 to 69"),
        ({}, {"label": "age", "threshold": 30, "positive": "30"}, "only one"),
        ({}, {"group": "age"}, "at most 12.*group_threshold"),
        ({}, {"group": "hired"}, "both"),
        ({}, {"groups": "F,X"}, "cannot include “X”"),
        ({}, {"group": "none", "groups": "F,M"}, "need a group column"),
        ({}, {"drop": "town,age,income,sex"}, "No column is left"),
        ({}, {"drop": "age", "keep": "age"}, "both name"),
    ],
)
def test_refusal_names_the_cause(changes, settings, cause):
    with pytest.raises(InputError, match=cause):
        prepared(PEOPLE.assign(**changes), **settings)


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_splits_keep_their_shapes_across_seeds(name):
    first, second = (load_dataset(Experiment(data=name, seed=seed)) for seed in (0, 1))
    assert first.train.x.shape == second.train.x.shape
    assert not np.array_equal(first.train.z, second.train.z)
    may_train = first.summary["rows"] - first.table.test_only
    assert len(first.train.z) / may_train == pytest.approx(0.7, abs=0.002)
    assert first.train.rows.index.max() < may_train
    assert not first.summary["guesses"] and first.story == first.table.story


@pytest.mark.parametrize("name", ["loans", "screening", "orchards", "bread"])
def test_an_invented_set_has_test_rows_for_a_standard_error_under_two_points(name):
    test = load_dataset(Experiment(data=name)).test
    positives = np.bincount(test.group[test.z > 0])
    assert np.sqrt((0.25 / positives).sum()) < 0.02  # a recall of one half is the noisiest


@pytest.mark.parametrize(
    ("name", "values", "settings", "is_real"),
    [
        ("team", ["EU", "NA"], {}, True),
        ("sales region", ["Europe", "Asia", "NA"], {}, True),
        ("team", ["F", "M", "NA"], {}, False),
        ("team", ["YES", "NO", "NA"], {}, False),
        ("team", ["red", "blue", "NA"], {"categorical": "team"}, True),
    ],
)
def test_na_is_a_category_among_codes_and_places(name, values, settings, is_real):
    frame = PEOPLE.assign(**{name: np.resize(values, 300)})
    summary = prepared(frame, label="hired", group=name, **settings).summary
    assert summary["groups"]["NA" if is_real else "(missing)"]["rows"] == 300 // len(values)
    assert ("NA" in summary["compared"]) == is_real


def test_number_codes_can_be_categories():
    frame = PEOPLE.assign(course_id=np.resize([33, 171, 9003, 9254], 300))
    assert "course_id" in prepared(frame, label="hired").encoder.numeric
    coded = prepared(frame, label="hired", categorical="Course ID").encoder.categorical
    assert coded["course_id"] == ("33", "171", "9003", "9254")


@pytest.mark.parametrize(("rows", "wild"), [([7], 999_999_999), ([3, 50, 51, 200], -1e7)])
def test_wild_cells_are_named_and_do_not_flatten_their_column(rows, wild):
    frame = PEOPLE.assign(income=PEOPLE["income"].mask(PEOPLE.index.isin(rows), wild))
    dataset = prepared(frame)
    tame = dataset.train.rows["income"].drop(rows, errors="ignore")
    assert dataset.encoder.numeric["income"][:2] == pytest.approx((tame.mean(), tame.std(ddof=0)))
    assert f"“{wild:.0f}” in row" in " ".join(dataset.summary["warnings"])
    drawn = grid_2d(prepared(frame, drop="town,sex")).y
    assert np.ptp(drawn) < 2 * np.ptp(PEOPLE["income"])
    assert prepared(frame, keep="income").encoder.numeric["income"].spread > 10 * tame.std()


def test_long_tails_and_the_built_in_sets_have_no_wild_cells():
    random = np.random.default_rng(0)
    for _ in range(50):
        tail = random.lognormal(10, 1.2, 1000)
        assert not len(wild_cells(tail))
        assert not len(wild_cells(tail * (random.random(1000) < 0.03)))
    for name in BUILT_IN:
        experiment = Experiment(data=name)
        assert not plan_table(experiment, find_table(experiment)).inputs.wild


def test_built_in_tables_honour_table_settings():
    def compas(**settings):
        return load_dataset(Experiment(data="compas", **settings))

    assert compas().groups == compas(group="RACE").groups == ("African-American", "Caucasian")
    assert compas(group="sex").groups == ("Female", "Male")
    assert compas(drop="race").flips == ("sex",)
    assert compas(positive="0").summary["positives"] == 6172 - 2809
    assert compas(label="c_charge_degree").story.positive == "c_charge_degree: M"
    assert load_dataset(Experiment(data="loans", drop="Income (thousands)")).features == 2
    assert load_dataset(Experiment(data="loans", keep="group")).features == 5


def test_a_table_survives_parquet_and_json():
    frame = with_gaps(PEOPLE, sex=7, age=5).assign(empty=None)
    table = table_from_frame(frame.rename(columns={"town": "age"}))
    story = Story(**json.loads(json.dumps(dataclasses.asdict(table.story))))
    copy = Table(pd.read_parquet(io.BytesIO(table.frame.to_parquet())), story, {})
    before, after = (load_dataset(Experiment(), each) for each in (table, copy))
    assert copy.fingerprint == table.fingerprint and after.summary == before.summary
    assert before.summary["notes"] and np.array_equal(after.train.x, before.train.x)


def test_a_file_is_read_again_only_when_it_changes(tmp_path):
    PEOPLE.to_csv(path := tmp_path / "people.csv", index=False)
    experiment = Experiment(data=str(path))
    assert find_table(experiment) is find_table(experiment)
    assert np.array_equal(load_dataset(experiment).test.x, prepared(PEOPLE).test.x)
    PEOPLE[:100].to_csv(path, index=False)
    assert len(find_table(experiment).frame) == 100


@pytest.mark.parametrize(
    ("data", "cause"), [(OWN_DATA, "uploaded"), ("compass", "no such file"), (".", "directory")]
)
def test_data_that_is_not_there(data, cause):
    with pytest.raises(InputError, match=cause):
        find_table(Experiment(data=data))


def test_drawings():
    both, one = (
        load_dataset(Experiment(), drawing.drawn_table(clusters))
        for clusters in (drawing.EXAMPLE, drawing.EXAMPLE[:2])
    )
    assert both.axes_2d == one.axes_2d == drawing.AXES
    assert (both.groups, one.groups) == (("A", "B"), ())
    with pytest.raises(InputError, match="positive cluster for group B"):
        drawing.check_drawing(drawing.EXAMPLE[:2] + drawing.EXAMPLE[3:])


def test_command(cli, tmp_path):
    PEOPLE.to_csv(path := tmp_path / "people.csv", sep=";", decimal=",", index=False)
    code, out, _ = cli("data", path, "--label", "age", "--threshold", 40, "--json")
    assert code == 0 and json.loads(out) == prepared(PEOPLE, label="age", threshold=40).summary
    assert "Guessed that the label, the outcome to predict, is “hired”" in cli("data", path)[1]
    code, out, err = cli("data", path, "--label", "nothing")
    assert (code, out) == (2, "") and "no such column" in err
