"""Time and memory at the usual size and at ten times it, on one core. Give words to run only some rows."""

import one_core  # isort: skip

import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np

import navsim
from navsim import analysis, cells
from navsim.agents.catalogue import CODES

Job = Callable[[int], Callable[[], object]]  # from a size to the work to be timed


def world_with(landmarks: int = 13, walls: int = 0) -> Any:
    rng = np.random.default_rng(0)
    starts = rng.uniform(0.05, 0.95, (walls, 2))
    return navsim.load_world(
        {
            "arena": {"shape": "rectangle", "width": 1, "height": 1},
            "landmarks": [{"name": i, "x": x, "y": y} for i, (x, y) in enumerate(rng.random((landmarks, 2)).tolist())],
            "walls": np.stack([starts, starts + rng.uniform(-0.012, 0.012, (walls, 2))], axis=1).tolist(),
            "task": {"radius": 0.02},
        }
    )


def race(world: Any, agents: Any = None, episodes: int = 200) -> Callable[[], Any]:
    return partial(navsim.compare, world, agents, ["standard"], episodes=episodes, seeds=1)


def saving(episodes: int) -> Callable[[], object]:
    run = race("alberta", ["ideal_observer", "head_direction"], episodes)()
    return partial(navsim.save_run, run, tempfile.mkdtemp())


def firing(steps: int, count: int) -> Callable[[], object]:
    def work() -> object:
        track = navsim.forage("open_field", steps=steps, seed=0)
        maps = analysis.rate_maps(track, spikes=cells.GridCells("open_field", n=count).spikes(track), smoothing=1)
        return analysis.grid_score(maps), analysis.spatial_information(maps)

    return work


def agent_among(name: str, landmarks: int) -> Callable[[], object]:
    return race(world_with(landmarks), [name])


ROWS: dict[str, tuple[Job, int]] = {
    "run: landmarks": (lambda count: race(world_with(landmarks=count)), 20),
    "run: walls": (lambda count: race(world_with(walls=count)), 50),
    "run: episodes": (lambda count: race("alberta", episodes=count), 600),
    "run: units": (
        lambda count: race(navsim.load_world("alberta", {"parameters.value_unit.units": count}), ["value_unit"]),
        128,
    ),
    "folder and report: episodes": (saving, 3000),
    "cells and analysis: steps": (lambda steps: firing(steps, 100), 100_000),
    "cells and analysis: cells": (lambda count: firing(100_000, count), 100),
    **{f"agent {name}: landmarks": (partial(agent_among, name), 8) for name in CODES if name != "gazetteer"},
}


def measure(name: str, times: int) -> str:
    job, usual = ROWS[name]
    taken = one_core.seconds(job(usual * times))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts kilobytes
    return f"{usual * times:>10,}{taken:7.1f} s{peak:6.0f} MB"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # so that each peak is that row's own
        for name in ROWS:
            if any(word in name for word in sys.argv[1:] or [""]):
                print(f"{name:42}", *(fresh.submit(measure, name, times).result() for times in (1, 10)), flush=True)
