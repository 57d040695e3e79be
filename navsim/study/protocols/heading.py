"""Recording from a ring of head-direction cells."""

import numpy as np

from navsim.agents.code import Code
from navsim.cells.ring import Ring
from navsim.sim.experience import Walks


def ring_shifts(code: Code, walks: Walks, cells: int) -> np.ndarray:
    """(steps, walks): how far anticlockwise, in degrees, the preferred directions of a code's ring have turned.

    The ring is the last `cells` of the code's units.
    """
    ring, memory = Ring(cells), code.remember(walks.senses[0].only(code.senses))
    rates = (np.asarray(code.estimate(now.only(code.senses), memory).activity) for now in walks.senses)
    believed = np.array([ring.vector(each[:, -cells:]) for each in rates])
    return np.angle(np.exp(1j * walks.heading) * believed.conj(), deg=True)
