"""HTML from the templates in assets/site/, and from Markdown."""

import tomllib
from functools import cache, lru_cache
from typing import Any

import jinja2
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ntk_game.lessons.terms import with_terms
from ntk_game.resources import ASSETS, ROOT


def _mathematics(formula: str, options: dict[str, Any]) -> str:
    return convert(formula, display="block" if options["display_mode"] else "inline")


@cache
def _parser(allows_html: bool) -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": allows_html})
    return parser.use(dollarmath_plugin, allow_space=False, renderer=_mathematics)


@lru_cache(maxsize=1024)
def markdown(text: str) -> Markup:
    """Any HTML in it stays text."""
    return Markup(_parser(allows_html=False).render(text))


def _inline(text: str) -> Markup:
    return Markup(_parser(allows_html=False).renderInline(text))


@lru_cache(maxsize=256)
def _explained(text: str) -> Markup:
    """Our own Markdown, in which the glossary's terms explain themselves."""
    return Markup(_parser(allows_html=True).render(with_terms(text)))


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS / "site"),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"markdown": markdown, "inline": _inline, "explained": _explained}
    return environment


def render(template: str, /, **values: Any) -> str:
    """Fill in ``assets/site/TEMPLATE.html``. Text is escaped."""
    return _templates().get_template(f"{template}.html").render(values)


def theme_style() -> str:
    """The app's colours, under the names by which Streamlit gives them to a style sheet."""
    theme = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text("utf-8"))["theme"]
    variables = {"base-radius": theme["baseRadius"]}
    for name, light in theme["light"].items():
        words = "".join(f"-{letter.lower()}" if letter.isupper() else letter for letter in name)
        variables[words] = f"light-dark({light}, {theme['dark'][name]})"
    declared = "".join(f"--st-{name}: {value};" for name, value in variables.items())
    return f":root {{ {declared} font-size: {theme['baseFontSize']}px; }}\n"
