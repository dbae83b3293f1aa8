"""Where the app's files are: inside the package in a wheel, beside it in a checkout."""

from functools import cache
from importlib.resources import files
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent
ASSETS = ROOT / "assets"


def script(page: str) -> Path:
    """A page's file in pages/."""
    return ROOT / "pages" / f"{page}.py"


@cache
def web_file(name: str) -> str:
    """The text of a script, style sheet or drawing in assets/web/."""
    return (ASSETS / "web" / name).read_text("utf-8")


def plotly_script() -> bytes:
    """The plotly.js that comes with the Python package."""
    return (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
