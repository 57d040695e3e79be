"""Many homing environments, stepped together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from navsim.env.rendering import RENDER_METADATA, Renderer
from navsim.env.shaping import Shaping
from navsim.env.spaces import action_space, observation_space, observed_columns
from navsim.errors import InputError, whole_number
from navsim.sim.homing import RUNNING, TERMINATED, TRUNCATED
from navsim.sim.simulation import Simulation
from navsim.world import limits
from navsim.world.loading import WorldLike, load_world

Observations = dict[str, np.ndarray]


class HomingVectorEnv(VectorEnv):
    """Gives what a `SyncVectorEnv` of `HomingEnv`s gives, from one batched simulation.

    With `AutoresetMode.DISABLED`, an environment that has ended waits, unchanged, until it is reset.
    """

    metadata = RENDER_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        world: WorldLike = "alberta",
        condition: str | None = None,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        shaping: float = 0.0,
        discount: float = 1.0,
    ) -> None:
        mode = AutoresetMode(autoreset_mode)
        if mode is AutoresetMode.SAME_STEP:
            raise InputError("For AutoresetMode.SAME_STEP, pass vectorization_mode='sync' to make_vec.")
        num_envs = whole_number("num_envs", num_envs, 1, limits.ENVIRONMENTS)
        self.metadata = self.metadata | {"autoreset_mode": mode}
        self.num_envs, self.render_mode = num_envs, render_mode
        self.simulation = Simulation(load_world(world), condition, num_envs, max_episode_steps)
        self.single_action_space = action_space()
        self.single_observation_space = observation_space(self.simulation)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._columns = observed_columns(self.simulation)
        self._shaping = Shaping(self.simulation, shaping, discount)
        self._renderer = Renderer(self.simulation, render_mode)
        self._autoresets = mode is AutoresetMode.NEXT_STEP
        self._started = False

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Environment i takes `seed + i`, or the i-th of a list. `options["reset_mask"]` resets some only."""
        count = self.num_envs
        chosen = np.array((options or {}).get("reset_mask", np.ones(count)), bool)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + count)
        seeds = [None] * count if seed is None else seed
        if len(seeds) != count or chosen.shape != (count,):
            raise InputError(f"A list of seeds or a reset_mask needs {count} entries, one for each environment.")
        if not self._started:
            if not chosen.all():
                raise ResetNeeded("Reset every environment once before using a reset_mask.")
            entropy = seeding.np_random()[1]
            self.simulation.seed({i: entropy + i for i in range(count)})
        self.simulation.seed({i: each for i, each in enumerate(seeds) if each is not None and chosen[i]})
        self._started = True
        rows = self.simulation.advance(chosen)
        if self._shaping.weight:
            self._shaping.follow()
        return self._observed(rows, chosen)

    def step(self, actions: Any) -> tuple[Observations, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._started:
            raise ResetNeeded("Call reset() before step().")
        simulation = self.simulation
        ended = simulation.outcomes != RUNNING
        rows = simulation.advance(ended & self._autoresets, simulation.checked(actions, (self.num_envs, 3)))
        observations, info = self._observed(rows, np.ones(self.num_envs, bool))
        rewards = (simulation.episodes["success"] & ~ended).astype(float)
        if self._shaping.weight:
            rewards += self._shaping.follow()
        return (
            observations,
            rewards,
            simulation.outcomes == TERMINATED,
            simulation.outcomes == TRUNCATED,
            info,
        )

    def _observed(self, rows: np.ndarray, mask: np.ndarray) -> tuple[Observations, dict[str, Any]]:
        self._renderer.follow()
        truth = self.simulation.truth()
        masks = {f"_{name}": mask.copy() for name in truth}
        return {name: rows[:, part] for name, part in self._columns.items()}, truth | masks

    def render(self) -> tuple[np.ndarray, ...] | None:
        frames = self._renderer.frames()
        return None if frames is None else tuple(frames)

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()
