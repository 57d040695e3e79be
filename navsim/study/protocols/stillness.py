"""What a code comes to believe while it is held still."""

import numpy as np

from navsim.agents.code import Code
from navsim.env.vector import HomingVectorEnv
from navsim.study.recording import world_vector
from navsim.study.training import ready
from navsim.study.trial import episode_seed
from navsim.world.loading import World


def errors_while_still(code: Code, world: World, condition: str, seed: int, episodes: int, looks: int) -> np.ndarray:
    """(looks, episodes): the believed goal less the true one, as complex numbers, in a `carried` condition."""
    env, policy = HomingVectorEnv(episodes, world, condition), ready(code, world, seed, condition)
    observation, truth = env.reset(seed=episode_seed(seed, 0))
    believed = []
    for _ in range(looks):
        policy(observation)
        believed.append(world_vector(policy, truth["heading"], env.simulation))
        observation = env.step(np.zeros((episodes, 3)))[0]
    return np.array(believed) - (truth["goal"] - truth["position"]) @ [1, 1j]
