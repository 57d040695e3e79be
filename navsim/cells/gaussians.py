"""The compiled tuning functions. Their inner loops run over neighbouring numbers, so that they are vectorised."""

from typing import Any

import numpy as np

from navsim.numerics.compiler import kernel
from navsim.numerics.functions import exp32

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
def sum_over_vectors(x: Any, y: Any, visible: Any, sources: Any, preferred: Any, sharp: Any, sums: Any) -> None:
    """Add to (2, cells, steps) sums a Gaussian of the vector to each source in sight, and its height, 1 / width.

    `x`, `y` and `visible` are (landmarks, steps); `sources`, `preferred` and `sharp` are (cells, inputs).
    """
    for j in range(len(sources)):
        for k in range(sources.shape[1]):
            source, vector, factor = np.uint64(sources[j, k]), preferred[j, k], sharp[j, k]
            for i in range(sums.shape[2]):
                dx, dy = (x[source, i] - vector.real) * factor, (y[source, i] - vector.imag) * factor
                sums[0, j, i] += factor * visible[source, i] * exp32(-(dx * dx + dy * dy))
                sums[1, j, i] += factor * visible[source, i]


def thresholded(drive: np.ndarray, threshold: np.ndarray | float, peak: np.ndarray) -> np.ndarray:
    """Rates that are 0 up to the threshold, and `peak` from a drive of 1."""
    rates = drive - np.asarray(threshold, np.float32)
    rates *= (peak / (1 - threshold)).astype(np.float32)
    return np.minimum(rates.clip(0, out=rates), peak.astype(np.float32), out=rates)
