from ntk_game.ui.page import Page


def show_player(page: Page) -> None: ...
