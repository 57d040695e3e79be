"""Vector navigation with grid cells (Bush, Barry, Manson & Burgess 2015)."""

import numpy as np

from navsim.agents.code import Estimate
from navsim.agents.head_direction import HeadDirection
from navsim.agents.parameters import parameters
from navsim.cells.grid_modules import SCALE_RATIO, GridModules
from navsim.numerics.plane import as_points
from navsim.sim.experience import Experience
from navsim.sim.senses import Senses

_COARSEST = 3.0  # diagonals; the decoder's range is then 1.3
_MOST_MODULES, _LEAST_PHASES = 8, 16
_READOUT_PLACES = 4_000


@parameters
class GridCell(HeadDirection):
    """Sensed motion moves every module's phase. The way home is decoded from the rates here and at the goal.

    Its heading is anchored as `HeadDirection`'s is, and nothing ever fixes its position.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        order = np.arange(np.clip(self.units // _LEAST_PHASES, 1, _MOST_MODULES))
        self._grid = GridModules.spread(self.units, _COARSEST / SCALE_RATIO ** order[::-1], order.astype(float))
        self._readout = self._grid.population_vectors()

    def retrain(self, experience: Experience, rng: np.random.Generator) -> None:
        if not np.all(self.alive):
            rates = self._grid.rates(rng.uniform(-_COARSEST, _COARSEST, (_READOUT_PLACES, 2)))
            self._readout = np.linalg.lstsq(rates * self.alive, rates @ self._grid.population_vectors(), rcond=1e-3)[0]
        super().retrain(experience, rng)

    def remember(self, goal: Senses) -> np.ndarray:
        """The way come so far, and the heading as a vector so short that the first anchor overrules it."""
        return np.tile([0j, 1e-6], (goal.count, 1))

    def estimate(self, now: Senses, memory: np.ndarray) -> Estimate:
        come, facing = memory.T
        turn, forward = now.motion.T.astype(float)
        pull = self.pull * (now.compass.any(axis=1) | now.visible.any(axis=1))
        facing[:] = np.sign((1 - pull) * facing * np.exp(1j * turn) + pull * np.exp(1j * self.orientation.heading(now)))
        come += forward * facing
        rates = self._grid.rates(as_points(come)) * self.alive
        at_goal = self._grid.rates(np.zeros((1, 2))) * self.alive
        vector = self._grid.vector(rates @ self._readout, at_goal @ self._readout)
        return Estimate.towards(vector, np.angle(facing), rates)
