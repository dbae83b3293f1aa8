"""Which model ships? Checkpoints, mixtures, Table 1, and what randomness and fairness cost."""

from ntk_game.studies.play.referees import Referees
from ntk_game.studies.selection.candidates import Candidates
from ntk_game.studies.selection.methods.study import Methods
from ntk_game.studies.selection.randomness import Randomness
from ntk_game.studies.selection.table_one import TableOne
from ntk_game.studies.selection.trade_off import TradeOff
from ntk_game.ui.frame.page import open_page
from ntk_game.ui.sections.selection import Section
from ntk_game.ui.sections.selection_pick import show_pick
from ntk_game.ui.sections.selection_studies import (
    show_methods,
    show_randomness,
    show_referees,
    show_table_one,
    show_trade_off,
)

SECTIONS = {
    "choose": show_pick,
    "methods": show_methods,
    "referees": show_referees,
    "table": show_table_one,
    "randomness": show_randomness,
    "trade-off": show_trade_off,
}

page = open_page(
    "Which model ships?",
    "Training leaves a trail of models. The paper ships a **mixture**: each decision draws one. "
    "Averaging their weights gives **one network**, with no coin.",
    Section,
    TableOne,
    Candidates,
    Randomness,
    TradeOff,
    sections={"methods": Methods, "referees": Referees},
)
page.controls("section", buttons=True)
SECTIONS[page.value("section")](page)
