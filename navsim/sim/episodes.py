"""The state of an episode, and the drawing of its goal and release point."""

import math
from typing import Any, NamedTuple

import numpy as np

from navsim.numerics.compiler import kernel
from navsim.numerics.streams import branch, uniform
from navsim.sim.geometry import on_floor
from navsim.sim.routes import shortest_route
from navsim.sim.sensing import NOTHING
from navsim.sim.stage import Frame, Stage
from navsim.world.layout import BODY, RELEASE_RADII, floor_of
from navsim.world.schema import Condition, WorldSettings

OUTBOUND, HOMING, ENDED = range(3)
ANYWHERE, FIXED, LANDMARKS = range(3)
# The streams of an episode. Noise is addressed by the step within its leg, so conditions share it.
TRIP, WALK, OUTBOUND_NOISE, HOMING_NOISE = range(4)

_ATTEMPTS = 1_000_000
_RELEASES_PER_GOAL = 64

EPISODE = np.dtype(
    [
        ("position", "f8", 2),
        ("goal", "f8", 2),
        ("release", "f8", 2),
        ("heading", "f8"),
        ("path_length", "f8"),  # of the way home
        ("shortest_length", "f8"),
        ("curl", "f8"),  # the leader's present rate of turning
        ("stream", "u8"),  # the environment's own; each episode branches from it
        ("key", "u8"),
        ("number", "i8"),
        ("phase", "i8"),
        ("leg_steps", "i8"),
        ("total_steps", "i8"),
        ("goal_landmark", "i8"),
        ("release_landmark", "i8"),
        ("next_corner", "i8"),
        ("last_corner", "i8"),
        ("on_route", "?"),
        ("success", "?"),
    ],
    align=True,
)


class Rules(NamedTuple):
    goals: int  # ANYWHERE, FIXED or LANDMARKS
    fixed_goal: tuple[float, float]
    free_landmarks: int  # how many landmarks are not card edges
    half_size: tuple[float, float]  # of the arena's bounding box
    radius: float
    speed: float
    outbound_steps: int
    homing_steps: int
    total_steps: int
    must_declare: bool
    goal_view: bool


def rules_for(world: WorldSettings, condition: Condition, total_steps: int | None = None) -> Rules:
    frame, task = Frame.of(world.arena), world.task
    x, y = (0.0, 0.0) if isinstance(task.goal, str) else frame.inward(np.array(task.goal)).tolist()
    half_width, half_height = frame.inward(np.array(floor_of(world.arena).bounds[2:])).tolist()
    return Rules(
        goals=ANYWHERE if task.goal == "anywhere" else LANDMARKS if task.goal == "landmarks" else FIXED,
        fixed_goal=(x, y),
        free_landmarks=len(world.landmarks),
        half_size=(half_width, half_height),
        radius=frame.length(task.radius),
        speed=frame.length(task.speed),
        outbound_steps=0 if condition.carried else task.outbound,
        homing_steps=task.max_steps,
        total_steps=total_steps if total_steps and total_steps > 0 else 2**62,  # to Gymnasium, -1 is no limit
        must_declare=task.arrival == "declare",
        goal_view=task.goal_view,
    )


@kernel
def anywhere(rules: Rules, key: Any) -> tuple[float, float]:
    """A point of the arena's bounding box."""
    return (2 * uniform(key, 0) - 1) * rules.half_size[0], (2 * uniform(key, 1) - 1) * rules.half_size[1]


@kernel
def _candidate(plain: Stage, rules: Rules, key: Any) -> tuple[float, float, int]:
    if rules.goals == LANDMARKS:
        index = int(uniform(key, 0) * rules.free_landmarks)
        return plain.landmarks[0, index], plain.landmarks[1, index], index
    x, y = anywhere(rules, key)
    return x, y, NOTHING


@kernel
def draw_trip(plain: Stage, changed: Stage, rules: Rules, scratch: Any, episode: Any) -> bool:
    """Draw a goal and a release point that suit both stages. False if the world has next to none."""
    key = branch(episode.key, TRIP)
    goal_margin = max(rules.radius, 2 * BODY) if rules.goals == ANYWHERE else 2 * BODY
    for attempt in range(_ATTEMPTS // _RELEASES_PER_GOAL):
        draws = branch(key, attempt)
        goal_x, goal_y, episode.goal_landmark = _candidate(plain, rules, branch(draws, 0))
        if rules.goals == FIXED:
            goal_x, goal_y = rules.fixed_goal
        if not (
            on_floor(plain.walls, goal_x, goal_y, goal_margin) and on_floor(changed.walls, goal_x, goal_y, goal_margin)
        ):
            continue
        for retry in range(1, _RELEASES_PER_GOAL + 1):
            x, y, episode.release_landmark = _candidate(plain, rules, branch(draws, retry))
            if math.hypot(x - goal_x, y - goal_y) < RELEASE_RADII * rules.radius:
                continue
            if not (on_floor(plain.walls, x, y, 2 * BODY) and on_floor(changed.walls, x, y, 2 * BODY)):
                continue
            way_out = shortest_route(plain.walls, plain.routes, scratch, goal_x, goal_y, x, y)[0]
            way_home = shortest_route(changed.walls, changed.routes, scratch, x, y, goal_x, goal_y)[0]
            if way_out + way_home < math.inf:
                episode.goal[0], episode.goal[1], episode.release[0], episode.release[1] = (
                    goal_x,
                    goal_y,
                    x,
                    y,
                )
                episode.shortest_length = way_home
                return True
    return False
