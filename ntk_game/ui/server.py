"""What the server does besides pages: serve plotly.js, get ready, and give memory back."""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from streamlit import runtime

from ntk_game.analysis.bench import Bench
from ntk_game.data.limits import MAX_BYTES
from ntk_game.experiment import Experiment
from ntk_game.figures.boundary import boundary_layers
from ntk_game.ui.playback import Playback

LANDING = {"data": "loans"}
"""Where the Play page's experiment differs from `Experiment`'s defaults."""
TIDY_SECONDS = 20

# Streamlit's web server would pass any upload over 1 MB through a temporary file.
MultiPartParser.spool_max_size = 2 * MAX_BYTES


async def _plotly(request: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "max-age=86400"})


ROUTES = [Route("/plotly.min.js", _plotly)]


def _get_ready() -> None:
    """Compute the landing page's run while the first browser is still loading."""
    playback = Playback.open(Bench.of(Experiment(**LANDING)), None)
    playback.work(playback.end, seconds=10)
    boundary_layers(playback.run, -1)


async def _tidy() -> None:
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        # Streamlit drops a closed tab's session only when its store is next looked at, and has no
        # public way to look. A table and its cached runs refer to each other, so collect too.
        runtime.get_instance()._session_mgr.list_sessions()
        gc.collect()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    gc.freeze()  # the libraries' own objects never die, and scanning them would stall every viewer
    threading.Thread(target=_get_ready).start()
    tidying = asyncio.create_task(_tidy())
    yield
    tidying.cancel()
