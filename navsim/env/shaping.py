"""A reward for progress that leaves the best policy as it was (Ng, Harada & Russell 1999)."""

import math
from typing import Any

import numpy as np

from navsim.errors import number
from navsim.numerics.compiler import kernel
from navsim.sim.geometry import Walls
from navsim.sim.homing import RUNNING, TERMINATED
from navsim.sim.routes import Routes, shortest_route
from navsim.sim.simulation import Simulation


class Shaping:
    """Each step of the way home earns discount × the potential after it − the potential before it.

    The potential is −weight × the shortest way to the goal in arena diagonals, and 0 once the episode terminates.
    """

    def __init__(self, simulation: Simulation, weight: float, discount: float) -> None:
        self._simulation = simulation
        self.weight, self._discount = number("shaping", weight, 0, 1e9), number("discount", discount, 1e-9, 1)
        self._scratch = np.empty(len(simulation.changed.routes.corners))
        self._potential = np.zeros(len(simulation.episodes))
        self._acting = np.zeros(len(simulation.episodes), bool)

    def follow(self) -> np.ndarray:
        """Call after every reset and step. Returns what each episode earned by its action."""
        simulation, stage = self._simulation, self._simulation.changed
        lengths = np.empty(len(self._potential))
        _ways_home(stage.walls, stage.routes, self._scratch, simulation.episodes, lengths)
        potential = np.where(simulation.outcomes == TERMINATED, 0.0, -self.weight * lengths)
        earned = np.where(self._acting, self._discount * potential - self._potential, 0.0)
        self._potential, self._acting = potential, simulation.homing() & (simulation.outcomes == RUNNING)
        return earned


@kernel
def _ways_home(walls: Walls, routes: Routes, scratch: Any, episodes: Any, lengths: Any) -> None:
    for i in range(len(episodes)):
        here, goal = episodes[i].position, episodes[i].goal
        lengths[i] = shortest_route(walls, routes, scratch, here[0], here[1], goal[0], goal[1])[0]
        if lengths[i] == math.inf:  # in a crack too narrow to plan from
            lengths[i] = math.hypot(goal[0] - here[0], goal[1] - here[1])
