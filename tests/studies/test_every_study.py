"""What holds for every study: its settings matter, and its exports can be computed again."""

import pytest

import ntk_game as ntk
from ntk_game.export.rerun import rerun
from ntk_game.runner.cache import cache
from ntk_game.studies.guarantees import comparators
from ntk_game.studies.registry import all_studies

SMALL = {"steps": 100, "width": 8, "checkpoints": 10, "seed": 3}
SMALL_OPTIONS = {
    "seeds": 2,
    "repeats": 1,
    "splits": 2,
    "widths": "8,16,32",
    "radii": "0.5,1",
    "points": 50,
    "values": "20",
    "starts": 10,
    "game_steps": 100,
}
OWN = {
    "compare": {"pins": "batch_size=4"},
    "ship": {"steps": 1000},
    "guarantees": {"steps": 20},
    "methods": {"methods": "hidden,logistic,averaged"},
    "dimensions": {"dimensions": "2,3"},
    "laziness": {"widths": "8,32", "alphas": "4"},
    "regret-terms": {"values": "8"},
}
OTHER_VALUES = {
    # The experiment's settings that pages offer.
    "data": "loans",
    "constraint": "demographic-parity",
    "width": 16,
    "radius": 0.2,
    "kappa": 0.001,
    "steps": 200,
    "seed": 4,
    "step_sizes": "theorem-printed",
    "alpha": 2,
    # Every option of every study.
    "seeds": 3,
    "repeats": 2,
    "splits": 3,
    "widths": "8,16",
    "radii": "0.5,2",
    "points": 40,
    "values": "16",
    "starts": 20,
    "game_steps": 200,
    "pins": "batch_size=8",
    "grid": 8,
    "price": 0.1,
    "ceiling": 0.6,
    "price_step": 1,
    "row": 2,
    "vary": "kappa",
    "judged_on": "train",
    "across": 0.1,
    "up": 0.9,
    "directions": "random",
    "inputs": "train",
    "constant": 0.1,
    "fit_from": 16,
    "shown_radius": 0.5,
    "shown_width": 8,
    "bias": 1,
    "noise": 1,
    "geometry": "simplex",
    "mixture": "shrunk",
    "both_starts": True,
    "at": 50,
    "show_surrogates": True,
    "show_orbit": True,
    "epsilon": 0.5,
    "opened": "last",
    "dimension": 3,
    "dimensions": "4",
    "alphas": "2",
    "map_seeds": 2,
    "other_alpha": 4,
    "methods": "penalty",
    "gap_on": "test",
}
EXPERIMENT = [name for name in OTHER_VALUES if name in ntk.Experiment.model_fields]


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr(comparators, "SEARCH_ROUNDS", 4)


def small(name, **changes):
    fields = all_studies()[name].model_fields
    options = {key: value for key, value in SMALL_OPTIONS.items() if key in fields}
    return ntk.study(name, progress=False, **SMALL | options | OWN.get(name, {}) | changes)


def result(result):
    report = result.report
    charts = [(name, c.summary, c.table().to_csv()) for name, c in report.charts.items()]
    return charts, [
        table.drop(columns="Time", errors="ignore").to_csv() for table in report.tables.values()
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", all_studies())
def test_each_setting_changes_the_result_or_the_study_says_why_not(name):
    before, ignored = result(small(name)), []
    for setting in [*EXPERIMENT, *all_studies()[name].model_fields]:
        try:
            changed = small(name, **{setting: OTHER_VALUES[setting]})
        except ntk.InputError:
            continue  # a refusal says why
        if (result(changed) == before) != (f"idle-{setting}" in changed.report.notes):
            ignored.append(setting)
    assert not ignored


@pytest.mark.parametrize("name", all_studies())
def test_an_export_is_declared_and_reruns_on_another_seed(name):
    result, study = small(name), all_studies()[name]
    assert all(map(study.may_draw, result.report.charts))
    assert set(result.tables) <= set(study.table_names)
    assert tuple(result.report.typeset) == study.typeset_names
    content = result.chart_file(None, "csv")
    cache.forget(result.source)
    del result  # or the rerun would be this very report
    comparison = rerun(content)
    assert comparison.matches and comparison.numbers


@pytest.mark.parametrize("name", [name for name, kind in all_studies().items() if kind.is_long])
def test_a_first_look_needs_two_seeds_at_most(name):
    assert all_studies()[name]().first_look().seed_count <= 2
