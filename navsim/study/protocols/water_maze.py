"""Trial after trial in a pool, with the rats learning as they swim."""

import numpy as np
from threadpoolctl import threadpool_limits

from navsim.agents.swimmers import Swimmers
from navsim.env.vector import HomingVectorEnv
from navsim.errors import InputError
from navsim.sim.senses import Senses
from navsim.world.loading import World


def escape_latencies(swimmers: Swimmers, world: World, trials: int, rng: np.random.Generator) -> np.ndarray:
    """(rats, trials): the steps that each took to touch the goal, or the step limit. The rats keep what they learn."""
    if isinstance(world.task.goal, str) or not world.senses.compass:
        raise InputError("Swimmers need a compass and a goal that stays put. Set senses.compass and task.goal: [x, y].")
    learner, rats = swimmers.learner, len(swimmers.learner.weights)
    env = HomingVectorEnv(rats, world.changed({"task.arrival": "touch", "task.outbound": 0}))
    latencies, done = np.zeros((rats, trials), int), np.zeros(rats, int)
    senses = Senses(env.reset(seed=int(rng.integers(2**62)))[0], rats)
    inputs, idle = swimmers.inputs(senses), np.zeros(rats, bool)
    learner.forget(~idle)
    with threadpool_limits(1):
        while (done < trials).any():
            observation, reward, terminated, truncated, _ = env.step(swimmers.swim(senses, inputs, rng))
            senses = Senses(observation, rats)
            inputs = swimmers.inputs(senses)
            learner.forget(idle)  # those being lifted to their next start, and those that have had all their trials
            learner.learn(reward, inputs, terminated)
            latencies[~idle, done[~idle]] += 1
            done += (terminated | truncated) & ~idle
            idle = terminated | truncated | (done == trials)
    return latencies
