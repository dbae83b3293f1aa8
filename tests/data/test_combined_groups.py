"""Groups that combine columns."""

import numpy as np
import pytest
from scipy.stats import binomtest

import ntk_game as ntk
from ntk_game.data.builtin import built_in_table
from tests.data.tables import people, prepared


@pytest.mark.parametrize("group", ["town,sex", "Town, SEX", ["town", "sex"], "town,sex,town"])
def test_each_combination_is_a_group(group):
    frame = people(300)
    frame.loc[0, "town"] = None
    dataset = prepared(frame, group=group)
    expected = frame.groupby(["town", "sex"]).size()
    rows = {name: dataset.summary["groups"][name]["rows"] for name in dataset.groups}
    assert rows == {" & ".join(key): size for key, size in expected.items()}
    assert dataset.summary["groups"]["(missing)"]["rows"] == 1


def test_a_number_is_cut_or_named():
    frame = people(300).assign(member=np.resize([0, 1], 300))
    dataset = prepared(frame, label="hired", group="member,age", group_threshold=40)
    assert dataset.groups[:2] == ("member 0 & age < 40", "member 0 & age ≥ 40")
    assert "age" in dataset.encoder.numeric and "member" in dataset.encoder.categorical


def test_a_columns_own_name_may_hold_a_comma():
    frame = people().rename(columns={"sex": "sex, as stated"})
    assert prepared(frame, group="sex, as stated").groups == ("F", "M")
    assert len(prepared(frame, group='town,"sex, as stated"').summary["group_columns"]) == 2


def test_small_groups_are_named_with_their_intervals(caplog):
    trained = ntk.train("compas", group="race,sex", steps=1000, checkpoints=10)
    assert "“Asian & Female”, “Native American & Female” in 4 rows" in caplog.text
    assert len(trained.dataset.groups) == built_in_table("compas").frame["race"].nunique() * 2 - 2

    rows = trained.dataset.test.rows
    own = rows[(rows["race"] == "Hispanic") & (rows["sex"] == "Female") & rows["two_year_recid"]]
    found = int((trained.predict(own, "last")["prediction"] > 0).sum())
    low, high = binomtest(found, len(own)).proportion_ci(method="wilson")
    (cause,) = (each for each in trained.verdict("last").causes if each.name == "small-group")
    rate = f"{found / len(own):.0%} ({low:.0%} to {high:.0%}) of {len(own)} rows"
    assert f"“Recall, Hispanic & Female” is {rate}" in cause.text
