"""Sums and means of samples that are sorted into bins."""

from typing import Any, Literal, NamedTuple

import numpy as np

from navsim.errors import InputError
from navsim.numerics.compiler import kernel


class Binned(NamedTuple):
    sums: np.ndarray  # (columns, *bins)
    exposure: np.ndarray  # (*bins): how much time, or how many samples, each bin holds

    def smoothed(self, width: float, edge: Literal["constant", "wrap", "reflect"]) -> "Binned":
        """By a Gaussian of `width` bins. Smoothing before dividing keeps a bin with few samples from standing out."""
        from scipy.ndimage import gaussian_filter

        return Binned(*(gaussian_filter(each, width, mode=edge, axes=range(-self.exposure.ndim, 0)) for each in self))

    def means(self, where: np.ndarray | bool = True) -> np.ndarray:
        """NaN in the bins that hold nothing, and in those that `where` leaves out."""
        return np.divide(*self, out=np.full(self.sums.shape, np.nan), where=where & (self.exposure > 0))


def binned(
    index: np.ndarray, shape: tuple[int, ...], values: np.ndarray, weights: Any = 1.0, exposure: Any = None
) -> Binned:
    """The rows of `values`, times `weights`, in the bins at their flat `index`. By default each row's exposure is 1."""
    count = int(np.prod(shape))
    sums = totals(index, count, values, weights).T.reshape(-1, *shape)
    return Binned(sums, np.bincount(index, exposure, count).astype(float).reshape(shape))


def totals(index: np.ndarray, count: int, activity: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """(count, cells): the weighted sum of the rows of `activity` that have each index."""
    sums = np.zeros((count, activity.shape[1]))
    _add_rows(index, activity, np.ones(len(index)) * weights, sums)
    if not np.isfinite(sums).all():
        raise InputError("The activity includes NaN or infinity. Leave those steps out of it and of the track.")
    return sums


@kernel
def _add_rows(index: Any, activity: Any, weights: Any, sums: Any) -> None:
    for i in range(len(index)):
        row, weight = index[i], weights[i]
        for j in range(activity.shape[1]):
            sums[row, j] += activity[i, j] * weight
