"""Mark the glossary's words in a text, so that each can explain itself."""

import html
import re
from functools import cache, lru_cache

from ntk_game.lessons.departures import mathematics
from ntk_game.wording import capitalised


@cache
def _meanings() -> dict[str, str]:
    """By every spelling. A word may start a sentence, but m and M are different symbols."""
    meanings: dict[str, str] = {}
    for entry in mathematics().glossary.values():
        for word in entry.words:
            spellings = {word, capitalised(word)} if len(word) > 2 else {word}
            meanings |= dict.fromkeys(spellings, entry.meaning)
    return meanings


@cache
def _any_word() -> re.Pattern[str]:
    longest_first = sorted(_meanings(), key=len, reverse=True)
    return re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, longest_first))})(?![\w-])")


@lru_cache(maxsize=256)
def with_terms(text: str) -> str:
    """Plain text as HTML, in which the first mention of each term carries its meaning."""
    explained: set[str] = set()

    def marked(word: re.Match[str]) -> str:
        meaning = _meanings()[word[0]]
        if meaning in explained:
            return word[0]
        explained.add(meaning)
        attributes = f'class="term" tabindex="0" data-meaning="{html.escape(meaning)}."'
        return f"<span {attributes}>{word[0]}</span>"

    return _any_word().sub(marked, html.escape(text, quote=False))
