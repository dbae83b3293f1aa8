"""What the server computes while nobody needs it, so that it is there when somebody does."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial

from starlette.types import ASGIApp, Receive, Scope, Send

from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.runner.apart import line
from ntk_game.runner.runner import Runner
from ntk_game.studies.linearization.sweep.options import GridStudy
from ntk_game.studies.registry import all_studies, configure
from ntk_game.studies.reports import fresh_report
from ntk_game.studies.study import Report, Study

SWITCH = "NTK_GAME_PREPARE"
"""With 0 in this environment variable, nothing is prepared."""
QUIET_SECONDS = 0.4
"""The server counts as idle this long after it last answered anyone."""
LOADING_SECONDS = 5
"""And this long after a browser fetched a file or played a run. It may share the computer."""
MOST_CHORES = 40
ASKER = "the server"

Chore = Callable[[Callable[[], None]], object]
"""Its argument is a pause, which it calls between pieces of work. That returns once all is idle."""


class Preparer:
    """One thread for chores, the latest first; and one for the studies."""

    def __init__(self) -> None:
        self._chores: deque[Chore] = deque(maxlen=MOST_CHORES)
        self._has_chores = threading.Event()
        self._busy_until = 0.0
        self._reports: list[Report] = []
        """Held, so that the cache knows them however long they lie unused."""
        self._is_running = False

    def start(self) -> None:
        """Until the process ends."""
        self._is_running = os.environ.get(SWITCH) != "0"
        for work in (self._do_chores, self._prepare_studies) if self._is_running else ():
            threading.Thread(target=work, name="ntk-game-preparing", daemon=True).start()

    def stop(self) -> None:
        """At the next pause."""
        self._is_running = False

    def note_visitor(self, browser_is_busy: bool = False) -> None:
        """Call this whenever someone is being answered."""
        quiet = LOADING_SECONDS if browser_is_busy else QUIET_SECONDS
        self._busy_until = max(self._busy_until, time.monotonic() + quiet)

    def add(self, chores: list[Chore]) -> None:
        """They are done in this order, before any earlier ones."""
        if self._is_running:
            self._chores.extend(reversed(chores))
            self._has_chores.set()

    @property
    def _is_busy(self) -> bool:
        return time.monotonic() < self._busy_until

    def _pause(self) -> None:
        while self._is_running and self._is_busy:
            time.sleep(QUIET_SECONDS / 4)
        if not self._is_running:
            raise CancelledError

    def _do_chores(self) -> None:
        while self._has_chores.wait():
            self._has_chores.clear()
            while self._chores:
                with suppress(InputError, CancelledError):
                    self._pause()
                    self._chores.pop()(self._pause)

    def _give_way(self, study: Study, *_: object) -> None:
        """It stops rather than pauses, since a visitor may need the very run that it has begun."""
        is_in_the_way = line.has_others_than(ASKER) if study.is_long else self._is_busy
        if is_in_the_way or not self._is_running:
            raise CancelledError

    def _prepare_studies(self) -> None:
        """Each at its defaults, which are its page's. The lab's sweeps come with the package."""
        kinds = [kind for kind in all_studies().values() if not issubclass(kind, GridStudy)]
        waiting = deque(sorted(kinds, key=lambda kind: kind.is_long))
        while waiting and self._is_running:
            time.sleep(QUIET_SECONDS / 4)
            kind = waiting.popleft()
            try:
                with suppress(InputError):
                    self._prepare_study(*configure(kind, {}))
            except CancelledError:
                waiting.append(kind)

    def _prepare_study(self, study: Study, experiment: Experiment) -> None:
        self._pause()
        self._give_way(study)
        runner = Runner.of(experiment, progress=partial(self._give_way, study), asker=ASKER)
        report = runner.peek(study) or fresh_report(study, runner)
        self._reports.append(runner.fetch(study, lambda: report))


preparer = Preparer()


class NoteLoading:
    """Tells the preparer that a browser is fetching the page or its scripts."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and "_stcore" not in scope["path"]:
            preparer.note_visitor(browser_is_busy=True)
        await self.app(scope, receive, send)
