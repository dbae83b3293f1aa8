"""A class without browsers. Each student speaks Streamlit's protocol, as a phone in a room does."""

import asyncio
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


class Student:
    def __init__(self, socket, code):
        self.socket, self.code = socket, code
        self.page_hash, self.buttons = "", {}
        self.has_ballot = asyncio.Event()
        self.asking = None
        self.listening = asyncio.create_task(self.listen())

    @classmethod
    async def join(cls, address, code):
        with urllib.request.urlopen(f"{address}/room") as page:
            cookies = [each.partition(";")[0] for each in page.headers.get_all("Set-Cookie")]
        stream = address.replace("http", "ws", 1) + "/_stcore/stream"
        headers = {"Cookie": "; ".join(cookies)}
        student = cls(await connect(stream, additional_headers=headers, proxy=None), code)
        await student.send()
        await student.has_ballot.wait()
        return student

    async def listen(self):
        async for raw in self.socket:
            message = ForwardMsg.FromString(raw)
            self.page_hash = message.navigation.page_script_hash or self.page_hash
            button = message.delta.new_element.button
            if "vote_" in button.id:
                self.buttons[button.label] = button.id, message.delta.fragment_id
            if message.HasField("auto_rerun"):
                if self.asking:
                    self.asking.cancel()
                self.asking = asyncio.create_task(self.keep_asking(message.auto_rerun))
            if message.HasField("script_finished") and self.buttons:
                self.has_ballot.set()

    async def keep_asking(self, rerun):
        while True:
            await asyncio.sleep(rerun.interval)
            await self.send(fragment=rerun.fragment_id)

    async def send(self, button="", fragment=""):
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.page_script_hash = "room", self.page_hash
        state.query_string, state.fragment_id = f"room={self.code}", fragment
        if button:
            state.widget_states.widgets.add(id=button, trigger_value=True)
        await self.socket.send(message.SerializeToString())

    async def vote(self, choice, delay):
        await asyncio.sleep(delay)
        await self.send(*list(self.buttons.values())[choice])

    async def leave(self):
        self.asking.cancel()
        self.listening.cancel()
        await self.socket.close()


def vote_at_once(teacher, address, code, choices):
    """Each student joins, and then all vote within a second. ``choices`` count from 0.

    Gives the seconds from the last vote until the teacher's page has counted them all.
    """
    counted = Event()

    async def take_part():
        students = [await Student.join(address, code) for _ in choices]
        await asyncio.gather(
            *(each.vote(choices[n], n / len(choices)) for n, each in enumerate(students))
        )
        voted = time.perf_counter()
        await asyncio.to_thread(counted.wait)
        for student in students:
            await student.leave()
        return voted

    with ThreadPoolExecutor(1) as thread:
        voting = thread.submit(asyncio.run, asyncio.wait_for(take_part(), 180))
        try:
            everyone = f"{len(choices)} of {len(choices)} have answered"
            teacher.wait_for_function(
                "text => document.body.innerText.includes(text)", arg=everyone
            )
            seen = time.perf_counter()
        finally:
            counted.set()
        return seen - voting.result()
