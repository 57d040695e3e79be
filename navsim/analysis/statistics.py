"""Intervals and tests that allow for differences between training seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

CONFIDENCE, SIGNIFICANT = 0.95, 0.05

_RESAMPLES = 2_000


class Interval(NamedTuple):
    mean: float
    low: float
    high: float
    p: float  # two-sided, against a true mean of zero


def nested_interval(values: np.ndarray) -> Interval:
    """The mean of a (seeds, episodes) array, allowing for chance in both.

    It is the t interval of the seeds' means. A few seeds may agree by luck, so it is never narrower than that of
    the episodes taken as independent, which is all that there is with one seed.
    """
    mean = float(values.mean())
    if values.size < 2 or np.isnan(mean):
        return Interval(mean, np.nan, np.nan, np.nan)
    by_episode = _t_interval(values)
    by_seed = _t_interval(values.mean(axis=1)) if len(values) > 1 else by_episode
    low, high = min(by_seed.low, by_episode.low), max(by_seed.high, by_episode.high)
    return Interval(mean, low, high, max(by_seed.p, by_episode.p))


def _t_interval(values: np.ndarray) -> Interval:
    """scipy's `ttest_1samp` warns and gives NaN where all the values are equal, as scores often are."""
    mean, freedom = float(values.mean()), values.size - 1
    if np.ptp(values) <= 1e-12 * abs(mean):
        return Interval(mean, mean, mean, float(mean == 0))
    error = values.std(ddof=1) / np.sqrt(values.size)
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

    A bootstrap cannot reach beyond the few values seen, so its interval is widened to cover the t interval.
    """
    mean = float(values.mean())
    if values.size < 2 or not np.isfinite(mean):
        return Interval(mean, np.nan, np.nan, np.nan)
    interval = _t_interval(values)
    if interval.low == interval.high:
        return interval
    low, high = stats.bootstrap(
        (values,), np.mean, n_resamples=_RESAMPLES, batch=500, confidence_level=CONFIDENCE, method="percentile", rng=0
    ).confidence_interval
    return interval._replace(low=min(low, interval.low), high=max(high, interval.high))


def corrected(p_values: Sequence[float]) -> np.ndarray:
    """Benjamini and Hochberg's correction for many comparisons. A test that could not be made counts as 1."""
    return stats.false_discovery_control(np.nan_to_num(p_values, nan=1.0)) if len(p_values) else np.empty(0)
