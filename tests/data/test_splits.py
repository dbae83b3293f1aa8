"""The shares held out, the user's own split, and picking on validation rows."""

import numpy as np
import pytest

import ntk_game as ntk
from ntk_game.data.dataset import load_dataset
from tests.data.tables import people, prepared


def rows_of(dataset):
    return {name: set(split.rows.index) for name, split in dataset.splits.items()}


def test_validation_rows_come_out_of_the_training_rows():
    two, three = (
        rows_of(load_dataset(ntk.Experiment(test_share=0.1, validation_share=share)))
        for share in (0, 0.25)
    )
    assert three["test"] == two["test"]
    assert three["train"] == two["train"] - three["validation"]
    assert [len(rows) / 6172 for rows in three.values()] == pytest.approx([0.65, 0.25, 0.1], 0.01)


def test_a_group_with_three_positives_has_one_in_each_split():
    experiment = ntk.Experiment(group="race,sex", test_share=0.05, validation_share=0.05)
    dataset = load_dataset(experiment)
    group = dataset.groups.index("Native American & Male")
    assert [np.sum(own.z[own.group == group] > 0) for own in dataset.splits.values()] == [1, 1, 1]


@pytest.mark.parametrize(
    ("name", "cause"), [("validation", "no validation rows"), ("tset", "no split 'tset'")]
)
def test_a_split_that_is_not_there_is_refused(name, cause):
    with pytest.raises(ntk.InputError, match=cause):
        prepared(people()).split(name)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_column_gives_the_split_however_it_is_spelled(seed):
    parts = np.repeat(["Train", " training", "val", "TEST"], 15)
    dataset = prepared(people().assign(part=parts), split="part", seed=seed)
    expected = {"train": range(30), "validation": range(30, 45), "test": range(45, 60)}
    assert rows_of(dataset) == {name: set(rows) for name, rows in expected.items()}
    assert "part" not in dataset.encoder.inputs


@pytest.mark.parametrize(
    ("parts", "settings", "cause"),
    [
        (["train", "test", "later"], {}, "says “later” in rows 3, 6"),
        (["train", "test", None], {}, r"says “\(missing\)”"),
        (["train", "validation"], {}, "no test rows"),
        (["train", "test"], {"test_share": 0.2}, "split and test_share both"),
    ],
)
def test_a_faulty_split_column_is_refused(parts, settings, cause):
    with pytest.raises(ntk.InputError, match=cause):
        prepared(people().assign(part=np.resize(parts, 60)), split="part", **settings)


def test_the_shares_must_leave_rows_to_train_on():
    with pytest.raises(ntk.InputError, match="no rows to train on"):
        ntk.Experiment(test_share=0.6, validation_share=0.4)


def test_classifiers_are_picked_and_judged_on_the_validation_rows():
    trained = ntk.train("compas", validation_share=0.2, steps=4000, checkpoints=50)
    gaps = trained.table().set_index(["classifier", "rows"])["recall gap"]
    assert gaps["shrunk", "validation"] < 1e-5 < gaps["shrunk", "train"]
    assert gaps["averaged", "validation"] < 0.01
    assert gaps["averaged", "validation"] < gaps["averaged", "train"]

    late = trained.history().query("step > 400").set_index("step")
    assert trained.network("best").step == late["validation loss"].idxmin()
    assert trained.verdict("shrunk").headline.startswith("Met on the validation rows")
    assert "on the training rows" in trained.verdict("uniform").headline
    assert "picked on 1,23" in trained.ship().report


def test_a_study_of_many_splits_refuses_a_given_one():
    frame = people().assign(part=np.resize(["train", "test"], 60))
    with pytest.raises(ntk.InputError, match="allows only one"):
        ntk.study("splits", frame, split="part")
