"""Training a code, and readying it for a condition."""

import copy
import zlib

import numpy as np
from threadpoolctl import threadpool_limits

from navsim.agents.catalogue import Agent, make_codes
from navsim.agents.code import Code
from navsim.agents.lesions import needs_experience, under_condition
from navsim.agents.policy import Policy
from navsim.errors import whole_number
from navsim.sim.experience import gather_experience
from navsim.world import limits
from navsim.world.loading import World, WorldLike, load_world


def policy(agent: Agent, world: WorldLike = "alberta", seed: int = 0, condition: str | None = None) -> Policy:
    """A trained agent for a homing environment: the very one that `compare` tests with this seed.

    `condition` matters only if it has a lesion, which is done to the agent and not to the environment.
    """
    loaded = load_world(world)
    seed = whole_number("seed", seed, 0, limits.SEED)
    return ready(train(make_codes(loaded, [agent])[0], loaded, seed), loaded, seed, condition)


def train(code: Code, world: World, seed: int) -> Code:
    """A copy of `code` that has learned the plain world."""
    code = copy.deepcopy(code)
    if code.reference:
        code.be_told(world)
    with threadpool_limits(1):  # threads change the order of sums, and so the result
        code.learn(gather_experience(world, seed).only(code.senses), _generator(seed, "learn"))
    return code


def ready(code: Code, world: World, seed: int, condition: str | None) -> Policy:
    """A policy with its own copy of a trained code, lesioned if the condition says so."""
    change = world.condition(condition)
    experience = gather_experience(world, seed).only(code.senses) if needs_experience(change) else None
    with threadpool_limits(1):
        return Policy(under_condition(code, change, experience, _generator(seed, "lesion")), world)


def _generator(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])
