"""What the server does besides pages: it serves plotly.js and gets ready for the first visitor."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route


async def _plotly(request: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "max-age=86400"})


ROUTES = [Route("/plotly.min.js", _plotly)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    yield
