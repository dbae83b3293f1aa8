"""A page as a tree. Each fork reads one setting from the link, and each leaf is a whole screen.

So the site's script decides nothing: it follows the link to a leaf, and shows what is there.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from ntk_game.charts.to_plotly import Json
from ntk_game.runner.pool import Job
from ntk_game.settings import as_text

T = TypeVar("T")

Node = Json | Job
"""A fork, a screen, the file that holds a node, or the work that will give one."""


def link_text(values: Mapping[str, Any]) -> dict[str, str | None]:
    """Settings as a link writes them. None takes one out of the link."""
    return {
        name: None if value is None or value is False or value == () else as_text(value)
        for name, value in values.items()
    }


def fork(setting: str, values: Iterable[T], default: T, branch: Callable[[T], Node]) -> Json:
    """A branch for each value. None stands for a link that does not have the setting."""

    def key(value: T) -> str:
        return "" if value is None else as_text(value)

    branches = {key(value): branch(value) for value in values}
    return {"setting": setting, "default": key(default), "branches": branches}


def fork_on_hidden(control: str, branch: Callable[[bool], Node]) -> Json:
    """A branch for links that hide this control, and one for those that do not."""
    return fork(f"hide {control}", (False, True), False, branch)


def jobs_in(tree: Json) -> list[tuple[Json, str]]:
    """Where each piece of work hangs: the branches of its fork, and its key among them."""
    found: list[tuple[Json, str]] = []
    for key, node in tree.get("branches", {}).items():
        found += [(tree["branches"], key)] if isinstance(node, Job) else jobs_in(node)
    return found


class Choice(NamedTuple):
    """One position of a control, and what it does to the link."""

    label: str
    changes: dict[str, str | None]
    is_chosen: bool = False


class Control(NamedTuple):
    """A slider or a row of buttons, as the templates read it."""

    setting: str
    title: str
    help: str
    choices: list[Choice]

    @classmethod
    def of(cls, setting: str, declared: Any, labels: Mapping[Any, str], value: Any) -> "Control":
        """One that only sets its setting. ``declared`` is that setting's field."""
        choices = [
            Choice(label, link_text({setting: each}), each == value)
            for each, label in labels.items()
        ]
        return cls(setting, declared.title, declared.description, choices)


def number_labels(stops: Iterable[float]) -> dict[float, str]:
    """For a slider."""
    return {stop: f"{stop:,.10g}" for stop in stops}
