"""Timing on one core. Import this before numpy or any peer, which size their thread pools as they load."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ[variable] = "1"
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

Work = Callable[[], float]  # does some work, and returns how many steps or patterns that was


class Timing(NamedTuple):
    rate: float  # steps a second
    warm_up: float  # the seconds by which the first call was slower: compiling, or loading compiled code


def seconds(work: Callable[[], object]) -> float:
    """CPU time, which other programs on the machine disturb less than they do the clock."""
    start = time.process_time()
    work()
    return time.process_time() - start


def side_by_side(*works: Work, rounds: int = 5) -> list[Timing]:
    """The best of several rounds for each. They take turns, so that a slow spell meets them all."""
    times: list[list[float]] = [[] for _ in works]
    counts = [0.0] * len(works)
    for _ in range(rounds + 1):
        for index, work in enumerate(works):
            start = time.process_time()
            counts[index] = work()
            times[index].append(time.process_time() - start)
    return [
        Timing(count / min(each[1:]), max(each[0] - min(each), 0)) for count, each in zip(counts, times, strict=True)
    ]
