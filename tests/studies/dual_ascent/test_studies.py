from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from ntk_game.errors import InputError
from ntk_game.evaluation.mixtures import checkpoint_scores
from ntk_game.evaluation.results import results
from ntk_game.experiment import Experiment
from ntk_game.export.study_result import StudyResult
from ntk_game.runner.runner import Runner
from ntk_game.studies.dual_ascent.duality import Duality
from ntk_game.studies.dual_ascent.effort import GameOrDual
from ntk_game.studies.dual_ascent.flipped_row import FlipOneRow
from ntk_game.studies.dual_ascent.last_iterate import LastIterate
from ntk_game.studies.dual_ascent.richness import Richness, richness_finding

pytestmark = pytest.mark.slow

ON_NETWORKS = [
    LastIterate(),
    FlipOneRow(),
    Richness(widths="2,8", seeds=2),
    GameOrDual(game_steps=200),
]


@pytest.mark.parametrize("study", ON_NETWORKS, ids=lambda study: study.name)
@pytest.mark.parametrize("settings", [{}, {"steps": 1}, {"kappa": 0}, {"target": 1}], ids=str)
def test_a_real_network_gets_finite_numbers_and_no_gamma(hiring, study, settings):
    report = study.report(hiring.using(**settings))
    words = [*report.notes.values()]
    for chart in report.charts.values():
        words += [chart.title, chart.summary, *(layer.name for layer in chart.layers)]
    assert not {"Γ", "nan", "inf"} & {*"".join(words), *" ".join(words).replace(".", " ").split()}


@pytest.mark.parametrize(
    "study", [*ON_NETWORKS, Duality(grid=2, ceiling=0.5)], ids=lambda s: s.name
)
def test_every_chart_exports(hiring, study):
    result = StudyResult.compute(study, hiring)
    for name in result.report.charts:
        assert b"<svg" in result.chart_file(name, "svg")


def test_the_classifiers_are_those_of_the_command(hiring):
    numbers, printed = LastIterate().report(hiring).numbers, results(hiring.run())
    assert numbers["infeasible_fraction"] == printed["iterates"]["infeasible_fraction"]
    for name in ("last", "uniform", "best"):
        for key, value in numbers[name].items():
            split, figure = key.split("_")
            assert value == printed["classifiers"][name][split][figure]
    assert numbers["unconstrained"]["train_violation"] > 0.01


def test_the_flipped_row_shows_the_models_own_predictions(hiring):
    run, tables = hiring.run(), FlipOneRow(row=5).report(hiring).tables
    row, shown = tables["row"], tables["predictions"].set_index("Row")["Last model"]
    assert row["years"][0] == run.dataset.test.rows["years"].iloc[4]
    other = {"f": "m", "m": "f"}[row["sex"][0]]
    x = run.dataset.encoder.encode(pd.concat([row, row.assign(sex=other)]))
    expected = expit(checkpoint_scores(run, -1, x))
    np.testing.assert_allclose(shown[["As recorded", f"sex → {other}"]], expected, atol=1e-6)


def test_effort_counts_the_rows_of_every_step(hiring):
    numbers = GameOrDual(game_steps=200).report(hiring).numbers
    rows = np.unique(np.asarray(hiring.begin().task.rows["train"].inputs), axis=0)
    assert numbers["game"]["evaluations"] == 200 * 16 * (1 + 4)
    assert numbers["dual-ascent"]["evaluations"] == 200 * len(rows)


def test_on_compas_a_wide_network_violates_less():
    hiring = Runner.of(Experiment(**Richness.experiment_defaults | {"steps": 2000}))
    worst = Richness(widths="2,64", seeds=3).report(hiring).numbers["max_violation"]["fresh"]
    assert worst[64] <= worst[2] / 3


@pytest.mark.parametrize(
    ("narrow", "wide", "said", "unsaid"),
    [
        ([8, 9, 10], [1, 1, 1], "factor of 9.0, and in 3 of 3", "includes 0"),
        ([20, 1, 1], [1, 2, 2], "includes 0", "does not fall"),
        ([1, 1, 1], [2, 2, 2], "does not fall", "factor"),
        ([1, 1, 1], [0, 0, 0], "falls to 0", "factor"),
    ],
)
def test_the_richness_finding_follows_the_numbers(narrow, wide, said, unsaid):
    columns = {"width": [2] * 3 + [64] * 3, "seed": [0, 1, 2] * 2, "max_violation": narrow + wide}
    runs = pd.DataFrame(columns).assign(inner_start="fresh", infeasible_fraction=0.5)
    finding = richness_finding(runs, "fresh")
    assert said in finding
    assert unsaid not in finding


def test_bad_options_are_refused(hiring):
    for study, refused, message in (
        (FlipOneRow(row=10_000), hiring, "test rows"),
        (Richness(widths="8,8"), hiring, "two or more"),
        (Richness(seeds=50), replace(hiring, limit_seconds=0.2), "Lower steps, widths or seeds"),
        (LastIterate(), hiring.using(algorithm="game"), "needs algorithm"),
        (GameOrDual(), hiring.using(constraint="none"), "no constraint"),
    ):
        with pytest.raises(InputError, match=message):
            study.report(refused)
