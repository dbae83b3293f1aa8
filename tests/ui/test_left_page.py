"""A browser may still send the controls of a page that it has just left."""

from ntk_game.ui.frame import choices
from ntk_game.ui.frame.address import PageSettings
from ntk_game.ui.frame.visitor import Visitor


def test_a_control_of_the_page_before_leaves_this_address_alone(monkeypatch):
    me = Visitor("a browser", path="")
    monkeypatch.setattr(choices, "visitor", lambda: me)
    play = choices.Choices(PageSettings(), trains=False)
    play.choose(width=16)
    assert me.link == {"width": "16"}
    me.path, me.link = "lessons", {}
    play.choose(radius=3)
    assert me.link == {}
    assert me.carried == {"width": "16"}
