"""A class on one laptop: simulated viewers on loopback, each training a run of their own.

A viewer speaks Streamlit's protocol and follows the player's rule: show ten frames a second, and
ask for more when fewer than fifteen are left. Every scenario ends by itself after a fixed time.
"""

import asyncio
import json
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.tables import write_table
from tests.browser.harness import chromium, serve

PLAY_SECONDS = 15
AHEAD = 30
RETRY_SECONDS = 3
SETTINGS = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "5", "NTK_GAME_PREPARE": "0"}
UPLOAD = "uploads 500,000 rows"
SCENARIOS = [
    (30, "loans", ""),
    (60, "loans", ""),
    (120, "loans", ""),
    (30, "compas", ""),
    (30, "loans", "/?data=adult&width=16384"),
    (30, "loans", "/lab?widths=16384,32768,65536&seeds=16"),
    (30, "loans", UPLOAD),
]
"""Viewers, their data, and the link of one more visitor who asks for heavy work meanwhile."""


class Viewer:
    def __init__(self, socket: ClientConnection, link: str) -> None:
        self.socket = socket
        self.page, _, self.query = link.lstrip("/").partition("?")
        self.asked = 0.0
        self.frames: set[int] = set()
        self.run: dict[str, Any] = {}
        self.cursor = self.requests = 0
        self.component = self.fragment = self.page_hash = ""
        self.answered = asyncio.Event()
        self.listener = asyncio.create_task(self.listen())

    async def listen(self) -> None:
        async for raw in self.socket:
            message = ForwardMsg.FromString(raw)
            self.page_hash = message.navigation.page_script_hash or self.page_hash
            player = message.delta.new_element.bidi_component
            if player.bytes:
                self.component = player.id
                self.fragment = message.delta.fragment_id
                self.run = json.loads(player.bytes)
                self.frames |= set(map(int, self.run["frames"]))
                if self.run["answers"] in (None, self.requests):
                    self.answered.set()

    async def send(self, pull: dict[str, Any] | None = None) -> None:
        message = BackMsg()
        state = message.rerun_script
        state.query_string = self.query
        state.page_name = self.page
        if pull:
            state.fragment_id = self.fragment
            state.page_script_hash = self.page_hash
            state.widget_states.widgets.add(
                id=f"$$STREAMLIT_INTERNAL_KEY_{self.component}__events",
                json_trigger_value=json.dumps([{"event": "pull", "value": pull}]),
            )
        self.answered.clear()
        await self.socket.send(message.SerializeToString())

    async def ask(self, wanted: list[int], playing: bool = True, action: str | None = None) -> None:
        self.requests = self.requests + 1
        self.asked = time.perf_counter()
        place = {"token": self.run["token"], "cursor": self.cursor, "playing": playing}
        await self.send(
            {"number": self.requests, "rate": 10, "wanted": wanted, "action": action, **place}
        )

    async def play(self, delay: float) -> tuple[float, float]:
        """Frames a second, and the seconds until the server confirms Pause."""
        await asyncio.sleep(delay)
        began = time.perf_counter()
        for tick in range(1, 10 * PLAY_SECONDS + 1):
            missing = [f for f in range(self.cursor, self.cursor + AHEAD) if f not in self.frames]
            if self.answered.is_set() or time.perf_counter() > self.asked + RETRY_SECONDS:
                if missing and missing[0] < self.cursor + AHEAD // 2:
                    await self.ask(missing)
                elif self.run["page_is_stale"]:
                    await self.ask([], action="refresh page")
            await asyncio.sleep(began + tick / 10 - time.perf_counter())
            self.cursor += self.cursor + 1 in self.frames
        paused = time.perf_counter()
        await self.ask([], playing=False)
        await self.answered.wait()
        return self.cursor / (paused - began), time.perf_counter() - paused

    async def hurry(self) -> None:
        """Ask for the end of the run again and again, as Skip to end does."""
        await self.send()
        for _ in range(2000):
            await self.answered.wait()
            self.cursor = self.run["end"]
            await self.ask([self.cursor], playing=False)


def _upload(address: str, file: Path) -> None:
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"{address}/data")
        page.locator('input[type="file"]').set_input_files(file)
        page.wait_for_url("**data=own*", timeout=100_000)


async def _lesson(address: str, count: int, data: str, heavy: str, file: Path) -> np.ndarray:
    async def join(link: str) -> Viewer:
        stream = address.replace("http", "ws") + "/_stcore/stream"
        return Viewer(await connect(stream, max_size=None, compression=None, proxy=None), link)

    viewers = []
    for index in range(count):
        viewers.append(await join(f"/?data={data}&seed={1 + index}&at=50"))
        await viewers[-1].send()
        await viewers[-1].answered.wait()
    playing = asyncio.gather(*(viewer.play(index / count) for index, viewer in enumerate(viewers)))
    if heavy == UPLOAD:
        await asyncio.to_thread(_upload, address, file)
    elif heavy:
        viewers.append(await join(heavy))
        burden = asyncio.create_task(viewers[-1].hurry())
        playing.add_done_callback(lambda _: burden.cancel())
    found = await playing
    for viewer in viewers:
        await viewer.socket.close()
        with suppress(Exception):
            await viewer.listener
    return np.array(found)


def measure() -> list[dict[str, Any]]:
    rows = []
    folder = tempfile.TemporaryDirectory()
    write_table(500_000, "csv", file := Path(folder.name) / "large.csv")
    for count, data, heavy in SCENARIOS:
        with serve(env=SETTINGS) as (address, process):
            server = psutil.Process(process.pid)
            lesson = _lesson(address, count, data, heavy, file)
            rates, pauses = asyncio.run(asyncio.wait_for(lesson, 400)).T
            busy = server.memory_info().rss
            time.sleep(3)
            idle = server.cpu_percent(2)
            rows.append(
                {
                    "viewers": f"{count} on {data}",
                    "one more visitor": heavy,
                    "slowest, frames/s": rates.min(),
                    "slowest Pause reply, s": pauses.max(),
                    "memory, MB": busy // 10**6,
                    "CPU after closing, %": idle,
                }
            )
    return rows
