"""Combined groups, weights and held-out rows, chosen on the data page and used on the others."""

import numpy as np

from tests.data.tables import people
from tests.ui.tab import Tab

FRAME = people(300).assign(
    times=np.resize([1, 2, 3, 4], 300), part=np.repeat(["train", "validation", "test"], 100)
)


def test_the_choices_reach_the_other_pages_and_outlast_a_reload():
    tab = Tab("data").upload("people.csv", FRAME.to_csv(index=False))
    tab.set(label="hired").set(group="sex").set(combined=["town"]).set(test_share=0.1)
    tested = sum(round(0.1 * size) for size in FRAME.groupby(["sex", "town", "hired"]).size())
    assert f"into {300 - tested} training and {tested} test rows" in tab.said("caption")
    tab.set(weight="times").set(split="part")
    assert "100 training, 100 validation and 100 test rows" in tab.said("caption")

    tab.go("ship").reload()
    dataset = tab.runner.dataset
    assert dataset.groups[0] == "F & Genève"
    assert dataset.train.weight.sum() == 250
    assert "on the validation rows" in tab.said("markdown")

    tab.go("data").set(split=None).set(combined=[])
    assert tab.runner.dataset.groups == ("F", "M")
    assert "210 training and 90 test rows" in tab.said("caption")


def test_a_faulty_choice_leaves_the_controls_to_mend_it():
    tab = Tab("data?data=compas&test_share=0.7").set(validation_share=0.4)
    assert "no rows to train on" in tab.said("warning")
    assert "has no number in rows 1, 2" in tab.set(weight="race").said("error")
    assert not tab.set(weight=None).said("error")
