import numpy as np
import pandas as pd
import pytest

from ntk_game.data.table import Story, Table
from ntk_game.errors import InputError
from ntk_game.evaluation.mixtures import uniform
from ntk_game.experiment import Experiment
from ntk_game.problems.counterfactual import chosen_flips
from ntk_game.runner.runner import Runner


def with_columns(hiring, **columns):
    table = Table(hiring.table.frame.assign(**columns), Story("More"))
    return Runner(hiring.experiment.replace(flips=tuple(columns)), table)


def test_compas_flips_sex_and_three_pairs_of_races():
    assert [flip.name for flip in chosen_flips(Runner.of(Experiment()).dataset)] == [
        "sex: Male ↔ Female",
        "race: African-American ↔ Caucasian",
        "race: African-American ↔ Hispanic",
        "race: Caucasian ↔ Hispanic",
    ]


def test_a_swap_changes_its_two_values_and_nothing_else(hiring):
    rows = hiring.dataset.train.rows
    flip = chosen_flips(hiring.dataset)[1]
    flipped = flip(rows)
    assert list(flipped["town"]) == [{"a": "b", "b": "a"}.get(t, t) for t in rows["town"]]
    pd.testing.assert_frame_equal(flipped.drop(columns="town"), rows.drop(columns="town"))
    assert list(flip(flipped)["town"]) == list(rows["town"])


def test_compared_groups_are_flipped_however_rare(hiring):
    dataset = hiring.using(group="town", groups="a,d", flips="town").dataset
    assert "town: a ↔ d" in [flip.name for flip in chosen_flips(dataset)]


def test_a_number_is_mirrored_by_rank_and_encoded_again(hiring):
    pay = np.exp(np.random.default_rng(0).normal(size=600))
    pay[::10] = np.nan
    run = with_columns(hiring, pay=pay).begin()
    rows, (flip,) = run.dataset.train.rows, chosen_flips(run.dataset)
    before, after = rows["pay"], flip(rows)["pay"]
    assert (after.isna() == before.isna()).all()
    np.testing.assert_array_equal(after.rank(), before.rank(ascending=False))
    twins = np.asarray(run.task.rows["train"].inputs)[len(rows) :]
    np.testing.assert_array_equal(twins, run.dataset.encoder.encode(rows.assign(pay=after)))
    np.testing.assert_allclose(np.linalg.norm(twins, axis=1), 1, rtol=1e-6)


@pytest.mark.parametrize("values", [[0, 1], [False, True], ["x", None]], ids=str)
def test_a_lopsided_column_of_two_values_flips_every_row(hiring, values):
    run = with_columns(hiring, mark=[values[row % 10 == 0] for row in range(600)]).begin()
    rows, twins = np.split(np.asarray(run.task.rows["train"].inputs), 2)
    assert (rows != twins).any(axis=1).all()


def test_every_seed_flips_the_same_values(hiring):
    tied = with_columns(hiring, shift=list("wxyz") * 150)
    names = {tuple(f.name for f in chosen_flips(tied.using(seed=s).dataset)) for s in range(5)}
    assert len(names) == 1


def test_what_cannot_be_flipped_is_refused(hiring):
    ungrouped = Table(hiring.table.frame[["years", "hired"]], Story("No groups"))
    many = {f"c{k}": np.random.default_rng(k).choice(list("xyz"), 600) for k in range(6)}
    for refused, message in (
        (hiring.using(flips="hired"), "does not see"),
        (hiring.using(drop="town"), "does not see"),
        (hiring.using(data="loans"), "does not see"),
        (
            Runner(hiring.experiment.replace(flips="", group=None), ungrouped),
            "needs a protected column",
        ),
        (with_columns(hiring, **many), "18 flips"),
    ):
        with pytest.raises(InputError, match=message):
            refused.begin()


@pytest.mark.parametrize("seed", range(2))
def test_the_game_trains_it_too(seed):
    hiring = Runner.of(Experiment(constraint="counterfactual", width=64, seed=seed))
    fair, free = uniform(hiring.run()), uniform(hiring.using(kappa=0).run())
    violation = fair.run.task.violation
    assert violation(fair.performance().rates) < 0.0002
    assert violation(free.performance().rates) > 0.003
    assert fair.performance("test").accuracy > free.performance("test").accuracy - 0.015
