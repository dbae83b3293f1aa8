"""Fonts for users' names in any script, from those that are installed."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from matplotlib import font_manager

USUAL_FAMILY = "DejaVu Sans"


class Fonts(NamedTuple):
    """What a picture's text is set in."""

    families: list[str]
    """Each letter is drawn in the first of these that has it."""
    lacking: frozenset[str]
    """The letters that no installed font has."""


@lru_cache(32)
def fonts_for(letters: frozenset[str]) -> Fonts:
    """The usual font, and as few others as it takes to draw these letters."""
    families = [USUAL_FAMILY]
    lacking = _lacking(USUAL_FAMILY, frozenset(filter(str.isprintable, letters)))
    for family in _installed() if lacking else ():
        rest = _lacking(family, lacking)
        if rest != lacking:
            families.append(family)
            lacking = rest
        if not lacking:
            break
    return Fonts(families, lacking)


def _installed() -> list[str]:
    """Sans-serif first. Matplotlib's last resort is what draws the boxes."""
    fonts = font_manager.fontManager.ttflist
    regular = (font for font in fonts if (font.style, font.weight) == ("normal", 400))
    names = {font.name for font in regular if "Last Resort" not in font.name}
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))


def _lacking(family: str, letters: frozenset[str]) -> frozenset[str]:
    with suppress(OSError, RuntimeError, ValueError):  # a font that cannot be drawn has no letters
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        font = font_manager.get_font(path)
        return frozenset(letter for letter in letters if not font.get_char_index(ord(letter)))
    return letters
