"""Upload or draw data, say what its columns mean, and see how it was read."""

from ntk_game.ui.data.drawing import show_drawing
from ntk_game.ui.data.source import (
    Source,
    source_switch,
)
from ntk_game.ui.data.upload_view import DEFAULT_DATA, show_upload
from ntk_game.ui.frame.page import open_page

page = open_page(
    "Your data",
    "Bring a table or draw some points, and the other pages will train on them.",
    Source,
    defaults={"data": DEFAULT_DATA},
    trains=False,
)
if source_switch(page) == "draw":
    show_drawing(page)
else:
    show_upload(page)
