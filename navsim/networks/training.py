"""Gradient descent on mini-batches."""

import math
from collections.abc import Callable, Iterator
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from navsim.networks.network import Cost
from navsim.numerics.compiler import kernel
from navsim.numerics.functions import f32

Batch = tuple[np.ndarray, np.ndarray]  # inputs and targets

_MOMENTUM, _MEMORY = 0.9, 0.99
_WARM_UP = 0.02  # the share of updates over which the rate rises


class Differentiable(Protocol):
    @property
    def arrays(self) -> tuple[np.ndarray, ...]: ...

    def gradient(self, inputs: np.ndarray, targets: np.ndarray, cost: Cost) -> tuple[float, Self]: ...


Model = TypeVar("Model", bound=Differentiable)


def train(
    network: Model,
    batches: Iterator[Batch],
    *,
    updates: int,
    rate: float,
    cost: Cost,
    constrain: Callable[[Model], None] | None = None,
) -> np.ndarray:
    """Train `network` in place with Adam (Kingma & Ba 2015), and return the cost before each update.

    The rate rises briefly and then falls linearly to zero. `constrain` may alter each gradient in place,
    to tie weights together or hold some still.
    """
    moments = [np.zeros((2, array.size), array.dtype) for array in network.arrays]
    costs = np.empty(updates, np.float32)
    for update, (inputs, targets) in zip(range(updates), batches, strict=False):
        costs[update], gradient = network.gradient(inputs, targets, cost)
        if constrain:
            constrain(gradient)
        count = update + 1
        schedule = min(count / (_WARM_UP * updates), 1 - update / updates)
        step = rate * schedule * math.sqrt(1 - _MEMORY**count) / (1 - _MOMENTUM**count)
        for weights, slopes, moment in zip(network.arrays, gradient.arrays, moments, strict=True):
            _adam(weights.reshape(-1), slopes.reshape(-1), moment[0], moment[1], step)
    return costs


@kernel
def _adam(weights: Any, slopes: Any, mean: Any, square: Any, step: float) -> None:
    for i in range(len(weights)):
        mean[i] += f32(1 - _MOMENTUM) * (slopes[i] - mean[i])
        square[i] += f32(1 - _MEMORY) * (slopes[i] * slopes[i] + f32(1e-16) - square[i])
        weights[i] -= f32(step) * mean[i] / np.sqrt(square[i])
