"""How near a single θ comes to the bound, and where laziness ends."""

import numpy as np
import pandas as pd
import pytest

import ntk_game as ntk
from ntk_game.evaluation.mixtures import uniform
from ntk_game.studies.linearization.dimensions import Dimensions
from ntk_game.studies.linearization.laziness import Laziness
from ntk_game.studies.linearization.sweep.cells import Method
from ntk_game.studies.linearization.sweep.measures import KINDS
from ntk_game.studies.linearization.sweep.options import SAVED_CELLS
from ntk_game.studies.linearization.sweep.study import Lab, Sweep
from ntk_game.studies.play.side_by_side import SideBySide

pytestmark = pytest.mark.slow

ERROR = "mean_squared_error"


def names(chart):
    return " | ".join(layer.name for layer in chart.layers)


def test_the_one_sided_error_follows_its_law_on_the_sphere(fresh):
    sweep = Sweep(widths=[4096], directions="one-sided", inputs="sphere")
    report = sweep.report(fresh(radius=1))
    law = 1 / (8 * np.pi * 19 * 4096)
    assert report.tables["cells"][ERROR].mean() == pytest.approx(law, rel=0.25)
    (line,) = (each for each in report.charts["squared-error"].layers if "law" in each.name)
    assert line.y == pytest.approx([law])


def test_on_compas_the_searched_error_is_large_and_under_the_worst_case(fresh):
    report = Sweep(widths=[4096], directions="searched,worst", seeds=2).report(fresh(radius=1))
    errors = report.tables["cells"].pivot_table(ERROR, "seed", "direction")
    assert (errors["searched"] > 5e-4).all() and (errors["searched"] < errors["worst"]).all()
    assert "lower estimate" in names(report.charts["squared-error"])
    ratio = errors["worst"].mean() / errors["searched"].mean()
    assert f"is {ratio:.0f} times the searched" in report.notes["why-worst"]


@pytest.mark.parametrize("inputs", ["test", "train", "sphere"])
def test_the_search_never_sees_a_measured_row(fresh, inputs):
    method, runner = Method("network", 20_000, inputs), fresh(data="orchards")
    measured = {row.tobytes() for row in method.measured_rows(runner)}
    assert not any(row.tobytes() in measured for row in method.fitting_rows(runner))


@pytest.mark.parametrize(
    ("data", "inputs", "fails"),
    [("compas", "test", True), ("compas", "sphere", False), ("loans", "test", False)],
)
def test_a_figure_names_its_data_and_a_premise_that_fails(fresh, data, inputs, fails):
    runner = fresh(data=data)
    sweep = Sweep(widths=[16, 64], directions="random", seeds=1, inputs=inputs)
    chart = sweep.report(runner).charts["squared-error"]
    assert ("sphere" if inputs == "sphere" else runner.table.story.title) in chart.title
    assert (
        ("Assumption 7 fails" in names(chart)) == ("Assumption 7 fails" in chart.summary) == fails
    )


def test_a_chosen_dimension_leaves_training_out_and_says_so(fresh):
    report = Sweep(widths=[16], seeds=1, inputs="sphere", dimension=3).report(fresh())
    cells = report.tables["cells"]
    assert set(cells["features"]) == {3} and set(cells["direction"]) == {"random", "worst"}
    assert "data's dimension" in report.notes["no-trained"]
    with pytest.raises(ntk.InputError, match="data's dimension"):
        ntk.sweep(inputs="sphere", dimension=3, directions="trained")


def test_the_searched_slope_reaches_the_papers_only_in_the_plane(fresh):
    study = Dimensions(dimensions=[2, 10], widths=[256, 1024, 4096], seeds=6)
    report = study.report(fresh(radius=1))
    assert report.numbers["slope"] == pytest.approx({"d2": -0.5, "d10": -10 / 12}, abs=0.1)
    assert "agrees with the paper's −1/2 at d = 2; it is steeper" in report.notes["paper"]


def test_under_mean_field_scaling_the_error_is_flat_and_no_theory_is_drawn(fresh):
    runner = fresh(**Lab.experiment_defaults, alpha=4, scaling="mean-field")
    report = Sweep(widths=[256, 1024, 4096], seeds=5).report(runner)
    assert report.numbers["trained"]["slope"][ERROR] == pytest.approx(0, abs=0.2)
    drawn = " ".join(map(names, report.charts.values()))
    assert not any(word in drawn for word in ("Prop", "law", "bound", "8.3"))
    assert "bound" not in report.tables["cells"]
    assert "Proposition" not in report.typeset["slopes"].table.to_csv()


def test_every_untrained_move_scales_as_the_network_does(fresh):
    """e at the scale α and the radius D is α times e at the scale 1 and the radius D/α."""
    sweep = Sweep(widths=[64], seeds=1, directions=list(KINDS)[1:], points=100)
    plain = sweep.report(fresh(radius=2)).tables["cells"]
    scaled = sweep.report(fresh(radius=1, alpha=4, scaling="mean-field")).tables["cells"]
    np.testing.assert_allclose(scaled[ERROR], plain[ERROR] / 4)
    np.testing.assert_allclose(scaled["flipped_share"], plain["flipped_share"])
    np.testing.assert_allclose(scaled["distance"], 1, rtol=1e-5)


@pytest.mark.parametrize(("kappa", "marks"), [(1, "Constraint met"), (0, "Constraint missed")])
def test_the_map_shows_each_runs_own_verdict(fresh, kappa, marks):
    runner = fresh(data="loans", kappa=kappa)
    report = Laziness(widths=[16, 64], alphas=[100], seeds=1).report(runner)
    for cell in report.tables["map-cells"].itertuples():
        run = runner.using(width=cell.width, alpha=cell.alpha).run()
        assert cell.constraint_met == (not uniform(run).missed())
    drawn = names(report.charts["map"])
    assert marks in drawn and "Lazy above" in drawn
    assert "The paper's m and α" in drawn  # and not its experiment, which is on COMPAS


@pytest.mark.parametrize(
    ("whole", "part"),
    [
        (Lab(directions=tuple(KINDS)), {"widths": [64], "radii": [1], "seeds": 1}),
        (Dimensions(), {"widths": [16, 64], "seeds": 1}),
        (Laziness(), {"widths": [16], "seeds": 1, "alphas": [4]}),
    ],
)
def test_the_cells_that_ship_with_the_page_are_complete_and_current(fresh, whole, part):
    """If this fails, run assets/lab/prepare.py."""
    runner = fresh(**whole.experiment_defaults)
    for cells in whole.cells(runner):
        cells.load(SAVED_CELLS.read_text())
        assert not cells.missing()
    some = whole.replace(**part)
    now = some.filled(fresh(**whole.experiment_defaults))
    for saved, measured in zip(some.filled(runner), now, strict=True):
        # Another processor rounds differently, and 10,000 steps magnify that.
        steady = ["distance", "flipped_share"] if isinstance(whole, Laziness) else [ERROR]
        pd.testing.assert_frame_equal(
            saved.table()[steady], measured.table()[steady], rtol=0.1, atol=0
        )


def test_on_the_bread_a_network_that_turns_beats_its_linearization(fresh):
    runner = fresh(**SideBySide.experiment_defaults)
    reports = [SideBySide().report(runner.using(seed=seed)) for seed in range(5)]
    accuracy = pd.DataFrame([report.numbers["accuracy"] for report in reports])
    assert (accuracy["own"] > accuracy["linearized"]).all()
    means = accuracy.mean()
    assert means["own"] > means["linearized"] + 0.08
    assert means["other"] == pytest.approx(means["linearized"], abs=0.03)

    run = runner.run()
    ends = 0.3 * np.asarray(run.model.base.initial) + np.asarray(run.state.theta)
    votes = [each for each in reports[0].charts["paths-1"].layers if "Votes" in each.name]
    np.testing.assert_allclose(
        np.sort(np.concatenate([each.x for each in votes])), np.sort(ends[0]), atol=1e-6
    )
