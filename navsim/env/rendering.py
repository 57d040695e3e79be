"""Gymnasium's render modes, drawn with the same code as playback."""

from typing import TYPE_CHECKING, Any

import numpy as np

from navsim.errors import InputError, suggest
from navsim.sim.simulation import Simulation
from navsim.view.records import Trip

if TYPE_CHECKING:
    from navsim.view.live import LiveView

RENDER_METADATA: dict[str, Any] = {"render_modes": ["human", "rgb_array"], "render_fps": 30}


class Renderer:
    """Keeps each episode's trail while a render mode is set. It never changes the simulation."""

    def __init__(self, simulation: Simulation, mode: str | None) -> None:
        if mode not in (None, *RENDER_METADATA["render_modes"]):
            raise InputError(f"There is no render mode '{mode}'. {suggest(mode, RENDER_METADATA['render_modes'])}")
        self._simulation, self._mode = simulation, mode
        self._trails: list[list[tuple[float, ...]]] = [[] for _ in simulation.episodes] if mode else []
        self._view: LiveView | None = None

    def follow(self) -> None:
        """Note where each episode is now, and in `human` mode show the first."""
        if self._mode is None:
            return
        truth, steps = self._simulation.truth(), self._simulation.episodes["total_steps"]
        for trail, step, position, heading in zip(
            self._trails, steps, truth["position"], truth["heading"], strict=True
        ):
            trail[step:] = [(*position, heading)]
        if self._mode == "human":
            self._live().show(self._trip(0), RENDER_METADATA["render_fps"])

    def frames(self) -> list[np.ndarray] | None:
        if self._mode != "rgb_array" or not self._trails[0]:
            return None
        return [self._live().frame(self._trip(row)) for row in range(len(self._trails))]

    def close(self) -> None:
        if self._view:
            self._view.close()
        self._view = None

    def _live(self) -> "LiveView":
        from navsim.view.live import LiveView

        self._view = self._view or LiveView(self._simulation.world, self._simulation.condition)
        return self._view

    def _trip(self, row: int) -> Trip:
        episode, poses = self._simulation.episodes[row], np.array(self._trails[row])
        homing = self._simulation.homing()[row]
        return Trip(
            position=poses[:, :2],
            heading=poses[:, 2],
            believed_goal=np.full((len(poses), 2), np.nan),
            goal=self._simulation.frame.outward(episode["goal"]),
            release=int(episode["total_steps"] - episode["leg_steps"]) if homing else len(poses),
            success=bool(episode["success"]),
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_view": None}  # pygame's surfaces cannot be pickled
