"""Local worker processes, and progress through what they return."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from joblib import Parallel, cpu_count

from navsim.errors import whole_number
from navsim.study.sweep.provenance import is_the_users

# Wraps a stage's results as they arrive, given its name and how many there will be.
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]


def silently(results: Iterable[Any], stage: str, total: int) -> Iterable[Any]:
    return results


def worker_count(jobs: int | None, tasks: int) -> int:
    """Every core unless told otherwise, but no more workers than tasks."""
    return max(min(cpu_count() if jobs is None else whole_number("jobs", jobs, 1, 1024), tasks), 1)


def pool(workers: int, return_as: str = "generator", batch_size: int | str = 1) -> Parallel:
    return Parallel(
        workers,
        return_as=return_as,
        batch_size=batch_size,
        max_nbytes=None,  # or joblib would hand over large arrays read-only
        initializer=skip_last_collection,
        initargs=_surroundings() if workers > 1 else (),  # joblib keeps its workers until these differ
    )


def _surroundings() -> tuple[Any, ...]:
    """What a worker takes in only once, and must have in common with this process."""
    modules = [each for each in list(sys.modules.values()) if isinstance(each, ModuleType) and is_the_users(each)]
    files = [Path(file) for each in modules if (file := vars(each).get("__file__"))]
    last_edit = max((file.stat().st_mtime_ns for file in files if file.exists()), default=0)
    return Path.cwd(), list(sys.path), dict(os.environ), last_edit


def skip_last_collection(*_: Any) -> None:
    """Spare this process a last search for garbage, which takes a second among numba's many objects."""
    atexit.register(gc.freeze)
