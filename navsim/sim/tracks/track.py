"""Where an animal was, and when."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import shapely

from navsim.errors import InputError
from navsim.world.layout import Layout
from navsim.world.loading import World


def open_floor(layout: Layout) -> shapely.Geometry:
    """The arena without its obstacles, prepared for tests of many points."""
    floor = layout.floor - layout.solid if layout.obstacles else layout.floor
    shapely.prepare(floor)
    return floor


@dataclass(frozen=True, eq=False, repr=False)
class Track:
    """A row for each step. Make one with `forage` or `load_track`."""

    world: World
    condition: str | None
    time: np.ndarray  # seconds
    position: np.ndarray  # (steps, 2), in the world's units
    heading: np.ndarray  # radians anticlockwise from east
    speed: np.ndarray  # the world's units a second
    duration: np.ndarray  # the seconds that each step stands for; a gap in a recording counts for none
    repairs: dict[str, int] = field(default_factory=dict)  # how many faults of each kind a recording had

    @classmethod
    def standing(cls, world: World, condition: str | None, places: Any, heading: float = 0.0) -> "Track":
        """A second's stay at each of some places."""
        try:
            position = np.array(places, float, ndmin=2, order="C")
        except (TypeError, ValueError):
            position = np.empty(0)
        if position.shape[1:] != (2,) or not np.isfinite(position).all():
            raise InputError("Give a track from forage or load_track, or finite positions in the shape (steps, 2).")
        ones = np.ones(len(position))
        return cls(world, condition, ones.cumsum(), position, heading * ones, 0 * ones, ones)

    @property
    def floor(self) -> shapely.Geometry:
        return open_floor(self.world.layout(self.condition))

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, steps: slice | np.ndarray) -> "Track":
        """Some of the steps, chosen by a slice or a mask: `track[track.speed > 0.05]`."""
        if self.time[steps].ndim != 1:
            raise InputError("Choose a track's steps with a slice or a mask. One place is track.position[step].")
        columns = ("time", "position", "heading", "speed", "duration")
        return replace(self, **{name: getattr(self, name)[steps] for name in columns})

    def __repr__(self) -> str:
        return f"<Track of {len(self):,} steps and {self.duration.sum():,.1f} s in {self.world.name}>"
