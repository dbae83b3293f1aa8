"""What a teacher chooses about a site."""

from typing import Annotated, Literal

from pydantic import Field

from ntk_game.settings import Settings, setting
from ntk_game.typed_lists import CommaList, RisingList, SeedList

PageName = Literal["play", "story", "lessons", "lab"]
MOST_STOPS = 16


class SiteOptions(Settings):
    """Play holds a run for each combination of data, play_seeds, widths, radii and caps."""

    pages: CommaList[PageName] = setting(
        ("play", "story", "lessons", "lab"), "Pages", "The first is also index.html.", min_length=1
    )
    data: CommaList[str] = setting(
        ("loans", "compas"),
        "Data",
        "For Play and the lab: built-in data sets, and the paths of tables.",
        min_length=1,
        max_length=8,
    )
    widths: RisingList[int] = setting(
        (8, 32, 201, 1024), "Widths m", "On Play.", min_length=1, max_length=MOST_STOPS
    )
    radii: RisingList[float] = setting(
        (1, 3, 10), "Radii D", "On Play.", min_length=1, max_length=MOST_STOPS
    )
    caps: RisingList[float] = setting(
        (0, 0.03, 0.1, 1), "Caps κ", "On Play.", min_length=1, max_length=MOST_STOPS
    )
    play_seeds: Annotated[SeedList, Field(min_length=1)] = setting(
        (0,), "Seeds of every page", "Play, the story and the lessons hold their runs on each."
    )
    lessons: CommaList[str] = setting((), "Lessons", "By default, all of them.")
    homework: CommaList[str] = setting(
        (), "Lessons set as homework", "Only these get the students' seeds. By default, all do."
    )
    frames: int = setting(
        50, "Frames", "The most moments of a run that are kept, after its start.", ge=1, le=200
    )
    show_rows: bool = setting(
        False,
        "Show rows",
        "Draw people from your own table on its map. Their two inputs, group and outcome are then "
        "in the site's files.",
    )
