"""What runs inside a worker process. It imports little, so that its priority drops at once."""

import os
import pickle
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

import psutil

NEWS_SECONDS = 0.05
NICENESS = 10
"""A tenth of a busy core, so that long work still ends while a class plays."""


class Post(NamedTuple):
    """What a worker keeps between jobs."""

    table: Any
    news: Any
    """A queue to the server, of (job, share done, text)."""
    stop: Any
    """An event, which the server sets when it no longer wants the work."""
    server: int
    """Its process id."""


_post: list[Post] = []


def set_up(table: bytes, news: Any, stop: Any, server: int) -> None:
    """Threads inherit their priority, so the table and its libraries are loaded only after that."""
    if psutil.WINDOWS:
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)
    from ntk_game.runtime import configure_jax, spare_the_collector

    configure_jax()
    spare_the_collector()
    news.cancel_join_thread()
    _post.append(Post(pickle.loads(table), news, stop, server))


def work_on(job: int, work: Callable[[Any], Any], settings: dict[str, Any]) -> Any:
    """``work`` with a runner that has these settings, and the table of this process."""
    from ntk_game.runner.runner import Runner

    (post,) = _post
    last_told = 0.0

    def progress(share: float, text: str) -> None:
        nonlocal last_told
        if not psutil.pid_exists(post.server):
            os._exit(1)
        if post.stop.is_set():
            raise CancelledError
        if time.monotonic() > last_told + NEWS_SECONDS:
            last_told = time.monotonic()
            post.news.put((job, share, text))

    return work(Runner(table=post.table, progress=progress, **settings))
