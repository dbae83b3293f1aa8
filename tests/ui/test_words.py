"""Each explanatory sentence, on a run where it must appear and on one where it must not."""

import re

import pytest

import ntk_game as ntk
from ntk_game.lessons.course import find_file
from tests.ui.tab import Tab

pytestmark = pytest.mark.slow

POSTER = {"width": 4, "steps": 200}
SWEEP = {"widths": "16,64", "seeds": 2, "steps": 50, "radius": 1, "points": 100}
BOUNDS = {"values": "300", "seeds": 1, "width": 16}
SWINGING = {"step_sizes": "calm", "eta_lambda": 0.2}
SENTENCES = [
    # The study, its settings, the words, what makes them true, and what makes them false.
    ("flip", POSTER, "holds the mean over all rows", {}, {"constraint": "equal-opportunity"}),
    ("flip", POSTER, "not enforced", {"constraint": "none"}, {}),
    ("flip", POSTER, "passes every flip", {}, {"kappa": 0}),
    ("richness", {"steps": 200, "widths": "2,4", "seeds": 2}, "Neither breaks", {"slack": 0.9}, {}),
    ("richness", {"steps": 200, "widths": "2,4", "seeds": 2}, "fall", {}, {"slack": 0.9}),
    ("last-iterate", POSTER, "by at most", {}, {"slack": 0.9}),
    ("guarantees", BOUNDS, "below the benchmark's", {"values": "10000"}, {"kappa": 100}),
    ("guarantees", BOUNDS, "an empty set", {"constraint": "equal-opportunity"}, {}),
    ("guarantees", BOUNDS, "not known to apply", {"radius": 0.1}, {}),
    ("certificate", {"steps": 300}, "there is none", {}, {"slack": 1}),
    ("certificate", {"steps": 300}, "hit its cap κ, and", {"kappa": 0.01}, {}),
    ("ship", {"steps": 2000}, "that you allow", {"epsilon": 0.05}, {}),
    ("ship", {"steps": 2000}, "least violating", {"kappa": 0}, {}),
    ("ship", {"steps": 2000}, ", with accuracy", {"epsilon": 0.05}, {"kappa": 0}),
    ("ship", {"steps": 2000}, "g is curved", {"constraint": "g-mean:0.6"}, {}),
    ("randomness", {"steps": 300}, "single model", {"checkpoints": 1}, {}),
    ("table-1", {"steps": 200}, "95% interval", {"seeds": 2}, {"seeds": 1}),
    ("table-1", {"steps": 200, "seeds": 1}, "quote the paper", {}, {"data": "loans"}),
    ("figure-2", {"steps": 200}, "chase each other", {}, {"eliminate_xi": True}),
    ("sweep", SWEEP, "95% intervals", {}, {"seeds": 1}),
    ("sweep", SWEEP, "Bands span", {}, {"seeds": 1}),
    ("sweep", SWEEP, "Fewer than two widths reach", {"fit_from": 64}, {"fit_from": 16}),
    ("sweep", SWEEP, "too narrow", {}, {"widths": "256,1024"}),
    ("sweep", SWEEP, "did not always reach", {"radius": 30}, {"radius": 0.1}),
    ("sweep", SWEEP, "no gate flipped", {"radius": 0.001}, {}),
    ("sweep", SWEEP, "does not refute", {"widths": "16384", "constant": 0.01}, {"constant": 10}),
    (
        "regrets",
        BOUNDS,
        "can be negative",
        {"constraint": "equal-opportunity", "values": "3000", "batch_size": 256} | SWINGING,
        {},
    ),
    ("table-1", {"seeds": 1}, "Agrees: the paper's mixtures close", {}, {"kappa": 0}),
    ("premises", {"starts": 10}, "stays under 2D", {"radius": 10}, {"radius": 0.01}),
    ("surrogate", {}, "the opposite way", {"surrogates": "printed"}, {}),
    ("mirror-descent", {}, "bias does not", {}, {"bias": 0}),
    ("run", {"steps": 300}, "nothing enforces", {"kappa": 0}, {}),
    (
        "run",
        {"steps": 300},
        "the same answer",
        {"data": "screening", "steps": 2000, "constraint": "demographic-parity", "radius": 5},
        {},
    ),
    ("duality", {}, "nothing is trained", {"width": 8}, {}),
]


def words_of(study, settings):
    report = ntk.study(study, **settings).report
    return " ".join([*report.notes.values(), *(chart.summary for chart in report.charts.values())])


@pytest.mark.parametrize(("study", "settings", "words", "true", "false"), SENTENCES)
def test_a_sentence_appears_only_where_it_is_true(study, settings, words, true, false):
    assert words in words_of(study, settings | true)
    assert words not in words_of(study, settings | false)


def test_there_is_one_unconstrained_baseline():
    free, fair = (ntk.study("run", kappa=kappa).report.notes["outcome"] for kappa in (0, 1))
    gap, accuracy = map(float, re.findall(r"\d+\.\d", free))
    _, own_accuracy, cost, baseline_gap = map(float, re.findall(r"\d+\.\d", fair))
    assert "below" in fair and (baseline_gap, round(own_accuracy + cost, 1)) == (gap, accuracy)
    table = ntk.study("table-1", seeds=1).report.numbers
    assert round(100 * table["unconstrained_train_gap"], 1) == gap
    assert round(100 * table["unconstrained_test_accuracy"], 1) == accuracy


def test_two_sections_agree_on_whether_the_surrogates_can_be_met():
    settings = {"data": "loans", "constraint": "equal-opportunity", "slack": 1, "width": 16}
    applies = ntk.study("guarantees", **settings | BOUNDS).report.numbers["applies"]
    said = ntk.study("certificate", steps=300, **settings).report.notes["empty-set"]
    assert ("found a network" in said) == applies


def test_the_section_on_equal_opportunity_runs_equal_opportunity():
    tab = Tab("guarantees?section=certificate&steps=300&constraint=demographic-parity")
    assert "--constraint" not in tab.app.code[1].value


def test_compared_runs_take_the_seed_and_are_charted_by_their_own_aim():
    settings = {"data": "loans", "steps": 300, "seed": 12, "constraint": "g-mean"}
    found = ntk.study("compare", pins="kappa=1,kappa=3", **settings)
    alone = ntk.train(**settings).results()["classifiers"]["uniform"]["train"]["metrics"]["G-mean"]
    assert found.chart("gap").title == "G-mean"
    assert found.tables["values"]["G-mean, train (%)"][0] == pytest.approx(100 * alone)


def test_the_verdict_follows_the_timeline():
    tab = Tab("play?steps=2000")
    early = ntk.Trained(tab.visitor.playback.run.rewound(20)).verdict().headline
    assert "At the end of training" in tab.said() and early not in tab.said()
    assert f"So far, at step 200. {early}" in tab.scrub(20).said()


def test_a_causes_button_takes_its_advice():
    tab = Tab("play?data=compas&kappa=0&changes=2500:kappa:1")
    assert "from before the change at step 2,500" in tab.said() and "climbing" not in tab.said()
    assert "Met on the training rows" in tab.press("Use multiplier cap κ = 1 throughout").said()


@pytest.mark.parametrize(
    "query", ["keep=group", "label=group&positive=Locals&group=outcome", "groups=Newcomers,Locals"]
)
def test_the_challenge_scores_only_its_own_problem(query):
    tab = Tab(f"play?panel=challenge&{query}")
    assert "No score" in tab.said() and not tab.said("success")
    assert "Score: " in tab.press("Use the challenge's problem").said("success")


def test_the_lab_speaks_of_the_measure_on_screen():
    tab = Tab("lab?measure=flips")
    assert "bound on the flipped gates" in tab.said() and "squared linearization" not in tab.said()


def test_a_lesson_shows_its_settings_and_names_the_runs_that_it_explains():
    assert "Step sizes: Oscillating" in Tab("lessons?lesson=ship").said("caption")
    tab = Tab("lessons?lesson=referee&guess=2&value=0.005&explained=true")
    assert "Step sizes" not in tab.said("caption") and "this compares" not in tab.said()
    assert "this compares 0 with 0.005. The charts show 0.0001" in tab.set(value="0.0001").said()


def test_a_side_claim_that_fails_does_not_take_away_a_right_prediction(tmp_path, monkeypatch):
    text = find_file("referee").read_text("utf-8")
    (tmp_path / "own.toml").write_text(text.replace("accuracy < bef", "accuracy > bef"), "utf-8")
    monkeypatch.setenv("NTK_GAME_LESSONS", str(tmp_path))
    said = Tab("lessons?lesson=own&guess=2&value=0.005").said()
    assert "This seed is an exception" in said and "You predicted it" in said


def test_a_misspelt_lessons_folder_is_named_and_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("NTK_GAME_LESSONS", str(tmp_path))
    assert "does not name a folder" not in Tab("lessons").said()
    monkeypatch.setenv("NTK_GAME_LESSONS", str(tmp_path / "misspelt"))
    said = Tab("lessons").said()
    assert "does not name a folder" in said and "Predict." in said
    assert str(tmp_path) not in said
