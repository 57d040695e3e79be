import numpy as np
import pytest

from navsim.cells.ring import Ring


def test_the_ring_is_an_attractor_that_integrates_turns():
    ring, none = Ring(64), np.zeros(1)
    rates = np.random.default_rng(0).dirichlet(np.ones(64), 1)
    for _ in range(40):
        rates = ring.step(rates, none, none, none)
    before = ring.vector(rates)
    assert (rates > rates.max() / 2).mean() * 360 == pytest.approx(58, abs=6)
    for _ in range(50):
        rates = ring.step(rates, np.array([0.03]), none, none)
    assert ring.vector(rates) == pytest.approx(before * np.exp(1.5j), abs=1e-6)
