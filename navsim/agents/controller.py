"""The one controller that every code shares. It reads a code's estimate and the sense of touch, nothing else."""

import math
from typing import Any

import numpy as np

from navsim.numerics.compiler import kernel
from navsim.numerics.functions import wrap
from navsim.sim.homing import MAX_TURN
from navsim.sim.stage import WHISKER_STEPS

DECLARE_RADII = 0.5  # with the goal believed this near, step to it and declare

_FOLLOWING_GAP = 0.5  # steps from the wall
_WRONG_WAY = math.radians(150)

DETOUR = np.dtype(
    [
        ("side", "f8"),  # 1 with the wall on the right, -1 with it on the left, 0 when not following one
        ("deviation", "f8"),  # how far the wall has turned the way from the goal's direction, not wrapped
        ("blocked_at", "f8"),  # the goal's estimated distance when the wall was met
        ("turned_back", "?"),
    ],
    align=True,
)


@kernel
def steer(
    distances: Any, directions: Any, touches: Any, radius: float, speed: float, detours: Any, actions: Any
) -> None:
    """Head for the believed goal. If a wall is in the way, follow it until it no longer is."""
    for i in range(len(actions)):
        distance, direction = distances[i], wrap(directions[i])
        stride = min(distance / speed, 1.0)
        arriving = distance < DECLARE_RADII * radius
        closeness = math.hypot(touches[i, 0], touches[i, 1])
        if closeness == 0 or arriving:
            detours[i].side = 0
        else:
            wall, gap = math.atan2(touches[i, 1], touches[i, 0]), (1 - closeness) * WHISKER_STEPS
            _update_detour(detours[i], distance, direction, stride, wall, gap)
            if detours[i].side:
                inwards = min(max(gap - _FOLLOWING_GAP, -0.6), 0.8)
                direction, stride = wrap(wall + detours[i].side * math.acos(inwards)), 1.0
        actions[i, 0], actions[i, 1], actions[i, 2] = direction / MAX_TURN, stride, 1.0 if arriving else -1.0


@kernel
def _update_detour(detour: Any, distance: float, direction: float, stride: float, wall: float, gap: float) -> None:
    into_wall = math.cos(direction - wall)
    if not detour.side:
        if into_wall <= 0 or stride * into_wall < gap - 0.05:
            return
        detour.side = math.copysign(1.0, wrap(direction - wall))
        detour.deviation, detour.blocked_at, detour.turned_back = 0.0, distance, False

    along = wall + detour.side * math.pi / 2
    detour.deviation += wrap(detour.side * (along - direction) - detour.deviation)
    # Leave on rounding the wall's end. A merely clear way will not do: inside a bay it leads back to the same spot.
    if detour.deviation <= 0 or (into_wall <= 0 and distance < detour.blocked_at):
        detour.side = 0
    elif detour.deviation > _WRONG_WAY and not detour.turned_back:
        detour.side, detour.deviation, detour.turned_back = -detour.side, math.pi - detour.deviation, True
