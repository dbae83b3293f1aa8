"""Write docs/reference.md from the declarations in the code: python -m docs.write_reference"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ntk_game.experiment import Experiment
from ntk_game.settings import Settings, as_text
from ntk_game.site.options import SiteOptions
from ntk_game.studies.registry import all_studies

PAGE = Path(__file__).with_name("reference.md")

PREFACE = """\
<!-- From the code: python -m docs.write_reference -->

# Settings and studies

One word is the Python argument, the link's parameter, the key in exports and (with hyphens)
the flag.

## Settings of every run
"""


def _allowed(kind: type[Settings], name: str) -> str:
    if choices := kind.choices(name):
        return ", ".join(f"`{choice}`" for choice in choices)
    limits = {
        side: getattr(rule, side)
        for rule in kind.model_fields[name].metadata
        for side in ("ge", "le")
        if hasattr(rule, side)
    }
    return "{ge:,} to {le:,}".format(**limits) if len(limits) == 2 else ""


def _table(kind: type[Settings]) -> Iterator[str]:
    yield "| Name | Meaning | Allowed | Default |"
    yield "|---|---|---|---|"
    for name, field in kind.model_fields.items():
        default = "" if field.default in (None, ()) else f"`{as_text(field.default)}`"
        meaning = f"{field.title}. {field.description}"
        yield f"| `{name}` | {meaning} | {_allowed(kind, name)} | {default} |"


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names) or "none"


def _lines() -> Iterator[str]:
    yield PREFACE
    yield from _table(Experiment)
    yield "\n## The site\n"
    yield "These are flags of [`ntk-game site`](site.md).\n"
    yield from _table(SiteOptions)
    yield "\n## Studies\n"
    yield "Each is `ntk-game study NAME` and `ntk_game.study(NAME)`."
    yield "In a chart's name, N is a number."
    for name, study in all_studies().items():
        yield f"\n### `{name}`\n\n{study.__doc__}\n"
        yield f"- Charts: {_names(study.chart_names)}\n- Tables: {_names(study.table_names)}"
        if defaults := study.experiment_defaults:
            pairs = (f"{setting}={value}" for setting, value in defaults.items())
            yield f"- Its own defaults: {_names(pairs)}"
        if study.model_fields:
            yield ""
            yield from _table(study)


def reference() -> str:
    return "".join(f"{line}\n" for line in _lines())


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
