"""What the player's cards draw, against slow NumPy."""

import numpy as np
import pytest

from ntk_game.charts.followed import Followed
from ntk_game.charts.grid_2d import encode_points, grid_2d
from ntk_game.errors import InputError
from ntk_game.evaluation.mixtures import uniform
from ntk_game.studies.play import neurons
from ntk_game.studies.play.deck import Deck, Stage, picture_name
from ntk_game.studies.play.swings import replaying, swings
from ntk_game.studies.play.timeline import error_axis
from ntk_game.studies.play.tried_widths import TriedWidths, with_width
from ntk_game.training.driver import advance
from ntk_game.training.run import start

SMALL = {"data": "loans", "width": 8, "steps": 1000, "checkpoints": 10}
EVERY_CARD = (
    *("boundary", "neurons", "people", "followed", "loss", "rates", "rates-2", "recalls"),
    *("error", "widths", "multipliers", "distance", "orbit", "surrogates", "residual"),
)


def weights(run, index):
    before = np.asarray(run.model.initial, float)
    return before, before + np.asarray(run.checkpoints[index].state.theta)


def outputs(run, index, x):
    before, after = weights(run, index)
    signs = np.asarray(run.model.output)
    return np.maximum(x @ after, 0) @ signs, ((x @ before > 0) * (x @ after)) @ signs


@pytest.mark.parametrize("data", ["loans", "orchards"])
def test_a_crease_parts_the_places_where_its_neuron_is_on_from_the_rest(fresh, data):
    run = fresh(**SMALL | {"data": data}).run()
    grid = grid_2d(run.dataset)
    shares = np.random.default_rng(0).random((500, 2))
    x = encode_points(run.dataset, *np.transpose([grid.point(*place) for place in shares]))
    before, after = weights(run, 7)
    found = neurons.creases(run, 7)
    places = np.column_stack([shares, np.ones(len(shares))])
    np.testing.assert_array_equal(places @ found.now.T > 0, x @ after > 0)
    np.testing.assert_array_equal(places @ found.start.T > 0, x @ before[:, :4] > 0)

    added = np.maximum(grid.inputs @ after, 0) * np.asarray(run.model.output)
    for note, own in zip(found.notes, added.T, strict=True):
        effect = f"{'adds' if own.max() > 0 else 'takes away'} up to {abs(own).max():.2g}."
        assert note.endswith(effect if own.any() else "adds nothing.")


def test_narrow_neurons_move_far_and_wide_ones_do_not(fresh):
    shares = {}
    for width in (8, 1024):
        run = fresh(**SMALL | {"data": "compas", "width": width}).run()
        before, after = weights(run, -1)
        x = run.dataset.test.x[:256]
        switched = (x @ before > 0) != (x @ after > 0)
        found = neurons.movement(run, -1)
        distances = np.linalg.norm(after - before, axis=0)
        np.testing.assert_allclose(found.distances, distances[:128], rtol=1e-4, atol=1e-6)
        np.testing.assert_allclose(found.switched_shares, switched.mean(axis=0)[:128], atol=0.005)
        assert found.switched_share == pytest.approx(switched.mean(), abs=1e-4)
        shares[width] = found.switched_share
    assert shares[8] > 4 * shares[1024]


def test_a_person_is_the_same_row_on_every_seed_and_has_their_own_scores(fresh):
    for seed in (0, 1):
        run = fresh(**SMALL, seed=seed).run()
        row = run.dataset.table.frame.iloc[41]
        person = Followed.person(run.dataset, 42)
        assert person.place == tuple(row[list(run.dataset.axes_2d)])
        assert person.details.startswith(row["group"])
        expected = [outputs(run, index, person.x) for index in range(11)]
        person.scores(run.rewound(3))
        np.testing.assert_allclose(person.scores(run), np.squeeze(expected).T, atol=1e-5)
    with pytest.raises(InputError, match="no row 99,999"):
        Followed.person(run.dataset, 99_999)


def test_the_prices_swings_are_the_extremes_of_every_step(fresh):
    run = fresh(**SMALL | {"steps": 400, "checkpoints": 2}, changes="150:kappa:0.05").run()
    stepping = start(run.experiment)
    prices = []
    while not stepping.finished:
        stepping = advance(stepping, 1)
        prices.append(stepping.state.multipliers.joined())
    intervals = np.reshape(prices, (2, 200, -1))

    assert len(list(replaying(run))) == 2
    assert not list(replaying(run))
    steps, found = swings(run)
    drawn = found.joined().reshape(3, 2, -1)[1:]
    assert steps.tolist() == [0, 0, 100, 200, 300, 400]
    np.testing.assert_allclose(drawn.max(axis=1), intervals.max(axis=1), atol=1e-5)
    np.testing.assert_allclose(drawn.min(axis=1), intervals.min(axis=1), atol=1e-5)


def test_tried_widths_are_trained_under_the_present_settings(fresh):
    runner = fresh(**SMALL, radius=2, batch_size=1024)
    tried = TriedWidths(runner.using(steps=20), [16, 65_536])
    assert tried.errors() == {}
    list(tried.training())
    assert list(tried.errors()) == [8, 16]  # the widest is refused, and costs only its dot
    run = runner.using(width=16, steps=20).run()
    y, twin = outputs(run, -1, run.dataset.test.x[:256])
    assert tried.errors()[16] == pytest.approx(np.abs(y - twin).mean(), rel=1e-3)
    bound = tried.chart().layers[-1]
    np.testing.assert_allclose(bound.y, 2**1.5 / bound.x**0.25)
    assert TriedWidths(runner.using(steps=20, radius=1), [16]).errors() == {}


def test_only_the_latest_widths_are_kept_each_once():
    assert with_width((4, 8, 16), 8) == (4, 16, 8)
    assert with_width(range(1, 9), 9) == tuple(range(2, 10))


def test_the_error_axis_stays_still_between_widths_and_holds_a_stray_error():
    assert error_axis(10, np.array([0.8])) == error_axis(10, np.array([0.004]))
    assert error_axis(10, np.array([2e-6])).range[0] <= 2e-6


@pytest.mark.parametrize(
    ("settings", "picture"),
    [
        ({}, "boundary"),
        ({"constraint": "none", "width": 1}, "boundary"),
        ({"model": "linearized", "data": "compas"}, "orbit"),
        ({"data": "compas", "constraint": "equalized-odds,recall"}, "neurons"),
    ],
)
def test_every_card_can_be_drawn_from_the_first_step_to_the_last(fresh, settings, picture):
    runner = fresh(**SMALL | settings)
    extras = ("twin", "creases", "refused")
    followed = Followed.person(runner.dataset, 1)
    stage = Stage(EVERY_CARD, extras=extras, tried=[8], followed=followed, picks=True)
    for run in (runner.begin(), runner.run()):
        deck = Deck(runner, run, stage)
        list(deck.chores())
        cards = deck.cards()
        assert picture_name(run) == picture and picture in cards
        assert ("rates-2" in cards) == ("," in runner.experiment.constraint)
        for card in cards.values():
            note, number, *_ = card.at(len(run.checkpoints) - 1)
            assert "nan" not in f"{note} {number} {card.chart and card.chart.summary}"


def test_with_many_groups_only_the_highest_and_lowest_rates_are_named(hiring):
    settings = {"algorithm": "game", "constraint": "equal-opportunity", "group": "sex,town"}
    runner = hiring.using(**settings, checkpoints=5)
    run = runner.run()
    chart = Deck(runner, run, Stage(["rates"])).cards()["rates"].chart
    labelled = {layer.end_label: layer.y[-1] for layer in chart.layers if layer.end_label}
    recalls = uniform(run).performance().group_recalls
    assert len(recalls) == 8
    extremes = {"highest": max(recalls.values()), "lowest": min(recalls.values())}
    assert labelled == pytest.approx(extremes)
    assert f"Lowest: Recall, {min(recalls, key=recalls.get)} at" in chart.summary
