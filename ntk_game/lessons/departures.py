"""The model, the game and our departures from the paper: one file, for a page and for a doc."""

from collections.abc import Iterator
from functools import cache

from ntk_game.lessons.lesson import Scene
from ntk_game.lessons.text_file import Part, read_toml
from ntk_game.resources import ASSETS


class Passage(Part):
    """A titled piece of background, in Markdown."""

    title: str
    text: str


class Departure(Part):
    """One place where we do not follow the paper as printed."""

    title: str
    where: str
    printed: str
    here: str
    why: str
    demonstration: Scene | None = None

    @property
    def parts(self) -> dict[str, str]:
        """Its three paragraphs, by their headings."""
        return {"As printed": self.printed, "What we do": self.here, "Why": self.why}


class Symbol(Part):
    """An entry of the glossary, with the setting that stands for it."""

    meaning: str
    words: tuple[str, ...] = ()
    """Where one of these is on screen, pointing at it shows the meaning."""
    setting: str | None = None


class Mathematics(Part):
    """The whole of ``assets/departures.toml``."""

    preface: str
    caveat: str
    background: tuple[Passage, ...]
    departures: dict[str, Departure]
    glossary: dict[str, Symbol]

    @property
    def glossary_table(self) -> str:
        """In Markdown."""
        rows = ["| Word or symbol | Meaning | Setting |", "|---|---|---|"]
        for symbol, entry in self.glossary.items():
            setting = f"`{entry.setting}`" if entry.setting else ""
            rows.append(f"| {symbol} | {entry.meaning} | {setting} |")
        return "\n".join(rows)

    def _paragraphs(self) -> Iterator[str]:
        yield "<!-- From assets/departures.toml: ntk-game lessons mathematics > THIS-FILE -->"
        yield from ("# The mathematics", self.preface)
        for passage in self.background:
            yield from (f"## {passage.title}", passage.text)
        yield from ("## Where we depart from the paper", self.caveat)
        for name, departure in self.departures.items():
            yield f"### {departure.title} ({departure.where})"
            yield from (f"**{heading}.** {text}" for heading, text in departure.parts.items())
            if departure.demonstration:
                yield f"See it in the app at `/departures?topic={name}`."
        yield from ("## Glossary", self.glossary_table)

    def as_markdown(self) -> str:
        """The text of ``docs/mathematics.md``."""
        return "\n\n".join(self._paragraphs())


@cache
def mathematics() -> Mathematics:
    """The file, read once."""
    return read_toml(Mathematics, ASSETS / "departures.toml")
