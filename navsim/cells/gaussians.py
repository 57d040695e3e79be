"""The compiled tuning functions. Their inner loops run over neighbouring numbers, so that they are vectorised."""

from typing import Any

import numpy as np

from navsim.numerics.compiler import kernel
from navsim.numerics.functions import exp32, f32

_SHARPEST = 1e12  # keeps squares finite in single precision


def sharpness(widths: np.ndarray) -> np.ndarray:
    """The factor that makes exp(-(factor × offset)²) a Gaussian of standard deviation `widths`."""
    return np.minimum(0.5**0.5 / widths, _SHARPEST)


def bumps(points: np.ndarray, centres: np.ndarray, widths: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """(points, cells): a round Gaussian about each of some (cells, 2) centres."""
    middle, scale = centres.mean(axis=0), widths.max()  # far from the origin, single precision would be too coarse
    tuning = np.array([*((centres - middle) / scale).T, sharpness(widths / scale), peaks], np.float32)
    rates = np.empty((len(points), len(centres)), np.float32)
    x, y = (((points[:, axis] - middle[axis]) / scale).astype(np.float32) for axis in range(2))
    _bumps(x, y, tuning, rates)
    return rates


@kernel
def _bumps(x: Any, y: Any, tuning: Any, rates: Any) -> None:
    for i in range(len(x)):
        here_x, here_y = x[i], y[i]
        for j in range(rates.shape[1]):
            dx, dy = (here_x - tuning[0, j]) * tuning[2, j], (here_y - tuning[1, j]) * tuning[2, j]
            rates[i, j] = tuning[3, j] * exp32(-(dx * dx + dy * dy))


@kernel
def sum_over_rays(ranges: Any, distances: Any, sharp: Any, weights: Any, rates: Any) -> None:
    """Add to (cells, steps) rates a Gaussian of each of (rays, steps) ranges, with (cells, rays) weights."""
    for j in range(len(rates)):
        distance, factor = distances[j], sharp[j]
        for ray in range(len(ranges)):
            weight = weights[j, ray]
            if weight:
                for i in range(rates.shape[1]):
                    offset = (ranges[ray, i] - distance) * factor
                    rates[j, i] += weight * exp32(-offset * offset)


@kernel
def match_vectors(x: Any, y: Any, visible: Any, sources: Any, preferred: Any, sharp: Any, rates: Any) -> None:
    """Fill (cells, steps) rates with the geometric mean of a Gaussian of the vector to each source in sight.

    `x`, `y` and `visible` are (landmarks, steps); `sources`, `preferred` and `sharp` are (cells, inputs).
    """
    for j in range(len(rates)):
        for i in range(rates.shape[1]):
            total = count = f32(0)
            for k in range(sources.shape[1]):
                source = sources[j, k]
                dx = (x[source, i] - preferred[j, k].real) * sharp[j, k]
                dy = (y[source, i] - preferred[j, k].imag) * sharp[j, k]
                total, count = total + (dx * dx + dy * dy) * visible[source, i], count + visible[source, i]
            rates[j, i] = exp32(-total / count) if count else 0
