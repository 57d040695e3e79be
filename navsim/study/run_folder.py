"""A run on disk. docs/runs.md describes each file."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from navsim.errors import InputError
from navsim.study.storage import MANIFEST, new_folder, read_csv, versions, write_csv, write_json
from navsim.view.records import Run, Trip, TripKey
from navsim.world.loading import load_world

FORMAT = 1

_BY_STEP = ("position", "heading", "believed_goal")
_BY_TRIP = ("goal", "release", "success")


def save_run(run: Run, folder: str | os.PathLike[str]) -> Path:
    """Write a run with its report. Returns the folder, which is `folder-2` and so on if `folder` is in use."""
    from navsim.view.report import write_run_report

    with new_folder(Path(folder)) as (staging, final):
        write_csv(run.episodes, staging / "episodes.csv")
        write_csv(run.summary, staging / "summary.csv")
        write_csv(run.differences, staging / "differences.csv")
        _save_arrays(staging / "trajectories.npz", _trip_arrays(run.trips))
        weights = {
            f"{list(run.agents).index(agent)}/{seed}/{name}": array
            for (agent, seed), arrays in run.weights.items()
            for name, array in arrays.items()
        }
        _save_arrays(staging / "weights.npz", weights)
        write_run_report(run, staging)
        write_json(_manifest(run), staging / MANIFEST)
    return final


def load_run(folder: str | os.PathLike[str]) -> Run:
    folder = Path(folder)
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: has no {MANIFEST}, so it is not a finished run. Make one with 'navsim run'.")
    file = folder / MANIFEST
    try:
        manifest = json.loads(file.read_bytes())
        if manifest["kind"] != "run":
            raise InputError(f"{folder}: holds an {manifest['kind']}. Give a folder that 'navsim run' made.")
        if manifest["format"] > FORMAT:
            raise InputError(f"{file}: was written by a later navsim (format {manifest['format']}). Upgrade.")
        world, agents, seeds = load_world(manifest["world"]), manifest["agents"], tuple(manifest["seeds"])
        expected = len(agents) * len(manifest["conditions"]) * len(seeds) * manifest["episodes"]

        episodes = read_csv(file := folder / "episodes.csv", ("agent", "condition"))
        if len(episodes) != expected or episodes["cue_miss"].isna().any():
            raise ValueError(f"{len(episodes):,} rows, some perhaps cut short, where {expected:,} are expected")
        trips = _trips(_load_arrays(file := folder / "trajectories.npz"))
        weights: dict[tuple[str, int], dict[str, np.ndarray]] = {
            (agent, seed): {} for agent in agents for seed in seeds
        }
        for key, array in _load_arrays(file := folder / "weights.npz").items():
            agent, seed, name = key.split("/", 2)
            weights[list(agents)[int(agent)], int(seed)][name] = array
    except InputError:
        raise
    except (OSError, EOFError, BadZipFile, ZlibError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{file}: is missing or damaged ({error}). Copy it afresh, or repeat the run.") from None
    return Run(world, seeds, agents, episodes, trips, weights)


def _manifest(run: Run) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "kind": "run",
        "agents": run.agents,
        "conditions": run.conditions,
        "seeds": run.seeds,
        "episodes": int(run.episodes["episode"].max()) + 1,
        "record": max((key.episode + 1 for key in run.trips), default=0),
        "versions": versions(),
        "world": run.world.as_dict(),
    }


def _save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    np.savez(path, allow_pickle=False, format=FORMAT, **arrays)


def _load_arrays(path: Path) -> dict[str, np.ndarray]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return {name: archive[name] for name in archive.files if name != "format"}


def _trip_arrays(trips: Mapping[TripKey, Trip]) -> dict[str, Any]:
    """The trips end to end: trip i has the rows from `ends[i - 1]` up to `ends[i]`."""
    arrays: dict[str, Any] = {name: [getattr(key, name) for key in trips] for name in TripKey._fields}
    arrays |= {name: [getattr(trip, name) for trip in trips.values()] for name in (*_BY_TRIP, *_BY_STEP)}
    arrays |= {name: np.concatenate(arrays[name] or [[]]) for name in _BY_STEP}
    return arrays | {"ends": np.cumsum([len(trip.position) for trip in trips.values()], dtype=int)}


def _trips(arrays: dict[str, np.ndarray]) -> dict[TripKey, Trip]:
    keys = map(TripKey, *(arrays[name].tolist() for name in TripKey._fields))
    steps = {name: np.split(arrays[name], arrays["ends"]) for name in _BY_STEP}
    return {
        key: Trip(
            **{name: steps[name][i] for name in _BY_STEP},
            goal=arrays["goal"][i],
            release=int(arrays["release"][i]),
            success=bool(arrays["success"][i]),
        )
        for i, key in enumerate(keys)
    }
