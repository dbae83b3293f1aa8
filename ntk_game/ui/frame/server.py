"""What the server does besides pages: serve plotly.js, get ready, and give memory back."""

import asyncio
import ctypes
import functools
import gc
import gzip
import platform
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from math import log
from weakref import WeakSet

import pyarrow
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from streamlit import runtime
from streamlit.runtime.app_session import AppSession

from ntk_game.data.limits import MAX_BYTES
from ntk_game.experiment import Experiment
from ntk_game.resources import plotly_script
from ntk_game.runner.apart import close_idle
from ntk_game.runner.cache import cache, chosen_limit
from ntk_game.runner.runner import Runner
from ntk_game.studies.play.deck import Stage, picture_name
from ntk_game.studies.play.opening import LANDING, PLAY_EXTRAS
from ntk_game.ui.frame.browser import BrowserCookie
from ntk_game.ui.frame.preparing import Chore, NoteLoading, preparer
from ntk_game.ui.player.neighbours import prepare_run

TIDY_SECONDS = 10
SERVER_MEGABYTES = 3000
"""The cache's usual limit here, where it also holds every visitor's uploads."""

_serving = threading.Event()

# Streamlit's web server would pass any upload over 1 MB through a temporary file.
MultiPartParser.spool_max_size = 2 * MAX_BYTES


@functools.cache
def _packed_plotly() -> bytes:
    """Compressed once. Streamlit would do it for each visitor, and make the others wait."""
    return gzip.compress(plotly_script(), 3)


def _plotly(request: Request) -> Response:
    headers = {"Cache-Control": "max-age=86400", "Content-Encoding": "gzip"}
    return Response(_packed_plotly(), headers=headers, media_type="text/javascript")


ROUTES = [Route("/{base_path:path}plotly.min.js", _plotly)]
MIDDLEWARE = [Middleware(BrowserCookie), Middleware(NoteLoading)]


def _get_ready() -> None:
    """Compute the landing page's run and the paper's, so that the first visitor does not."""
    _packed_plotly()
    for experiment in (Experiment(), Experiment(**LANDING)):
        _prepare(experiment, pause=lambda: None)


def _prepare(experiment: Experiment, pause: Callable[[], None], whole: bool = True) -> None:
    runner = Runner.of(experiment)
    stage = Stage([picture_name(runner.begin())], extras=PLAY_EXTRAS)
    prepare_run(runner, stage, pause, whole)


def _other_widths() -> list[Chore]:
    """Each width on the landing page's slider has code of its own to compile."""
    landing = Experiment(**LANDING)
    widths = sorted(Experiment.stops("width"), key=lambda each: abs(log(each / landing.width)))
    return [functools.partial(_prepare, landing.replace(width=m), whole=False) for m in widths]


def is_serving() -> bool:
    """Whether pages are drawn for browsers, and not for a test or a script."""
    return _serving.is_set()


def _take_over_sweeping() -> Callable[[], None]:
    """Gives the function that removes unused files, which Streamlit then no longer calls.

    It sweeps after every run of anyone's script, and a download that was just made survives one
    sweep. In a class it would be gone before its browser could fetch it. No option changes that.
    """
    media = runtime.get_instance().media_file_mgr
    sweep = media.remove_orphaned_files
    media.remove_orphaned_files = lambda: None  # type: ignore[method-assign]
    return sweep


def _free_closed_tabs(sweep: Callable[[], None], known: WeakSet[AppSession]) -> None:
    """Left alone, Streamlit frees a closed tab only when other visitors come and go."""
    # Looking drops the expired ones; there is no public way.
    kept = {each.session for each in runtime.get_instance()._session_mgr.list_sessions()}
    for session in set(known) - kept:
        # A variable of Streamlit's main loop goes on naming the last tab that it served.
        session.session_state.clear()
        session.session_state._new_widget_state.widget_metadata.clear()
        session._fragment_storage.clear()
    known.clear()
    known.update(kept)
    sweep()  # download buttons hold their tables
    cache.expire()
    close_idle()
    gc.collect()  # a closed tab's objects refer to each other
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":  # which keeps freed memory for itself unless asked
        ctypes.CDLL(None).malloc_trim(0)


async def _tidy() -> None:
    sweep = _take_over_sweeping()
    known: WeakSet[AppSession] = WeakSet()
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        _free_closed_tabs(sweep, known)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Get ready before the first visitor, and tidy up every few seconds after that."""
    cache.limit = chosen_limit(SERVER_MEGABYTES)
    _get_ready()
    gc.freeze()  # the libraries' own objects never die, and scanning them would stall every viewer
    tidying = asyncio.create_task(_tidy())
    _serving.set()
    preparer.note_visitor(is_loading=True)  # a browser is about to open
    preparer.start()
    preparer.add(_other_widths())
    yield
    preparer.stop()
    tidying.cancel()
    close_idle(lambda worker: True)
