import numpy as np
import pytest


def _slopes_by_nudging(weights, value, step=2e-3):
    slopes = np.empty(weights.shape)
    for index in np.ndindex(weights.shape):
        was, values = weights[index], []
        for nudge in (step, -step):
            weights[index] = was + nudge
            values.append(value())
        weights[index], slopes[index] = was, (values[0] - values[1]) / (2 * step)
    return slopes


@pytest.fixture
def slopes_by_nudging():
    """The numerical gradient of `value()` with respect to an array that it reads."""
    return _slopes_by_nudging
