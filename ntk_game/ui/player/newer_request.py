"""Streamlit keeps a tab's next request, such as Pause, behind the fragment that is running."""

from collections.abc import Callable

from streamlit.runtime.scriptrunner import get_script_run_ctx


def watch_for_newer_request() -> Callable[[], bool]:
    """Gives a function by which any thread can tell whether this tab has sent another."""
    context = get_script_run_ctx()
    assert context and context.script_requests
    requests = context.script_requests
    return lambda: requests._state.name != "CONTINUE"  # there is no public way
