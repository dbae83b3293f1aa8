"""How long work reports its progress, and a bar for terminals and notebooks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

Progress = Callable[[float, str], None]
"""Told the share of the work that is done and what is going on. It may raise to stop the work."""


def silent(share: float, text: str) -> None:
    """The `Progress` that shows nothing."""


@contextmanager
def progress_bar(shown: bool = True) -> Iterator[Progress]:
    """It goes to standard error, and appears only once the work has lasted a second."""
    layout = "{desc} {percentage:3.0f}% {bar} {remaining} left"
    with tqdm(total=1.0, delay=1, leave=False, disable=not shown, bar_format=layout) as bar:

        def update(share: float, text: str) -> None:
            bar.set_description_str(text, refresh=False)
            bar.update(min(share, 0.999) - bar.n)

        yield update
