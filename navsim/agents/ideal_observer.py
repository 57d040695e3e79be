"""The limit of what one view can tell: maximum likelihood, with the true map and the true noise."""

from typing import Any

import numpy as np

from navsim.agents.code import Code, Estimate
from navsim.agents.parameters import parameters
from navsim.agents.parts.cues import Cues, senses_for, sight_lines, too_few_landmarks
from navsim.agents.parts.ideal_fit import Survey, locate
from navsim.numerics.compiler import kernel
from navsim.sim.experience import Experience
from navsim.sim.geometry import in_sight, on_floor
from navsim.sim.senses import Senses
from navsim.sim.stage import Stage, build_stages
from navsim.world.loading import World
from navsim.world.schema import Condition

_SPACING = 0.025  # diagonals between the grid's nodes
_LEAST_NOISE = 2e-3  # keeps the weight of a perfect sense finite


@parameters
class IdealObserver(Code):
    cues: Cues = "bearings"

    watches_outbound = False
    reference = True

    def __post_init__(self) -> None:
        self.senses = senses_for(self.cues, walls=False)
        self._known_goal: tuple[float, ...] | None = None

    def objection(self, world: World) -> str | None:
        return too_few_landmarks(world, self.cues)

    def be_told(self, world: World) -> None:
        stage = build_stages(world, Condition(), routes=False)[0]
        nodes = _grid(stage)
        offsets = (stage.landmarks[0] + 1j * stage.landmarks[1])[:, None] - (nodes[0] + 1j * nodes[1])
        ranges, sight = np.maximum(abs(offsets), 1e-9), np.empty(offsets.shape)
        _look_from(stage, nodes, sight)
        noises = np.array([stage.acuity.bearing, stage.acuity.range, stage.acuity.compass])
        bearing, ranging, compass = (np.maximum(noises, _LEAST_NOISE) ** -2).tolist()
        self._survey = Survey(
            walls=stage.walls,
            landmarks=stage.landmarks,
            nodes=nodes,
            expected=np.stack(
                [offsets.real / ranges, offsets.imag / ranges, np.log(ranges), sight],
                axis=1,
                dtype=np.float32,
            ),
            bearing_weight=0.0 if self.cues == "ranges" else bearing,
            range_weight=0.0 if self.cues == "bearings" else ranging,
            compass_weight=compass,
            walls_hide=not sight.all() and not stage.acuity.miss_rate,
        )

    def learn(self, experience: Experience, rng: np.random.Generator) -> None:
        self._known_goal = None if experience.goal is None else tuple(experience.goal)

    def remember(self, goal: Senses) -> np.ndarray:
        return np.tile(self._known_goal, (goal.count, 1)) if self._known_goal else self._poses(goal)[:, :2]

    def estimate(self, now: Senses, memory: np.ndarray) -> Estimate:
        poses = self._poses(now)
        return Estimate.towards(memory - poses[:, :2], poses[:, 2])

    def _poses(self, senses: Senses) -> np.ndarray:
        lines, poses = sight_lines(senses), np.empty((senses.count, 3))
        ranges = np.ones(lines.shape, np.float32) if self.cues == "bearings" else senses.ranges
        scratch = np.empty((4, self._survey.nodes.shape[1]), np.float32)
        compass = np.array(senses.compass, order="C")
        locate(self._survey, lines, np.log(np.maximum(ranges, 1e-9), order="C"), compass, scratch, poses)
        return poses


def _grid(stage: Stage) -> np.ndarray:
    """Nodes over the floor, and in rings round each landmark, where bearings change fastest."""
    ticks = np.arange(-0.5 + _SPACING / 2, 0.5, _SPACING)
    rings = np.outer([0.2 * _SPACING, 0.6 * _SPACING], np.exp(2j * np.pi * np.arange(8) / 8 + 0.1j))
    ringed = (stage.landmarks[0] + 1j * stage.landmarks[1])[:50]  # with more, one near landmark matters little
    points = np.append(ticks + 1j * ticks[:, None], ringed[:, None, None] + rings)
    points = np.append(points, ticks)  # a world may be too narrow for any other row
    points = np.append(points, 1j * ticks)
    inside = np.array([on_floor(stage.walls, point.real, point.imag, 0.0) for point in points.tolist()])
    return np.array([points[inside].real, points[inside].imag])


@kernel
def _look_from(stage: Stage, nodes: Any, sight: Any) -> None:
    for k in range(sight.shape[0]):
        for node in range(sight.shape[1]):
            x, y = stage.landmarks[0, k], stage.landmarks[1, k]
            sight[k, node] = in_sight(stage.walls, nodes[0, node], nodes[1, node], x, y)
