"""Points and directions on a plane. Where turning matters, a point is a complex number."""

import numpy as np


def unit_vectors(angles: np.ndarray) -> np.ndarray:
    """(angles, 2): the cosine and sine of each."""
    return np.column_stack([np.cos(angles), np.sin(angles)])


def as_points(places: np.ndarray) -> np.ndarray:
    """Complex numbers as x and y, along a new last axis."""
    return np.stack([places.real, places.imag], axis=-1)


def sunflower(count: int) -> np.ndarray:
    """Complex numbers spread evenly over the unit disc."""
    index = np.arange(count)
    return np.sqrt((index + 0.5) / count) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * index)
