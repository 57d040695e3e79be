"""The size of a requested run. It is checked before anything slow is imported or begun."""

from typing import NamedTuple

from navsim.errors import InputError, whole_number
from navsim.world import limits
from navsim.world.loading import World


class RunSize(NamedTuple):
    episodes: int = 200
    seeds: int = 3
    seed: int = 0
    record: int = 10

    def checked(self, world: World, pairings: int) -> "RunSize":
        """This size, if it is within the limits for so many pairings of an agent and a condition."""
        seed = whole_number("seed", self.seed, 0, limits.SEED)
        seeds = whole_number("seeds", self.seeds, 1, limits.SEEDS)
        trials = max(pairings, 1) * seeds
        if trials > limits.EPISODES:
            raise InputError(f"Agents × conditions × seeds is over the limit of {limits.EPISODES:,}. Ask for fewer.")
        episodes = whole_number("episodes", self.episodes, 1, limits.EPISODES // trials)
        record = min(whole_number("record", self.record, 0, limits.EPISODES), episodes)
        most = min(limits.RECORDED, limits.RECORDED_STEPS // (world.task.outbound + world.task.max_steps))
        return RunSize(episodes, seeds, seed, whole_number("record", record, 0, most // trials))
