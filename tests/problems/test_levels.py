"""No setting is ignored without a word."""

import pytest

import ntk_game as ntk
from ntk_game.problems.catalogue import CATALOGUE
from tests.data.tables import people


@pytest.mark.parametrize("setting", ["slack", "target"])
@pytest.mark.parametrize("constraint", CATALOGUE)
def test_a_level_is_used_or_refused(constraint, setting):
    entry = CATALOGUE[constraint]
    reads = "slack" if entry.default_level is None else "target"
    settings = {"constraint": constraint, setting: 0.37, "steps": 1, "width": 2}
    if setting == reads or entry.is_ceiling:
        (metric,) = ntk.train(**settings).run.task.metrics
        assert metric.limit == 0.37
    else:
        with pytest.raises(ntk.InputError, match=f"{setting} cannot be.*level from {reads}"):
            ntk.train(**settings)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"constraint": "none", "slack": 0.1}, "No built-in constraint"),
        ({"constraint": "recall:0.7", "target": 0.9}, "its own level"),
        ({"constraint": "recall:0.7,recall:0.9"}, "two levels"),
        ({"constraint": "kl", "slack": 0.1, "target": 0.2}, "slack cannot be"),
        ({"constraint": "churn", "slack": 0}, "For a ceiling of 0, set target"),
    ],
)
def test_other_ways_to_lose_a_level(settings, cause):
    for call in (ntk.train, ntk.sweep):
        with pytest.raises(ntk.InputError, match=cause):
            call(**settings)


def test_each_of_several_constraints_takes_its_own_setting():
    trained = ntk.train(constraint="equal-opportunity,recall", slack=0.1, target=0.6, steps=1)
    assert [metric.limit for metric in trained.run.task.metrics] == [0.1, 0.6]


@pytest.mark.parametrize(
    "settings", [{"flips": "sex"}, {"inner_steps": 5}, {"algorithm": "dual-ascent", "eta_xi": 1}]
)
def test_a_setting_that_changes_nothing_is_named(settings, caplog):
    ntk.train(steps=2, **settings)
    assert f"{list(settings)[-1]} has no effect here" in caplog.text


def test_a_group_without_positives_stops_only_the_constraints_that_need_them():
    frame = people(300)
    frame.loc[frame["sex"] == "F", "hired"] = "no"
    trained = ntk.train(frame, group="sex", constraint="demographic-parity", steps=200)
    assert trained.results()["classifiers"]["last"]["test"]["groups"]["F"]["tpr"] is None
    report = ntk.study("run", frame, group="sex", constraint="demographic-parity", steps=200).report
    sentences = [*report.notes.values(), *(chart.summary for chart in report.charts.values())]
    assert "nan" not in " ".join(sentences)
    with pytest.raises(ntk.InputError, match="needs rows with: group F, positive outcome"):
        ntk.train(frame, group="sex")
