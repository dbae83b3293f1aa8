"""Whether a number that a student typed is the one on their screen."""

import re
import unicodedata
from math import floor, isfinite, log10

from ntk_game.lessons.formula import Measured

_NUMBER = re.compile(r"(?<![\w.,])-?(?:\d[\d.,]*\d|[.,]?\d+)(?:e[+-]?\d+)?")
_SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴-⁹]+")
_TIMES_TEN = re.compile(r"\s*[x×*·]\s*10\s*(?:\^|\*\*)\s*\(?([+-]?\d+)\)?")


def _meanings(text: str) -> list[float] | None:
    """What it may mean, since a comma marks thousands or decimals. None unless it is one number."""
    text = _SUPERSCRIPT.sub(r"^\g<0>", text)
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    text = _TIMES_TEN.sub(r"e\1", text)
    numbers = _NUMBER.findall(text)
    if len(numbers) != 1:
        return None
    (typed,) = numbers
    spellings = []
    if "," not in typed or re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", typed):
        spellings.append(typed.replace(",", ""))
    if "." not in typed:
        spellings.append(typed.replace(",", "."))
    return [float(each) for each in spellings if each.count(".") < 2] or None


def _last_digit(right: Measured) -> float:
    """The worth of the last digit that the screen shows."""
    if right.unit != "number":
        return 0.001
    size = abs(right.value)
    if 10 <= size < 10_000:
        return 1
    return 10.0 ** (floor(log10(size)) - 1) if size else 0


def is_right(text: str, right: Measured, leeway: float = 0) -> bool | None:
    """None if ``text`` is not one number. A share may be typed as 84.3, 84.3% or 0.843."""
    meanings = _meanings(text)
    if meanings is None:
        return None
    if not isfinite(right.value):
        return False
    if right.unit != "number":
        fractions = [] if re.search("%|p", text.casefold()) else meanings
        meanings = [*fractions, *(each / 100 for each in meanings)]
    allowed = max(_last_digit(right), leeway * abs(right.value))
    return any(abs(each - right.value) <= allowed for each in meanings)
