"""The plain records that everything in `view` draws from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from navsim.world.loading import World

if TYPE_CHECKING:
    import pandas as pd


class TripKey(NamedTuple):
    agent: str
    condition: str
    seed: int
    episode: int


@dataclass(frozen=True)
class Trip:
    """One episode, a row for each observation. Lengths are in the world's units and angles in radians."""

    position: np.ndarray  # (steps, 2)
    heading: np.ndarray
    believed_goal: np.ndarray  # (steps, 2): the estimate, laid off from the true pose; NaN where there is none
    goal: np.ndarray
    release: int  # the row at which the way home begins
    success: bool


@dataclass(frozen=True, eq=False)
class Run:
    """What a comparison found."""

    world: World
    seeds: tuple[int, ...]
    agents: dict[str, dict[str, Any]]  # for each: its senses, settings, units, parameters, and if it is a reference
    episodes: "pd.DataFrame"
    trips: Mapping[TripKey, Trip]  # the first few episodes of each agent, condition and seed
    weights: dict[tuple[str, int], dict[str, np.ndarray]]  # by agent and seed

    @property
    def conditions(self) -> list[str]:
        return self.episodes["condition"].unique().tolist()

    @property
    def rivals(self) -> list[str]:
        """The agents that the verdict is about: all but the references."""
        return [name for name, agent in self.agents.items() if not agent["reference"]]

    @cached_property
    def summary(self) -> "pd.DataFrame":
        from navsim.analysis.scores import summarise

        return summarise(self.episodes)

    @cached_property
    def differences(self) -> "pd.DataFrame":
        from navsim.analysis.scores import paired_differences

        return paired_differences(self.episodes, self.rivals)

    @cached_property
    def verdict(self) -> dict[str, str]:
        from navsim.analysis.verdict import verdict

        return verdict(self.summary, self.differences, self.rivals)

    def __repr__(self) -> str:
        lines = [f"{condition}: {sentence}" for condition, sentence in self.verdict.items()]
        return "\n".join([f"{self.world.name}, {len(self.episodes):,} episodes", *lines])
