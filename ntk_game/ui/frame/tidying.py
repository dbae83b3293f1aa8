"""Give memory back: that of closed tabs, old results and idle workers."""

import asyncio
import gc
from collections.abc import Callable
from weakref import WeakSet

import pyarrow
from streamlit import runtime
from streamlit.runtime.app_session import AppSession

from ntk_game.runner.apart import close_idle
from ntk_game.runner.cache import cache

TIDY_SECONDS = 10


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
    pyarrow.default_memory_pool().release_unused()  # it is the system's, so not only Arrow's


async def keep_tidy() -> None:
    """Until it is cancelled."""
    sweep = _take_over_sweeping()
    known: WeakSet[AppSession] = WeakSet()
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        _free_closed_tabs(sweep, known)
