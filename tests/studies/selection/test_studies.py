"""The studies behind the two pages: their findings, and the ends of their controls."""

import numpy as np
import pytest
from fairlearn.metrics import MetricFrame
from sklearn.metrics import accuracy_score, recall_score

from ntk_game.charts.to_plotly import plotly_json
from ntk_game.errors import InputError
from ntk_game.evaluation.mixtures import last
from ntk_game.experiment import Experiment
from ntk_game.runner.runner import Runner
from ntk_game.studies.registry import configure, find_study
from ntk_game.studies.selection import table_one_measures as table_one


def report(name, **values):
    study, experiment = configure(find_study(name), values)
    return study.report(Runner.of(experiment))


def test_table_1_bears_out_the_papers_main_claims():
    found = report("table-1", seeds=3)
    numbers = found.numbers
    assert numbers["unconstrained_train_gap"] > 0.2
    assert max(numbers["uniform_train_gap"], numbers["shrunk_train_gap"]) < 0.01
    assert numbers["uniform_test_accuracy"] > 0.655
    assert found.notes["mixtures"].startswith("Agrees")
    assert found.notes["training"].startswith("Differs")
    assert "[74.4]" in found.tables["train"].iloc[0, 1]


def test_the_account_follows_the_run():
    assert report("table-1", seeds=2, kappa=0).notes["mixtures"].startswith("Differs")


def test_the_paper_is_quoted_only_beside_its_own_problem():
    found = report("table-1", seeds=1, data="loans")
    assert "paper" not in found.tables["summary"]
    assert list(found.notes) == ["reading"]


def test_table_1_matches_fairlearn():
    runner = Runner.of(Experiment())
    ours = table_one.one_seed(runner).set_index(["model", "rows", "measure"])["value"]
    rows = runner.dataset.test
    theirs = MetricFrame(
        metrics={"Accuracy": accuracy_score, "Recall": recall_score},
        y_true=rows.z > 0,
        y_pred=last(runner.run()).chance_of_positive(rows.x) > 0.5,
        sensitive_features=rows.rows["race"],
    ).by_group
    for group in table_one.PAPER_GROUPS:
        for measure in theirs:
            assert ours["last", "test", f"{measure}, {group}"] == pytest.approx(
                theirs[measure][group]
            )


def test_the_papers_white_test_accuracies_are_fractions_of_the_black_count():
    def is_fraction_of(percent, rows):
        return round(percent * 100) in 10_000 * np.arange(rows + 1) // rows

    white = {model: test[2] for model, (_, test) in table_one.PAPER_PERCENTAGES.items()}
    assert is_fraction_of(white.pop("unconstrained"), 618)
    assert all(is_fraction_of(percent, 965) for percent in white.values())


def test_eliminating_xi_calms_figure_2():
    numbers = report("figure-2").numbers
    assert numbers["swing_without_xi"] < 0.75 * numbers["swing"]


def test_tightening_closes_the_gap_and_costs_accuracy():
    for vary in ("slack", "kappa"):
        numbers = report("trade-off", data="loans", vary=vary, repeats=1).numbers
        assert numbers["train_metric"][-1] < 0.01 < 0.2 < numbers["train_metric"][0]
        assert numbers["train_accuracy"][-1] < numbers["train_accuracy"][0] - 0.02


def test_one_model_leaves_nothing_to_chance():
    assert (
        report("randomness", data="loans", kappa=0, mixture="shrunk").numbers["two_draws_differ"]
        == 0
    )
    assert report("randomness", data="loans", mixture="uniform").numbers["two_draws_differ"] > 0


def test_any_step_opens_the_checkpoint_before_it():
    assert report("ship", data="loans", opened="5020").numbers["opened"] == "5000"
    assert report("ship", data="loans", opened="99999999").numbers["opened"] == "10000"


SMALL = {"data": "loans", "steps": 200}
STUDIES = {
    "ship": {},
    "randomness": {},
    "figure-2": {},
    "table-1": {"seeds": 2},
    "trade-off": {"repeats": 1},
    "certificate": {},
    "regrets": {"seeds": 1, "values": "1,200"},
    "guarantees": {"seeds": 1, "values": "200"},
    "regret-terms": {"seeds": 1, "values": "201"},
}
THEORY = ("certificate", "regrets", "guarantees", "regret-terms")
NEEDS_ONE = dict.fromkeys(("ship", "trade-off"), "constraint is none")
CARRIED_OVER = [
    # Settings, and the studies that refuse them, each with its cause.
    ({"steps": 1}, {}),
    ({"kappa": 0}, {"guarantees": "kappa cannot be 0"}),
    ({"constraint": "none"}, NEEDS_ONE | dict.fromkeys(THEORY, "need a constraint")),
    ({"constraint": "recall:1", "radius": 0.001}, {}),
    ({"constraint": "equal-opportunity", "slack": 1}, {}),
    ({"constraint": "g-mean,equalized-odds"}, {}),
    (
        {"constraint": "none", "objective": "h-mean"},
        NEEDS_ONE | dict.fromkeys(THEORY, "objective must"),
    ),
    ({"changes": "100:kappa:0"}, dict.fromkeys(THEORY, "changes must")),
    ({"algorithm": "dual-ascent"}, dict.fromkeys(THEORY, "algorithm must")),
]


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.parametrize(
    ("settings", "refusals"), CARRIED_OVER, ids=[str(each) for each, _ in CARRIED_OVER]
)
@pytest.mark.slow
def test_whatever_is_carried_over_gives_a_report_or_a_message(name, settings, refusals):
    values = SMALL | STUDIES[name] | settings
    if name in refusals:
        with pytest.raises(InputError, match=refusals[name]):
            report(name, **values)
        return
    found = report(name, **values)
    assert found.charts
    for chart in found.charts.values():
        plotly_json(chart)
        assert len(chart.table())
    texts = [*found.notes.values(), *(chart.summary for chart in found.charts.values())]
    assert all(texts)
    assert not {"nan", "nan%", "inf"} & {word.strip(".,") for word in " ".join(texts).split()}


def test_too_much_work_is_refused_before_it_starts():
    study, experiment = configure(find_study("table-1"), {"seeds": 100, "steps": 1_000_000})
    with pytest.raises(InputError, match="Lower seeds"):
        study.report(Runner.of(experiment, limit_seconds=600))
