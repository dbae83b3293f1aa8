"""What the server does besides pages: serve plotly.js, get ready, and start its chores."""

import asyncio
import functools
import gc
import gzip
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from math import log

from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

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
from ntk_game.ui.frame.tidying import keep_tidy
from ntk_game.ui.player.neighbours import prepare_run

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


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Get ready before the first visitor, and tidy up every few seconds after that."""
    cache.limit = chosen_limit(SERVER_MEGABYTES)
    _get_ready()
    gc.freeze()  # the libraries' own objects never die, and scanning them would stall every viewer
    tidying = asyncio.create_task(keep_tidy())
    _serving.set()
    preparer.note_visitor(browser_is_busy=True)  # a browser is about to open
    preparer.start()
    preparer.add(_other_widths())
    yield
    preparer.stop()
    tidying.cancel()
    close_idle(lambda worker: True)
