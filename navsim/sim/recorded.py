"""From an animal's recording to a track in a world."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from navsim.errors import InputError, number, suggest
from navsim.sim.repairs import is_a_speck, repaired
from navsim.sim.scene import Scene
from navsim.sim.track import Track
from navsim.world.loading import World, WorldLike, load_world
from navsim.world.projection import Projection
from navsim.world.schema import METRES, Place
from navsim.world.track_files import Recording, read_recording

_SECONDS = {"h": 3600.0, "min": 60.0, "s": 1.0, "ms": 1e-3, "us": 1e-6}
_RADIANS = {"deg": np.pi / 180, "rad": 1.0}
_SPELLINGS = {
    "km": "kilometres kilometers",
    "m": "metres meters",
    "cm": "centimetres centimeters",
    "mm": "millimetres millimeters",
    "h": "hours",
    "min": "minutes",
    "s": "sec secs seconds",
    "ms": "msec milliseconds",
    "us": "μs usec microseconds",
    "deg": "° degrees",
    "rad": "radians",
}
_SLOWEST_CAMERA = 4.0  # seconds between samples
_FIT_PERCENTILE = 0.1  # so that a few stray points do not set the scale


def load_track(
    path: str | os.PathLike[str],
    world: WorldLike,
    *,
    condition: str | None = None,
    units: str | float | None = None,
    origin: tuple[float, float] = (0.0, 0.0),
    y_down: bool | None = None,
    time_units: str | None = None,
    heading_units: str | None = None,
    fps: float | None = None,
    bodypart: str | None = None,
    least_likelihood: float = 0.6,
    longest_gap: float = 0.5,
) -> Track:
    """A recorded animal, from a table of time, x, y and perhaps heading, DeepLabCut's CSV, or NPZ with t and pos.

    `units` is "km", "m", "cm" or "mm"; or how many of the file's units make one of the world's; or "fit", which
    stretches the track to the arena. `origin` is where the world's (0, 0) lies in the file's coordinates.
    Faults are mended, counted in `track.repairs` and reported in one warning. docs/cells.md lists them.
    """
    scene, file = Scene(load_world(world), condition), Path(path)
    recording = read_recording(file, bodypart, number("least_likelihood", least_likelihood, 0, 1))
    try:
        for values in recording.columns.values():
            values[~(abs(values) < 1e30)] = np.nan
        time = _seconds(recording, scene.world, time_units, fps)
        position = _position(recording, scene, units, origin, recording.from_video if y_down is None else y_down)
        heading = _heading(recording, heading_units, bool(y_down))
        track = repaired(scene, time, position, heading, number("longest_gap", longest_gap, 0, 1e9))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if found := [f"{kind.replace('_', ' ')}: {count:,}" for kind, count in track.repairs.items() if count]:
        warnings.warn(f"{file}: kept {len(track):,} of {len(time):,} samples ({'; '.join(found)}).", stacklevel=2)
    if units is None and is_a_speck(track):
        warnings.warn(
            f"{file}: the track spans very little of the arena. If it is in other units, set units=.", stacklevel=2
        )
    return track


def _factor(option: str, unit: str, factors: dict[str, float]) -> float:
    name = next((name for name, others in _SPELLINGS.items() if unit in others.split()), unit)
    if name not in factors:
        raise InputError(f"the unit '{unit}' is not known. Set {option}=. {suggest('', factors)}")
    return factors[name]


def _seconds(recording: Recording, world: World, unit: str | None, fps: float | None) -> np.ndarray:
    columns = recording.columns
    if fps is not None:
        frames = columns.get("frame", np.arange(len(next(iter(columns.values())))))
        return frames / number("fps", fps, 1e-9, 1e6)
    if "time" not in columns:
        raise InputError("has no time column. Add one, or give the samples a second as fps=.")
    time, unit = columns["time"], unit or recording.units.get("time")
    intervals = np.diff(np.unique(time[np.isfinite(time)]))
    if unit is None and world.units != "km" and len(intervals) and (usual := np.median(intervals)) > _SLOWEST_CAMERA:
        raise InputError(f"its samples are {usual:g} apart, which is slow for seconds. Set time_units='ms', or 's'.")
    return time * _factor("time_units", unit or "s", _SECONDS)


def _position(recording: Recording, scene: Scene, units: str | float | None, origin: Any, y_down: bool) -> np.ndarray:
    if "lat" in recording.columns:
        return _projected(recording.columns["lat"], recording.columns["lon"], scene.world)
    position = np.column_stack([recording.columns["x"], recording.columns["y"]])
    position = (position - Track.standing(scene.world, None, origin).position[0]) * (1, -1 if y_down else 1)
    if units == "fit":
        return _fitted(position, scene)
    if units is not None and not isinstance(units, str):
        return position / number("units", units, 1e-15, 1e15)
    stated = recording.units.get("x") or recording.units.get("y") or scene.world.units
    unit_x, unit_y = units or stated, units or recording.units.get("y", stated)
    if unit_x in ("px", "pixels"):
        raise InputError(
            f"is in pixels. Set units= to the pixels in 1 {scene.world.units} and origin=, or units='fit'."
        )
    return position * [_factor("units", unit, METRES) / METRES[scene.world.units] for unit in (unit_x, unit_y)]


def _fitted(position: np.ndarray, scene: Scene) -> np.ndarray:
    known = position[np.isfinite(position).all(axis=1)]
    if len(known) < 2:
        return position
    low, high = np.percentile(known, [_FIT_PERCENTILE, 100 - _FIT_PERCENTILE], axis=0, method="nearest")
    if (high - low).min() <= 1e-30:
        raise InputError("covers no area, so it cannot be fitted to the arena. Set units= and origin=.")
    corner, far = np.reshape(scene.floor.bounds, (2, 2))
    return corner + (position - low) / (high - low) * (far - corner)


def _projected(lat: np.ndarray, lon: np.ndarray, world: World) -> np.ndarray:
    places = world.document.data.get("landmarks") or [{}]
    if not isinstance(places[0], dict) or "lat" not in places[0]:
        raise InputError("is in lat,lon but the world's landmarks are not. Use the same kind of position for both.")
    if (abs(lat) > 90).any():
        raise InputError(f"a latitude of {lat[abs(lat) > 90][0]:g} is beyond the pole. Are lat and lon swapped?")
    fixes: Any = np.rec.fromarrays([lat, lon], dtype=[("lat", float), ("lon", float)])
    return np.array(Projection([Place(**place) for place in places]).points(fixes))


def _heading(recording: Recording, unit: str | None, y_down: bool) -> np.ndarray | None:
    heading, unit = recording.columns.get("heading"), unit or recording.units.get("heading")
    if heading is None or np.isnan(heading).all():
        return None
    if unit is None and 0 < np.nanmax(abs(heading)) < 6.3:
        raise InputError("its headings all lie within ±2π, as if in radians. Set heading_units='rad', or 'deg'.")
    return heading * _factor("heading_units", unit or "deg", _RADIANS) * (-1 if y_down else 1)
