"""Local worker processes, which must run the user's code as this process would, and progress through their work."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
from joblib import Parallel, cpu_count

from navsim.errors import whole_number
from navsim.study.provenance import is_the_users, reached_from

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
        initializer=_start_worker,
        initargs=(_surroundings() if workers > 1 else None,),
    )


@contextmanager
def pool_for(codes: Any, workers: int) -> Iterator[Parallel]:
    """A pool for work in which `codes` go out and come back."""
    if workers == 1:
        yield pool(1)
        return
    classes = {each: dict(vars(each)) for each in reached_from(codes) if isinstance(each, type) and is_the_users(each)}
    try:
        with sent_whole(codes), pool(workers) as parallel:
            yield parallel
    finally:
        # Unpickling gives a class that was sent whole new methods, which read a frozen copy of their globals.
        for kind, members in classes.items():
            for name, member in members.items():
                if vars(kind).get(name) is not member:
                    setattr(kind, name, member)


@contextmanager
def sent_whole(work: Any) -> Iterator[None]:
    """Meanwhile the user's modules that `work` uses reach workers as they are in memory, and not from disk."""
    defined = [each for each in reached_from(work) if isinstance(each, FunctionType | ModuleType | type)]
    used = {each.__name__ if isinstance(each, ModuleType) else each.__module__ for each in defined}
    used -= cloudpickle.list_registry_pickle_by_value()
    files = _users_files()
    compiled = {name.partition(".")[0] for name, file in files.items() if file and file.suffix != ".py"}
    modules = [sys.modules[name] for name in used & files.keys() if name.partition(".")[0] not in compiled]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _users_files() -> dict[str, Path | None]:
    """The file of each of the user's modules that is imported."""
    modules = {name: each for name, each in list(sys.modules.items()) if type(each) is ModuleType}
    files = {name: vars(each).get("__file__") for name, each in modules.items() if is_the_users(each)}
    return {name: Path(file) if file else None for name, file in files.items() if modules[name].__name__ == name}


def _surroundings() -> tuple[Any, ...]:
    """What a worker takes in only once, and must have in common with this process."""
    edits = {file: file.stat().st_mtime_ns for file in _users_files().values() if file and file.exists()}
    return Path.cwd(), list(sys.path), dict(os.environ), edits


def _start_worker(surroundings: Any) -> None:
    """joblib keeps its workers from call to call, until this function is to be given something else."""
    skip_last_collection()


def skip_last_collection() -> None:
    """Spare this process a last search for garbage, which takes a second among numba's many objects."""
    atexit.register(gc.freeze)
