import numpy as np
import pytest
from sklearn.preprocessing import OneHotEncoder, StandardScaler, normalize

from ntk_game.data.schema.new_rows import rows_from_file, rows_from_frame
from ntk_game.errors import InputError
from tests.data.tables import people, prepared

PEOPLE = people(120).assign(
    children=np.resize(["0", "1", "2", "3+"], 120), member=[True, False] * 60
)
DATASET = prepared(PEOPLE, label="hired")


def encode(rows):
    return DATASET.encoder.encode(rows_from_frame(rows, DATASET.schema).inputs)


def notes(rows):
    return rows_from_frame(rows, DATASET.schema).notes


def test_matches_scikit_learn_fitted_on_the_training_rows():
    train, test = (PEOPLE.loc[split.rows.index] for split in (DATASET.train, DATASET.test))
    numbers, words = ["age", "income"], ["town", "sex", "children", "member"]
    parts = [
        StandardScaler().fit(train[numbers]).transform(test[numbers]),
        OneHotEncoder(sparse_output=False).fit(train[words]).transform(test[words]),
        np.ones((len(test), 1)),
    ]
    np.testing.assert_allclose(DATASET.test.x, normalize(np.hstack(parts)), atol=1e-6)


def test_new_rows_may_be_written_differently():
    messy = PEOPLE.assign(
        town=" " + PEOPLE["town"].str.upper(),
        income=PEOPLE["income"].map("{:,.2f}".format),
        age=PEOPLE["age"].astype(str) + ",0",
        member=PEOPLE["member"].map({True: "TRUE", False: "false"}),
        extra=1,
    )
    messy = messy.drop(columns="hired").rename(columns=str.title).iloc[:, ::-1]
    assert np.array_equal(encode(messy), encode(PEOPLE))
    assert notes(messy) == []


def test_a_row_is_encoded_the_same_alone():
    rows = PEOPLE[:8].astype(object)
    rows.loc[1, "town"], rows.loc[2, "age"], rows.loc[3, "income"] = "Oslo", None, "unknown"
    rows.loc[4, "income"], rows.loc[5, "sex"] = "31,250", "?"
    map_parallel = encode(rows)
    for place in range(len(rows)):
        alone = rows[place : place + 1]
        from_file = rows_from_file(alone.to_csv(index=False).encode(), "row", DATASET.schema).own
        for form in (alone, alone.infer_objects(), from_file):
            assert np.array_equal(encode(form)[0], map_parallel[place])


def test_missing_numbers_are_average_and_unseen_categories_are_nothing():
    row = PEOPLE[:1].assign(age=np.nan, town="Oslo")
    (x,) = encode(row)
    assert x[0] == 0 and not x[2:5].any() and np.linalg.norm(x) == pytest.approx(1)
    age, town = notes(row)
    assert "training mean" in age and "“Oslo”" in town


@pytest.mark.parametrize("scale", [1e-300, 1e303])
def test_extreme_numbers_stay_finite(scale):
    scaled = prepared(PEOPLE.assign(income=PEOPLE["income"] * scale), label="hired")
    np.testing.assert_allclose(scaled.train.x, DATASET.train.x, atol=1e-6)
    far = scaled.encoder.encode(PEOPLE[:2].assign(income=[-1.7e308, 1.7e308]))
    np.testing.assert_allclose(np.linalg.norm(far, axis=1), 1, rtol=1e-6)


def test_no_rows_and_missing_columns():
    assert encode(PEOPLE[:0]).shape == (0, DATASET.features)
    with pytest.raises(InputError, match=r"2 columns.*“age”, “town”"):
        encode(PEOPLE.drop(columns=["age", "town"]))
