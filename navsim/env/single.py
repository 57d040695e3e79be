"""One homing environment."""

from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.error import ResetNeeded

from navsim.env.rendering import RENDER_METADATA, Renderer
from navsim.env.shaping import Shaping
from navsim.env.spaces import action_space, observation_space, observed_columns
from navsim.sim.homing import TERMINATED, TRUNCATED
from navsim.sim.simulation import Simulation
from navsim.world.loading import WorldLike, load_world

Observation = dict[str, np.ndarray]

_RESTART, _CARRY_ON = np.array([True]), np.array([False])


class HomingEnv(Env[Any, np.ndarray]):
    """Take a view at the goal, be led away, then go back and declare. docs/gymnasium.md has the details."""

    metadata = RENDER_METADATA

    def __init__(
        self,
        world: WorldLike = "alberta",
        condition: str | None = None,
        render_mode: str | None = None,
        shaping: float = 0.0,
        discount: float = 1.0,
    ) -> None:
        self.simulation = Simulation(load_world(world), condition, count=1)
        self.action_space, self.observation_space = action_space(), observation_space(self.simulation)
        self.render_mode = render_mode
        self._columns = observed_columns(self.simulation)
        self._shaping = Shaping(self.simulation, shaping, discount)
        self._renderer = Renderer(self.simulation, render_mode)
        self._started = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or not self._started:
            self.simulation.seed({0: int(self.np_random.integers(2**63)) if seed is None else seed})
        self._started = True
        rows = self.simulation.advance(_RESTART)
        if self._shaping.weight:
            self._shaping.follow()
        return self._observed(rows)

    def step(self, action: np.ndarray) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._started:
            raise ResetNeeded("Call reset() before step().")
        simulation = self.simulation
        was_running = not simulation.outcomes.item()
        observation, info = self._observed(simulation.advance(_CARRY_ON, simulation.checked(action, (3,))))
        outcome = simulation.outcomes.item()
        reward = float(was_running and outcome == TERMINATED and simulation.episodes["success"][0])
        if self._shaping.weight:
            reward += self._shaping.follow().item()
        return observation, reward, outcome == TERMINATED, outcome == TRUNCATED, info

    def _observed(self, rows: np.ndarray) -> tuple[Observation, dict[str, Any]]:
        self._renderer.follow()
        row = rows[0]
        truth = {name: values[0] for name, values in self.simulation.truth().items()}
        return {name: row[part] for name, part in self._columns.items()}, truth

    def render(self) -> Any:
        frames = self._renderer.frames()
        return None if frames is None else frames[0]

    def close(self) -> None:
        self._renderer.close()
