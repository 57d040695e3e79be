"""The one controller that every code shares. It reads a code's estimate and the sense of touch, nothing else."""

import math
from typing import Any

import numpy as np

from navsim.numerics.compiler import kernel
from navsim.numerics.functions import wrap
from navsim.sim.homing import MAX_TURN
from navsim.sim.stage import WHISKER_STEPS

DECLARE_RADII = 0.5  # with the goal believed this near, step to it and declare

_FOLLOWING_GAP = 0.3  # steps from the wall: any farther, and a narrow door is stepped past
_CONTACT = 0.11  # steps: a body's width, at the slowest speed that a world may have
_WRONG_WAY = math.radians(185)  # a wall that has turned the way this far is tried in the other direction, once

DETOUR = np.dtype(
    [
        ("side", "f8"),  # 1 with the wall on the right, -1 with it on the left, 0 when not following one
        ("deviation", "f8"),  # how far the wall has turned the way from the goal's direction, not wrapped
        ("blocked_at", "f8"),  # the goal's least estimated distance on meeting a wall; 0 before the first
        ("gap", "f8"),  # to the nearest wall, when one was last felt
        ("no_nearer", "?"),  # whether this wall was met no nearer the goal than an earlier one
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
    unmoved, detour.gap = abs(gap - detour.gap) < 1e-6, gap
    if not detour.side and into_wall <= 0 and unmoved and gap < _CONTACT:
        # Wedged in a sharp corner, where only one of the two walls is felt. Back out along that one.
        detour.side = -math.copysign(1.0, wrap(direction - wall))
        detour.deviation, detour.blocked_at, detour.no_nearer, detour.turned_back = math.pi / 2, distance, True, True
    elif not detour.side:
        if into_wall <= 0 or stride * into_wall < gap - 0.05:
            return
        detour.side = math.copysign(1.0, wrap(direction - wall))
        detour.deviation, detour.turned_back = 0.0, False
        detour.no_nearer = 0 < detour.blocked_at <= distance
        if not detour.no_nearer:
            detour.blocked_at = distance

    along = wall + detour.side * math.pi / 2
    detour.deviation += wrap(detour.side * (along - direction) - detour.deviation)
    # Leave on rounding the wall's end. A merely clear way will not do: inside a bay it leads back to the same spot.
    # If that rule has brought no progress it may be going in circles, so then only progress will do.
    if (detour.deviation <= 0 and not detour.no_nearer) or (into_wall <= 0 and distance < detour.blocked_at):
        detour.side = 0
    elif detour.deviation > _WRONG_WAY and not detour.turned_back:
        detour.side, detour.deviation, detour.turned_back = -detour.side, math.pi - detour.deviation, True
