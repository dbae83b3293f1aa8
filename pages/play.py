from ntk_game.ui.page import open_page

page = open_page("Play", "x")
page.controls("data", "constraint", "width", "kappa", "seed", "target", "eta_xi", "eliminate_xi")
