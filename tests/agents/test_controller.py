"""The controller is given the true way home, so any failure is its own."""

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from navsim.agents.controller import DETOUR, steer
from navsim.env.vector import HomingVectorEnv

BARRIER = [[[0.5, 0], [0.5, 0.7]]]


def room(*points):
    return {"arena": {"shape": "polygon", "points": points}}


# Each floor, and the least SPL. Touch cannot tell which way round is shorter.
FLOORS = {
    "open": ({}, 0.999),
    "free-standing": ({"walls": [[[0.5, 0.2], [0.5, 0.8]]]}, 0.85),
    "attached": ({"walls": BARRIER}, 0.75),
    "added at release": ({"conditions": {"carried": {"carried": True, "walls": BARRIER}}}, 0.75),
    "slanted": ({"walls": [[[0.2, 0], [0.8, 0.5]]]}, 0.85),
    "bay": ({"walls": [[[0.3, 0.7], [0.3, 0.3], [0.7, 0.3], [0.7, 0.7]]]}, 0.8),
    "deep bay": ({"walls": [[[0.4, 0.85], [0.4, 0.15], [0.6, 0.15], [0.6, 0.85]]]}, 0.72),
    "acute bay": ({"walls": [[[0.4, 0.8], [0.5, 0.2], [0.6, 0.8]]]}, 0.8),
    "cross": ({"walls": [[[0.2, 0.5], [0.8, 0.5]], [[0.5, 0.2], [0.5, 0.8]]]}, 0.72),
    "narrow door": ({"walls": [[[0.5, 0], [0.5, 0.485]], [[0.5, 0.515], [0.5, 1]]]}, 0.8),
    "cylinder": ({"arena": {"shape": "circle", "diameter": 1}, "walls": [[[0, -0.5], [0, 0.2]]]}, 0.75),
    "L": (room([0, 0], [1, 0], [1, 0.4], [0.4, 0.4], [0.4, 1], [0, 1]), 0.95),
    "U": (room([0, 0], [1, 0], [1, 1], [0.7, 1], [0.7, 0.3], [0.3, 0.3], [0.3, 1], [0, 1]), 0.85),
    "wedge": (room([0, 0], [1, 0], [1, 0.25]), 0.999),
    "block": ({"obstacles": [[[0.3, 0.3], [0.7, 0.3], [0.7, 0.7], [0.3, 0.7]]]}, 0.92),
}


def go_home(floor, noise=0.0, count=300):
    world = {"arena": {"shape": "rectangle", "width": 1, "height": 1}} | floor
    env = HomingVectorEnv(count, world, "carried", autoreset_mode=AutoresetMode.DISABLED)
    (seen, truth), rules, rng = env.reset(seed=0), env.simulation.rules, np.random.default_rng(0)
    detours, actions, ended = np.zeros(count, DETOUR), np.zeros((count, 3), np.float32), np.zeros(count, bool)
    while not ended.all():
        home = (truth["goal"] - truth["position"]) / env.simulation.frame.diagonal
        home = (home + rng.normal(0, noise, home.shape)) @ [1, 1j]
        touch = seen["touch"].copy()
        steer(abs(home), np.angle(home) - truth["heading"], touch, rules.radius, rules.speed, detours, actions)
        seen, _, terminated, truncated, truth = env.step(actions)
        ended = terminated | truncated
    episodes = env.simulation.episodes
    return episodes["success"], np.minimum(episodes["shortest_length"] / episodes["path_length"], 1)


@pytest.mark.parametrize("name", FLOORS)
def test_it_always_gets_round(name):
    floor, least_spl = FLOORS[name]
    success, directness = go_home(floor)
    assert success.all()
    assert directness.mean() > least_spl


@pytest.mark.parametrize("name", ["attached", "acute bay", "cross", "narrow door"])
def test_a_wavering_estimate_does_not_trap_it(name):
    assert go_home(FLOORS[name][0], noise=0.005)[0].mean() > 0.98
