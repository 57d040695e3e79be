import numpy as np
import pytest

import navsim
from navsim.agents import HeadDirection
from navsim.errors import InputError
from navsim.sim.experience import wander
from navsim.study.protocols.heading import ring_shifts
from navsim.study.training import train

NO_COMPASS = {"senses": {"compass": False}, "dark": True}


def test_an_unanchored_ring_drifts_as_summed_turn_noise():
    world = navsim.load_world("box", {"experience.views": 500, "conditions.lost": NO_COMPASS})
    walks = wander(world, range(300), [(None, 30), ("lost", 100), (None, 30)])
    shifts = ring_shifts(train(HeadDirection(units=16), world, 0), walks, 16)
    assert np.std(shifts[129] - shifts[29]) == pytest.approx(np.sqrt(100) * world.senses.turn_noise, rel=0.12)
    assert np.std(shifts[[29, -1]]) < world.senses.compass_noise


def test_a_walk_refuses_walls_that_come_and_go():
    with pytest.raises(InputError, match="Walls cannot change"):
        wander(navsim.load_world("pillars"), [0], [(None, 5), ("barrier", 5)])
