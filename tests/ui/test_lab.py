"""The two linearization pages, whose sections have defaults of their own."""

from tests.ui.tab import Tab


def test_the_lab_opens_on_training_and_each_added_move_explains_itself():
    tab = Tab("lab")
    assert "times the" not in tab.said("markdown")
    tab.set(directions=["trained", "searched"])
    assert "which is the case that Proposition 8 bounds" in tab.said("markdown")
    assert "--directions=trained,searched" in tab.app.code[1].value

    # These three are the study's own default, and must still outlast a reload.
    tab.set(directions=["trained", "random", "worst"]).reload()
    assert tab.controls["directions"].value == ["trained", "random", "worst"]
    assert tab.set(directions=[]).controls["directions"].value == ["trained", "random", "worst"]


def test_a_section_has_its_own_defaults_and_a_link_can_override_them():
    tab = Tab("lab").set(section="laziness")
    assert (tab.runner.experiment.steps, tab.controls["widths"].value) == (
        10_000,
        "16,64,201,1024,4096",
    )
    assert "is not lazy" in tab.said("markdown")
    assert tab.set(section="width").runner.experiment.steps == 200

    # 200 steps are the default of the page, but not of this section.
    tab = Tab("lab?section=laziness&steps=200&widths=8,16&seeds=1&alphas=4").reload()
    assert "after 200 steps" in tab.said("caption")


def test_the_pair_keeps_the_visitors_data_and_offers_the_bread():
    tab = Tab("mechanism?section=turning&data=compas&steps=100")
    assert tab.runner.experiment.data == "compas"
    assert tab.press("Try the bread").runner.experiment.data == "bread"
    assert "at α = 0.3" in tab.said("markdown")
