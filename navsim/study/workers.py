"""Local worker processes, which must run the user's code as this process would, and progress through their work."""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from types import FunctionType, ModuleType
from typing import Any, NamedTuple
from uuid import uuid4

from joblib import Parallel, cpu_count, delayed

from navsim.errors import whole_number
from navsim.study.provenance import digest, imported_within, is_the_users, reached_from

# Wraps a stage's results as they arrive, given its name and how many there will be.
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]


def silently(results: Iterable[Any], stage: str, total: int) -> Iterable[Any]:
    return results


def worker_count(jobs: int | None, tasks: int) -> int:
    """Every core unless told otherwise, but no more workers than tasks."""
    return max(min(cpu_count() if jobs is None else whole_number("jobs", jobs, 1, 1024), tasks), 1)


class Crew(NamedTuple):
    size: int
    surroundings: Any = None  # joblib keeps its workers from call to call, until these differ
    classes: tuple[type, ...] = ()  # the user's, in the work

    @classmethod
    def able_to_do(cls, work: Any, size: int) -> "Crew":
        """Workers import the user's modules from disk. If those differ from what is in memory, none is used."""
        if size == 1:
            return cls(1)
        reached = reached_from(work)
        theirs = [each for each in reached if isinstance(each, FunctionType | ModuleType | type) and is_the_users(each)]
        # New workers for the user's code, since there is no knowing what it left behind in the old ones.
        surroundings = uuid4() if theirs else (Path.cwd(), list(sys.path), dict(os.environ))
        crew = cls(size, surroundings, tuple(each for each in theirs if isinstance(each, type)))
        if names := _importable(theirs, imported_within(reached)):
            (elsewhere,) = crew.pool("list")([delayed(_digests)(names)])
            if differing := [name for name, here in _digests(names).items() if here != elsewhere[name]]:
                warnings.warn(
                    f"Running on one core, because {differing[0]} is not as a new process would import it. "
                    "To use more, reload its module, and pass values as parameters rather than assigning to it.",
                    stacklevel=2,
                )
                return cls(1)
        return crew

    def pool(self, return_as: str = "generator", batch_size: int | str = 1) -> Parallel:
        return Parallel(
            self.size,
            return_as=return_as,
            batch_size=batch_size,
            max_nbytes=None,  # or joblib would hand over large arrays read-only
            initializer=_start_worker,
            initargs=(self.surroundings,),
        )


@contextmanager
def pool_for(codes: Any, size: int) -> Iterator[Parallel]:
    """A pool for work in which `codes` go out and come back."""
    crew = Crew.able_to_do(codes, size)
    classes = {each: dict(vars(each)) for each in crew.classes}
    try:
        with crew.pool() as parallel:
            yield parallel
    finally:
        # When a notebook's class comes back, cloudpickle gives it methods that read a frozen copy of their globals.
        for kind, members in classes.items():
            for name, member in members.items():
                if vars(kind).get(name) is not member:
                    setattr(kind, name, member)


def _importable(theirs: list[Any], imports: Iterable[str]) -> list[str]:
    """What workers will find by name, as "module:name". The rest is sent to them whole."""
    late = [sys.modules[name] for name in imports if name in sys.modules]
    names = {
        f"{each.__name__}:" if isinstance(each, ModuleType) else f"{each.__module__}:{each.__qualname__}"
        for each in (*theirs, *filter(is_the_users, late))
    }
    loaded = sys.modules.keys() - {"__main__"}
    return sorted(name for name in names if "<" not in name and name.partition(":")[0] in loaded)


def _digests(names: list[str]) -> dict[str, str]:
    found: dict[str, Any] = {}
    for name in names:
        try:
            found[name] = resolve_name(name)
        except Exception:  # whatever the module raises on being imported
            found[name] = None
    return {name: digest(value) for name, value in found.items()}


def _start_worker(surroundings: Any) -> None:
    skip_last_collection()


def skip_last_collection() -> None:
    """Spare this process a last search for garbage, which takes a second among numba's many objects."""
    atexit.register(gc.freeze)
