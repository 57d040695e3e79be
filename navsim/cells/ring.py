"""A ring attractor of head-direction cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

_EXCITABILITY = 6.0  # above 2 a bump sustains itself; at 6 it is 58° wide at half height
_BUMP = 0.9  # the length of a settled bump's population vector


@dataclass(frozen=True)
class Ring:
    """Cells that excite their neighbours and share one pool of divisive inhibition, so that rates sum to 1.

    The weight from cell k to cell j is cos(θj − θk − turn): an even part that holds the bump and an odd part,
    gated by the sensed turn, that moves it (Zhang 1996). The matrix has rank two, which makes a step cheap.
    """

    size: int

    @cached_property
    def axes(self) -> np.ndarray:
        """(cells, 2): each cell's preferred direction as a unit vector."""
        angles = np.arange(self.size) * 2 * np.pi / self.size
        return np.column_stack([np.cos(angles), np.sin(angles)])

    def resting(self, count: int) -> np.ndarray:
        """Nearly even rates. A bump grows where an anchor first points, or else at 0."""
        return np.tile((1 + 1e-6 * self.axes[:, 0]) / self.size, (count, 1))

    def step(
        self,
        rates: np.ndarray,
        turn: np.ndarray,
        anchor: np.ndarray,
        pull: np.ndarray,
        alive: np.ndarray | float = 1.0,
    ) -> np.ndarray:
        """The next rates. A share `pull` of each cell's input comes from a cue that says the heading is `anchor`."""
        drive = (1 - pull) * self.vector(rates) * np.exp(1j * turn) + pull * _BUMP * np.exp(1j * anchor)
        excitation = np.column_stack([drive.real, drive.imag]) @ (_EXCITABILITY * self.axes.T)
        rates = np.exp(excitation, out=excitation) * alive
        return rates / np.maximum(rates.sum(axis=1, keepdims=True), 1e-300)

    def vector(self, rates: np.ndarray) -> np.ndarray:
        """The population vector, as a complex number whose angle is the heading."""
        return (rates @ self.axes).view(complex)[:, 0]
