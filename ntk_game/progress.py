"""A progress bar for terminals and notebooks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar(shown: bool = True) -> Iterator[Callable[[float, str], None]]:
    """It goes to standard error, and appears only once the work has lasted a second."""
    layout = "{desc} {percentage:3.0f}% {bar} {remaining} left"
    with tqdm(total=1.0, delay=1, leave=False, disable=not shown, bar_format=layout) as bar:

        def update(share: float, text: str) -> None:
            bar.set_description_str(text, refresh=False)
            bar.update(min(share, 0.999) - bar.n)

        yield update
