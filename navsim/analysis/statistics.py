"""Intervals and tests that allow for differences between training seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

CONFIDENCE = 0.95

_RESAMPLES = 2_000


class Interval(NamedTuple):
    mean: float
    low: float
    high: float
    p: float  # two-sided, against a true mean of zero


def nested_interval(values: np.ndarray) -> Interval:
    """The mean of a (seeds, episodes) array, allowing for chance in both.

    A one-way random-effects model with Satterthwaite's degrees of freedom: few when the seeds disagree,
    and many when they differ no more than their episodes explain.
    """
    seeds, episodes = values.shape
    mean = float(values.mean())
    if values.size < 2 or np.isnan(mean):
        return Interval(mean, np.nan, np.nan, np.nan)
    within = values.var(axis=1, ddof=1).mean() / episodes if episodes > 1 else 0.0
    between = max(values.mean(axis=1).var(ddof=1) - within, 0.0) if seeds > 1 else 0.0
    if within + between == 0:
        return Interval(mean, mean, mean, float(mean == 0))
    share = between / (within + between)
    freedom = 1 / (share**2 / max(seeds - 1, 1) + (1 - share) ** 2 / max(seeds * (episodes - 1), 1))
    error = np.sqrt((within + between) / seeds)
    reach = stats.t.ppf((1 + CONFIDENCE) / 2, freedom) * error
    return Interval(mean, mean - reach, mean + reach, 2 * stats.t.sf(abs(mean) / error, freedom))


def share_interval(values: np.ndarray) -> Interval:
    """`nested_interval` for scores from 0 to 1. All hits or all misses does not make the next one certain."""
    interval = nested_interval(values)
    low, high = interval.low, interval.high
    if np.isin(values, (0, 1)).all():
        wilson = stats.binomtest(int(values.sum()), values.size).proportion_ci(CONFIDENCE, "wilson")
        low, high = np.fmin(low, wilson.low), np.fmax(high, wilson.high)
    return interval._replace(low=np.clip(low, 0, 1), high=np.clip(high, 0, 1))


def r_squared_interval(truth: np.ndarray, estimate: np.ndarray) -> Interval:
    """1 − SSE/SST for (seeds, episodes) arrays, with an interval by the delta method."""
    errors, spread = (estimate - truth) ** 2, (truth - truth.mean()) ** 2
    if spread.mean() <= 1e-20 * truth.mean() ** 2:
        return Interval(np.nan, np.nan, np.nan, np.nan)
    unexplained = errors.mean() / spread.mean()
    interval = nested_interval(1 - unexplained - (errors - unexplained * spread) / spread.mean())
    return interval._replace(high=np.minimum(interval.high, 1.0))


def seed_interval(values: np.ndarray) -> Interval:
    """The mean of one value for each seed, with a bootstrap interval and a t test.

    Percentile intervals of a few values are too narrow, so they are widened as a t interval is over a normal one.
    """
    count, mean = values.size, float(values.mean())
    if count < 2 or not np.isfinite(mean):
        return Interval(mean, np.nan, np.nan, np.nan)
    if np.ptp(values) <= 1e-12 * abs(mean):
        return Interval(mean, mean, mean, float(mean == 0))
    reach = np.sqrt(count / (count - 1)) * stats.t.ppf((1 + CONFIDENCE) / 2, count - 1)
    level = min(2 * stats.norm.cdf(reach) - 1, 1 - 1e-9)
    low, high = stats.bootstrap(
        (values,), np.mean, n_resamples=_RESAMPLES, batch=500, confidence_level=level, method="percentile", rng=0
    ).confidence_interval
    return Interval(mean, low, high, 2 * stats.t.sf(abs(mean) / values.std(ddof=1) * np.sqrt(count), count - 1))


def corrected(p_values: Sequence[float]) -> np.ndarray:
    """Benjamini and Hochberg's correction for many comparisons. A test that could not be made counts as 1."""
    return stats.false_discovery_control(np.nan_to_num(p_values, nan=1.0)) if len(p_values) else np.empty(0)
