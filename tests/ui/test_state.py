"""What a visitor sets stays set, and belongs to one owner."""

import pytest

import ntk_game as ntk
from ntk_game.export.run_file import run_bytes
from ntk_game.runner.cache import cache
from ntk_game.ui.frame import table_store as tables
from ntk_game.ui.frame.table_store import KEPT_HOURS
from tests.data.tables import people
from tests.ui.tab import Tab

pytestmark = pytest.mark.slow

CSV = people(300).to_csv(index=False)


@pytest.fixture
def uploaded():
    """A tab on Play, with a table whose outcome, threshold and inputs were all chosen."""
    tab = Tab("data").upload("people.csv", CSV)
    return tab.set(label="age", threshold=30, drop=["income"]).press("Train on it")


def roles(tab):
    summary = tab.runner.dataset.summary
    return summary["label"], summary["threshold"], list(summary["left_out"])


ROLES = "age", 30, ["income"]


def test_a_table_keeps_its_roles_through_back_reload_and_other_data(uploaded):
    assert uploaded.link.keys() == {"data", "table"}
    assert (
        roles(uploaded.set(width=128).back()) == ROLES and uploaded.runner.experiment.width == 201
    )
    assert roles(uploaded.reload()) == ROLES
    own = uploaded.controls["data"].value
    assert roles(uploaded.set(data="compas").set(data=own)) == ROLES
    assert roles(uploaded.go("ship")) == ROLES


def test_a_built_in_table_keeps_its_roles_too():
    tab = Tab("data?data=compas").set(group="sex").set(data="loans").set(data="compas")
    assert tab.link == {"data": "compas", "group": "sex"}


def test_a_table_is_private_to_its_browser_and_says_when_it_is_gone(uploaded, clock):
    stranger = uploaded.copy(browser="another")
    clock(3600)
    cache.expire()
    assert roles(uploaded.reload()) == ROLES
    clock(3601 * KEPT_HOURS)
    cache.expire()
    for tab in (stranger, uploaded.reload(), uploaded.copy().go("ship")):
        assert "nothing is trained" in tab.said("warning") and tab.link["data"] == "own"
        assert "people" not in tab.said() and not tab.visitor.playback and "Met" not in tab.said()
    assert "Met" in stranger.set(data="loans").said()


def test_a_released_link_to_own_data_opens_the_latest_table(uploaded):
    assert roles(Tab("play?data=own")) == ROLES


def test_a_drawing_a_saved_run_and_an_upload_stand_side_by_side(uploaded):
    uploaded.go("data", {"source": "draw"}).press("Train on this drawing")
    uploaded.go("saved").upload("run.ntk", run_bytes(ntk.train("compas", steps=300).run))
    assert uploaded.controls["data"].options[4:6] == ["COMPAS", "Adult income"]
    assert len(set(uploaded.controls["data"].options)) == 9


def test_the_oldest_table_goes_with_a_word_and_all_can_be_forgotten(monkeypatch):
    monkeypatch.setattr(tables, "MOST_TABLES", 1)
    tab = Tab("data").upload("first.csv", CSV).upload("second.csv", CSV)
    assert "let go of “first.csv”" in tab.said("info")
    assert not tab.press("Forget my tables").visitor.tables.latest()
    assert "In use: **Loan applicants" in tab.said()


def test_a_bad_saved_run_or_file_costs_nothing(uploaded):
    assert "not a saved run" in uploaded.go("saved").upload("people.csv", CSV).said("error")
    assert "is empty" in uploaded.go("data").upload("empty.csv", " ").said("error")
    assert roles(uploaded.go("play")) == ROLES
    assert not uploaded.go("data").said("error")


def test_a_saved_run_sets_up_only_the_pages_of_one_run():
    trained = ntk.train("compas", steps=300, width=16, batch_size=4)
    tab = Tab("play?width=64").go("saved").upload("run.ntk", run_bytes(trained.run))
    assert tab.runner.experiment == trained.experiment.replace(data="own")
    assert tab.go("ship").runner.experiment == trained.experiment.replace(data="own")
    assert tab.go("poster").link.keys() == {"data", "table"}
    assert "quote the paper" in tab.go("ship", tab.link | {"section": "table", "seeds": 1}).said()


def test_only_data_width_radius_kappa_and_seed_follow():
    query = "data=orchards&width=16&radius=3&kappa=3&seed=2"
    tab = Tab(f"play?{query}&steps=300&constraint=recall&changes=200:kappa:0.1")
    chosen = tab.link
    assert tab.go("poster").link == dict(part.split("=") for part in query.split("&"))
    assert "Width m = 16 is not used here" in tab.go("mechanism").said("caption")
    assert tab.go("play").link == chosen


def test_a_page_that_cannot_use_what_follows_says_so_and_works():
    tab = Tab("play?data=compas&steps=1&width=65536").go("poster")
    assert "Width m = 65536 was not taken along" in tab.said("info")
    assert tab.link == {"data": "compas"} and not tab.said("warning", "error")
    assert tab.go("play").link["width"] == "65536"


def test_training_on_the_data_pages_default_chooses_it():
    assert Tab("data").press("Train on it").go("ship").runner.experiment.data == "loans"


def test_back_returns_to_a_bare_address_at_once():
    tab = Tab("play").set(kappa=0.1).back()
    assert tab.link == {} and tab.controls["kappa"].value == 1
    assert tab.go("ship").link == {}


def test_a_second_click_may_carry_the_address_from_before_the_first():
    tab = Tab("play?steps=300").set(kappa=0.1)
    tab.app.query_params = {"steps": "300"}
    assert tab.set(radius=3).link == {"radius": "3", "kappa": "0.1", "steps": "300"}


def test_a_level_belongs_to_its_constraint():
    def limits():
        return [metric.limit for metric in tab.runner.begin().task.metrics]

    tab = Tab("ship?data=loans&steps=100&constraint=recall&target=0.95")
    tab.set(constraint=["recall", "churn"])
    assert limits() == [0.95, 0.05]
    tab.set(target_churn=0.2)
    assert limits() == [0.95, 0.2]
    tab.set(constraint=["churn"]).set(constraint=["kl"])
    assert limits() == [0.002]


def test_a_fork_outlasts_other_changes_and_goes_only_with_a_word():
    tab = Tab("play?steps=1000").scrub(100).set(kappa=0.1)
    assert tab.set(width=128).link == {
        "width": "128",
        "steps": "1000",
        "changes": "500:kappa:0.1",
        "at": "500",
        "tried": "201",
    }
    assert tab.scrub(50).controls["kappa"].value == 1
    assert "changes" not in tab.scrub(200).set(kappa=3).link
    assert "κ to 0.1 at step 500 is gone" in tab.said("info")


def test_a_control_that_moves_while_paused_at_the_start_stays_there():
    assert Tab("play?steps=300&at=0").set(kappa=3).link["at"] == "0"


def test_a_pin_keeps_its_data():
    tab = Tab("play?data=compas&steps=300&panel=compare").press("Pin this run")
    before = tab.app.dataframe[0].value
    assert "On **COMPAS**" in tab.set(data="loans", width=16).press("Pin this run").said()
    assert tab.app.dataframe[0].value.equals(before) and "On **Loan applicants**" in tab.said()
    assert tab.press("Open A").runner.experiment == ntk.Experiment(steps=300)


def test_a_released_pin_means_the_links_data_and_no_pin_names_a_file():
    tab = Tab("play?panel=compare&data=orchards&width=8&pins=kappa%3D0%26steps%3D300")
    assert tab.link["pins"] == "data=orchards&kappa=0&steps=300"
    tab = Tab(f"play?steps=300&panel=compare&pins=data%3D{__file__}")
    assert "data cannot be" in tab.said("warning")


def test_forgetting_takes_a_tables_runs_out_of_the_cache(uploaded):
    table = uploaded.runner.table
    assert any(key[0] is table for key in cache._results)
    uploaded.go("data").press("Forget my tables")
    assert not any(key[0] is table for key in cache._results)
