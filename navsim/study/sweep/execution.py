"""Running jobs here with joblib, or on a Dask cluster. Results come back by value: no disk is shared."""

import json
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
from joblib import delayed
from joblib.externals.loky.process_executor import TerminatedWorkerError
from threadpoolctl import ThreadpoolController

from navsim.errors import InputError
from navsim.study.provenance import navsim_fingerprint
from navsim.study.sweep.job import Job
from navsim.study.sweep.script import Script, forget
from navsim.study.workers import Crew

_CONNECT_SECONDS = 10


class Outcome(NamedTuple):
    key: str
    measures: str | None  # as JSON
    error: str = ""


@dataclass(frozen=True)
class Task:
    """Jobs that go to one worker together, because they share their training."""

    measure: Callable[[Job], Mapping[str, Any]]
    jobs: dict[str, Job]  # by key
    fingerprint: str  # of the navsim that planned them

    def failed(self, error: str) -> list[Outcome]:
        return [Outcome(key, None, error) for key in self.jobs]


def perform(task: Task) -> list[Outcome]:
    if task.fingerprint != navsim_fingerprint():
        return task.failed("The worker's navsim differs from this one. Install the same version on both.")
    outcomes = []
    with _thread_pools(len(sys.modules)).limit(limits=1):  # threads change the order of sums, and so the result
        for key, job in task.jobs.items():
            try:
                outcomes.append(Outcome(key, _as_json(task.measure(job))))
            except (Exception, SystemExit):
                outcomes.append(Outcome(key, None, traceback.format_exc()))
    return outcomes


@lru_cache(1)
def _thread_pools(modules_imported: int) -> ThreadpoolController:
    """Finding the pools takes longer than a small job, so it is done again only after an import."""
    return ThreadpoolController()


def _as_json(measures: Mapping[str, Any]) -> str:
    if not isinstance(measures, Mapping) or not measures:
        raise TypeError(f"A measure must return a dict of numbers, not {measures!r}.")
    if any(np.iscomplexobj(value) for value in measures.values()):
        raise TypeError("A measure cannot be complex. Return its real and imaginary parts separately.")
    return json.dumps({str(name): np.asarray(value, float).tolist() for name, value in measures.items()})


def run_locally(tasks: Iterator[Task], crew: Crew) -> Iterator[Outcome]:
    """Outcomes as they finish. A job that kills its worker is found by running the suspects one by one."""
    while True:
        started: dict[str, Task] = {}
        try:
            calls = (delayed(perform)(started.setdefault(next(iter(task.jobs)), task)) for task in tasks)
            for outcomes in crew.pool("generator_unordered", batch_size="auto")(calls):
                del started[outcomes[0].key]
                yield from outcomes
            return
        except TerminatedWorkerError:
            for task in list(started.values()):
                for key, job in task.jobs.items():
                    yield from _alone(replace(task, jobs={key: job}), crew)


def _alone(task: Task, crew: Crew) -> list[Outcome]:
    try:
        return crew.pool("list")([delayed(perform)(task)])[0]
    except TerminatedWorkerError:
        return task.failed("The job killed its worker: it crashed, or ran out of memory.")


def run_on_cluster(tasks: Iterator[Task], address: str, script: Script) -> Iterator[Outcome]:
    """Outcomes as they finish. Dask itself runs a lost worker's tasks again elsewhere."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError("--cluster needs Dask. Install navsim with its 'cluster' extra.") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--cluster {address}: no Dask scheduler answers ({error}). Check the address.") from None
    with client, _sent_whole(script):
        # A worker may have imported them before an edit. One that lacks navsim says so with its first task.
        client.run(_forget, tuple(script.neighbours), on_error="ignore")
        started: dict[Any, Task] = {}
        finished = as_completed(loop=client.loop)
        while True:
            # Enough to keep a growing cluster busy, but never the whole sweep at once.
            room = 64 + 4 * sum(client.nthreads().values()) - len(started)
            for task in islice(tasks, max(room, 0)):
                started[future := client.submit(perform, task, pure=False)] = task
                finished.add(future)
            if not started:
                return
            for future in finished.next_batch():
                task = started.pop(future)
                try:
                    outcomes = future.result()
                except Exception as error:
                    outcomes = task.failed(f"{type(error).__name__}: {error}")
                yield from outcomes


@contextmanager
def _sent_whole(script: Script) -> Iterator[None]:
    """A cluster's workers may not have the modules that are beside the script."""
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = {module for module in script.modules.values() if module.__name__ not in registered}
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _forget(neighbours: tuple[str, ...]) -> None:
    forget(neighbours)  # whose modules could not be sent back
