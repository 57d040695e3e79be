"""Local worker processes, and progress through what they return."""

import atexit
import gc
from collections.abc import Callable, Iterable
from typing import Any

from joblib import Parallel, cpu_count

from navsim.errors import whole_number

# Wraps a stage's results as they arrive, given its name and how many there will be.
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]


def silently(results: Iterable[Any], stage: str, total: int) -> Iterable[Any]:
    return results


def worker_count(jobs: int | None, tasks: int) -> int:
    """Every core unless told otherwise, but no more workers than tasks."""
    return max(min(cpu_count() if jobs is None else whole_number("jobs", jobs, 1, 1024), tasks), 1)


def pool(workers: int, return_as: str = "generator", batch_size: int | str = 1) -> Parallel:
    # Arrays go by value: joblib would otherwise hand over large ones read-only.
    return Parallel(
        workers, return_as=return_as, batch_size=batch_size, max_nbytes=None, initializer=skip_last_collection
    )


def skip_last_collection() -> None:
    """Spare this process a last search for garbage, which takes a second among numba's many objects."""
    atexit.register(gc.freeze)
