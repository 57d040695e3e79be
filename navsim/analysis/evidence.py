"""Bearing or distance: which account of a hidden unit's weights does the evidence favour?

Best fits cannot settle it. The bearing model bends more, so its r is the higher even for units that encode
distance; and it has less room above its chance level, so its excess is the lower even for units that encode bearing.
Averaging the likelihood over all viewpoints, in place of taking the best, charges each model for its flexibility.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navsim.analysis.correlation import standardised
from navsim.analysis.tables import checked_places
from navsim.analysis.viewpoints import MARGIN, shuffled_units
from navsim.analysis.weights import bearing_cosines

_SITES, _HEADINGS = 24, 8  # along each side of the map; over half a turn, since the sign is free
_ROWS = 64


class Evidence(NamedTuple):
    """Natural logarithms of Bayes factors, one for each unit. Above zero favours bearing."""

    log_factor: np.ndarray
    chance: np.ndarray  # the mean with the weights dealt to the wrong places

    @property
    def for_bearing(self) -> np.ndarray:
        return self.log_factor - self.chance


def weigh_evidence(weights: ArrayLike, places: ArrayLike, shuffles: int = 9, seed: int = 0) -> Evidence:
    """Compare the two models for weights of shape (..., places)."""
    accounts, values = _accounts(checked_places(places, least=4)), np.asarray(weights, float)
    units = standardised(values.reshape(-1, values.shape[-1]))
    real, shuffled = (
        _log_likelihood(rows, accounts["bearing"]) - _log_likelihood(rows, accounts["distance"])
        for rows in (units, shuffled_units(units, shuffles, seed))
    )
    return Evidence(real.reshape(values.shape[:-1]), shuffled.reshape(*values.shape[:-1], shuffles).mean(axis=-1))


def planted_units(model: str, places: ArrayLike, count: int, noise: float, rng: np.random.Generator) -> np.ndarray:
    """Weights that do encode "bearing" or "distance" from random viewpoints, plus `noise` times as much noise."""
    points = checked_places(places)
    sites = rng.uniform(*_bounds(points), (count, 2))
    signal = _features(points, sites, rng.uniform(0, 2 * np.pi, count))[model]
    return signal + noise * standardised(rng.normal(size=signal.shape))


def _bounds(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    margin = MARGIN * np.linalg.norm(np.ptp(places, axis=0))
    return places.min(axis=0) - margin, places.max(axis=0) + margin


def _features(places: np.ndarray, sites: np.ndarray, headings: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "bearing": standardised(bearing_cosines(places, sites, headings)),
        "distance": standardised(np.linalg.norm(places - sites[..., None, :], axis=-1)),
    }


def _accounts(places: np.ndarray) -> dict[str, np.ndarray]:
    """For each model, the weights that it predicts from each viewpoint of an even grid."""
    sites = np.stack(np.meshgrid(*np.linspace(*_bounds(places), _SITES).T), axis=-1).reshape(-1, 1, 2)
    features = _features(places, sites, np.arange(_HEADINGS) * np.pi / _HEADINGS)
    return {model: each.reshape(-1, len(places)).astype(np.float32) for model, each in features.items()}


def _log_likelihood(units: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """The marginal likelihood, up to a constant, of a regression on one of `predictions` under Zellner's g-prior.

    g is the number of places, which expects about as much signal as noise.
    """
    count, means = units.shape[1], []
    for start in range(0, len(units), _ROWS):
        r = units[start : start + _ROWS].astype(np.float32) @ predictions.T
        logs = np.log1p(count * np.maximum(1 - r * r, 0)) * np.float32(-(count - 1) / 2)
        peak = logs.max(axis=1, keepdims=True)
        means.append(peak[:, 0] + np.log(np.exp(logs - peak).mean(axis=1, dtype=float)))
    return np.concatenate(means)
