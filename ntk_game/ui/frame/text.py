"""Keep text from being read as Markdown."""

import re

from ntk_game.wording import not_markdown


def plain(text: object) -> str:
    """Escape text for any Streamlit label or message. Use it on whatever may hold users' words."""
    # The invisible joiner stops addresses from becoming links, and :words: from becoming icons.
    escaped = not_markdown(text)
    return re.sub(r"(\\[:@](?=\S)|(?<=www)\\\.)", "\u2060\\1\u2060", escaped, flags=re.IGNORECASE)


def bullets(sentences: list[str]) -> str:
    """A Markdown list of plain sentences."""
    return "\n".join(f"- {plain(sentence)}" for sentence in sentences)
