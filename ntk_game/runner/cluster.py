"""A sweep's jobs on a Dask cluster. Only this module needs Dask."""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from dataclasses import fields
from functools import cached_property, partial

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.runner.runner import Runner
from ntk_game.runtime import versions
from ntk_game.studies.linearization.sweep.cells import Cell, Job, Place, measure

CONNECT_SECONDS = 10
SAME_VERSIONS = "Install the same versions on the workers as here."


class _SharedRunner(WorkerPlugin):
    """One sweep's bench. The scheduler hands it to every worker, also to one that restarts."""

    def __init__(self, runner: Runner) -> None:
        self.name = f"ntk-game-{uuid.uuid4().hex}"
        table = runner.table
        self.parts = {f.name: getattr(table, f.name) for f in fields(table) if f.name != "memo"}
        self.experiment = runner.experiment
        self.own_constraints = runner.own_constraints
        self.versions = versions()

    @cached_property
    def runner(self) -> Runner:
        """Made on the worker, which refuses if it could compute other numbers than we would."""
        for name, version in versions().items():
            if version != self.versions[name]:
                raise InputError(
                    f"A worker has {name} {version}, and this computer has {self.versions[name]}. "
                    + SAME_VERSIONS
                )
        return Runner(self.experiment, Table(**self.parts), own_constraints=self.own_constraints)


def _measure_remotely(plugin: str, job: Job) -> dict[Place, Cell]:
    shared = get_worker().plugins[plugin]
    assert isinstance(shared, _SharedRunner)
    return measure(job, shared.runner)


@contextmanager
def connected(
    runner: Runner, scheduler: str
) -> Iterator[tuple[Callable[[Job], Future[dict[Place, Cell]]], int]]:
    """A way to submit jobs, and the number of threads that take them."""
    with _client(scheduler) as client:
        if not (threads := sum(client.nthreads().values())):
            raise InputError(f"The scheduler has no workers. Start some: dask worker {scheduler}")
        shared = _SharedRunner(runner)
        try:
            client.register_plugin(shared)
            executor = client.get_executor(pure=False)
            yield partial(executor.submit, _measure_remotely, shared.name), threads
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
            f"scheduler cannot be {scheduler[:60]!r}: {str(error).rstrip('.')}. Give the address "
            "that dask scheduler prints, such as tcp://HOST:8786."
        ) from None
