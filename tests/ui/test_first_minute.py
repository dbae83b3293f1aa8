"""Play's picks, dots and further charts, and the story, one step off the default path."""

from tests.ui.tab import Tab

SMALL = "play?width=8&steps=300"


def test_widths_leave_dots_until_the_data_changes():
    tab = Tab(SMALL).set(width=16).set(width=4).set(width=16)
    assert tab.link["tried"] == "8,16,4"
    assert tab.back().link["tried"] == "8,16"
    assert tab.set(kappa=0.1).link["tried"] == "8,16"
    assert "tried" not in tab.set(data="orchards").link


def test_a_released_link_to_a_further_chart_opens_with_it_chosen():
    tab = Tab(f"{SMALL}&show_orbit=true&show_surrogates=true")
    assert tab.controls["more_charts"].value == ["show_orbit", "show_surrogates"]
    tab.set(more_charts=["show_prices"])
    assert tab.link == {"width": "8", "steps": "300", "show_prices": "true"}
    assert "more_charts" not in Tab(f"{SMALL}&hide=more").controls


def test_what_to_try_suits_the_run_and_the_controls_that_are_there():
    assert "to 0" in Tab(SMALL).said()
    assert "then raise" in Tab(f"{SMALL}&kappa=0").said()
    assert "then change its" in Tab(f"{SMALL}&constraint=none").said()
    assert "watch it learn." in Tab(f"{SMALL}&hide=kappa,width").said()


def test_a_row_that_is_not_there_is_named():
    assert "no row 99,999" in Tab(f"{SMALL}&person=99999").said("info")


def test_the_story_keeps_its_place_in_the_link_and_leaves_play_alone():
    tab = Tab(SMALL).go("story", {"step": "6"}).set(width=32.0).press("Next")
    assert tab.link == {"tried": "8,32", "step": "7"}
    assert tab.copy().screen == tab.screen
    assert tab.go("play").link == {"width": "8", "steps": "300"}


def test_a_slip_in_a_link_to_the_story_costs_only_itself():
    tab = Tab("story?step=4&value=7")
    assert "value cannot be 7 in step 4" in tab.said("error")
    assert tab.link == {"step": "4"}
    assert Tab("story?value=0.1&step=4").link == {"step": "4", "value": "0.1"}
