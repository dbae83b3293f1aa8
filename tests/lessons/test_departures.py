import numpy as np
import pytest

from ntk_game.experiment import Experiment
from ntk_game.lessons.departures import mathematics
from ntk_game.lessons.seeded_lesson import refuse_missing_charts
from ntk_game.models.relu.network import Network
from ntk_game.resources import ROOT
from ntk_game.runner.runner import Runner


def lines(report, chart):
    return {layer.name: getattr(layer, "y", None) for layer in report.charts[chart].layers}


def printed_surrogates_widen_the_gap(report):
    corrected, printed = report.tables["values"]["Recall gap, train (%)"]
    return corrected < 2 and printed > 50


def only_the_corrected_regret_bound_holds(report):
    drawn = lines(report, "misprint")
    printed, corrected = (
        np.subtract(drawn[f"Regret, {name} step"], drawn[f"Bound, {name}"]).max()
        for name in ("printed", "corrected")
    )
    return printed > 0 >= corrected


SHOWS = {
    "surrogates": printed_surrogates_widen_the_gap,
    "empty-set": lambda r: r.numbers["least_surrogate_sum"] >= 2 - 1e-5,
    "gradient": lambda r: abs(r.numbers["random"]["slope"]["gradient_error"] + 0.25) < 0.05,
    "regret": only_the_corrected_regret_bound_holds,
    "oscillation": lambda r: r.numbers["swing"] > 0.02 and r.numbers["swing_without_xi"] > 0.005,
    "table": lambda r: r.numbers["comparable"] and r.numbers["uniform_test_gap"] > 0.02,
    "duality-gap": lambda r: 0 < r.numbers["gap"] <= r.numbers["gamma_1"],
}


@pytest.mark.parametrize(
    "name", [name for name, entry in mathematics().departures.items() if entry.demonstration]
)
def test_a_demonstration_shows_what_its_text_says(name):
    scene = mathematics().departures[name].demonstration
    study, experiment = scene.set_up()
    report = study.report(Runner.of(experiment))
    refuse_missing_charts(scene, report)
    assert SHOWS[name](report)


def test_equation_44_lacks_a_factor_of_d():
    weights = np.asarray(Network.draw(10, 50_000, seed=0).initial)
    assert np.mean(1 / (weights**2).sum(axis=0)) == pytest.approx(10 / 8, rel=0.02)


def test_the_doc_is_current(cli):
    doc = (ROOT / "docs" / "mathematics.md").read_text("utf-8")
    assert cli("lessons", "mathematics")[1] == doc, "ntk-game lessons mathematics > the doc"


def test_the_glossary_names_real_settings():
    named = {entry.setting for entry in mathematics().glossary.values()} - {None}
    assert named and named <= Experiment.model_fields.keys()
