"""Jobs on a Dask cluster. Only this module needs Dask."""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from ntk_game.errors import InputError
from ntk_game.progress import silent
from ntk_game.runner.cache import cache
from ntk_game.runner.pool import Workers
from ntk_game.runner.runner import Runner
from ntk_game.runtime import versions
from ntk_game.wording import typed

CONNECT_SECONDS = 10
QUEUED_PER_THREAD = 3
SAME_VERSIONS = "Install the same versions on the workers as here."


class _SharedRunner(WorkerPlugin):
    """One request's runner. The scheduler hands it to every worker, also to one that restarts."""

    def __init__(self, runner: Runner) -> None:
        self.name = f"ntk-game-{uuid.uuid4().hex}"
        self.runner = replace(runner, progress=silent)
        self.versions = versions()

    def check_versions(self) -> None:
        """On a worker: refuse if it could compute other numbers than we would."""
        for name, version in versions().items():
            if version != self.versions[name]:
                raise InputError(
                    f"A worker has {name} {version}, and this computer has {self.versions[name]}. "
                    + SAME_VERSIONS
                )

    def teardown(self, worker: object) -> None:
        """On a worker: let go of the table, and of all that was computed from it."""
        cache.forget(self.runner.table)


def _work_remotely(plugin: str, work: Callable[[Runner], Any]) -> Any:
    shared = get_worker().plugins[plugin]
    assert isinstance(shared, _SharedRunner)
    shared.check_versions()
    return work(shared.runner)


def _submit(client: Client, plugin: str, work: Callable[[Runner], Any]) -> Future[Any]:
    """Dask's own executor fails a job if its worker dies just as the result is being fetched."""
    local: Future[Any] = Future()

    def fetch(remote: Any) -> None:
        if local.set_running_or_notify_cancel():
            try:
                local.set_result(remote.result())
            except Exception as error:
                local.set_exception(error)

    client.submit(_work_remotely, plugin, work, pure=False).add_done_callback(fetch)
    return local


@contextmanager
def cluster_workers(runner: Runner, scheduler: str) -> Iterator[Workers]:
    """The runner's table is sent to the workers, which need this package but not the file."""
    with _client(scheduler) as client:
        if not (threads := sum(client.nthreads().values())):
            raise InputError(f"The scheduler has no workers. Start some: dask worker {scheduler}")
        shared = _SharedRunner(runner)
        try:
            client.register_plugin(shared)
            yield Workers(
                submit=lambda job, _: _submit(client, shared.name, job.work),
                threads=threads,
                queued=QUEUED_PER_THREAD * threads,
            )
        except ImportError as error:
            raise InputError(f"A worker cannot load the job: {error}. {SAME_VERSIONS}") from None
        except KilledWorker:
            raise InputError(
                "One job ended every worker that took it. Give them more memory, or lower widths."
            ) from None
        except CancelledError:
            raise InputError("The scheduler dropped the jobs. Run the command again.") from None
        finally:
            with suppress(Exception):  # a cluster that is gone holds no table either
                client.unregister_worker_plugin(shared.name)


def _client(scheduler: str) -> Client:
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"scheduler cannot be {typed(scheduler)}: {str(error).rstrip('.')}. Give the address "
            "that dask scheduler prints, such as tcp://HOST:8786."
        ) from None
