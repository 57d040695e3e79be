"""Place cells driven by sensed ranges, with the population decoded here and at the goal."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from navsim.agents.code import Code, Estimate
from navsim.agents.cues import (
    Cues,
    Orientation,
    features,
    present_mean,
    senses_for,
    sight_lines,
    too_few_landmarks,
    views_nearest,
)
from navsim.agents.parameters import DEFAULT_UNITS, Positive, Units, Updates, parameters
from navsim.cells.sensory_fields import SensoryFields
from navsim.networks.network import robust_error
from navsim.networks.readout import fit_readout
from navsim.networks.training import Batch, EarlyStopping, train
from navsim.sim.experience import Experience
from navsim.sim.senses import Senses
from navsim.world.loading import World

_BATCH, _KNEE = 256, 0.01
_LEAST_WIDTH = 0.01
_READOUT_VIEWS = 50_000


@parameters
class PlaceCell(Code):
    """Each cell starts from what is sensed in one patch of floor. Fields and votes are then tuned together."""

    units: Units = DEFAULT_UNITS
    cues: Cues = "ranges"
    breadth: Positive = 1.0  # a field's first width, relative to the spread of the features in its patch
    updates: Updates = 4_000
    rate: Positive = 0.01
    early_stopping: bool = True

    watches_outbound = False
    panel = "map"

    def __post_init__(self) -> None:
        self.senses = senses_for(self.cues)

    def objection(self, world: World) -> str | None:
        return too_few_landmarks(world, self.cues)

    def learn(self, experience: Experience, rng: np.random.Generator) -> None:
        senses, position = experience.senses, experience.position.astype(np.float32)
        self.orientation = Orientation.learn(experience)
        values, present = features(self.cues, senses, self.orientation.heading(senses))
        self.mean_view = present_mean(values, present)
        values -= self.mean_view
        patches = _patches(position, self.units, rng)
        self.fields = self._first_fields(patches, values, present, position)

        def batches() -> Iterator[Batch]:
            while True:
                views = rng.integers(len(values), size=_BATCH)
                yield (
                    SensoryFields.inputs(values.take(views, 0), present.take(views, 0)),
                    position.take(views, 0),
                )

        unseen = experience.held_out
        self.stopping = EarlyStopping()
        self._costs = train(
            self.fields,
            batches(),
            updates=self.updates,
            rate=self.rate,
            cost=robust_error(_KNEE),
            held_out=(self._inputs(unseen.senses)[0], unseen.position.astype(np.float32))
            if self.early_stopping
            else None,
            stopping=self.stopping,
        )
        lines = sight_lines(senses) * np.exp(1j * experience.heading[:, None]).astype(np.complex64)
        self.local_views = patches @ lines / patches.sum(axis=1).clip(1)[:, None]
        if experience.goal is not None:
            self.goal_place = self.decode(views_nearest(experience.goal, experience))[0].mean(axis=0)

    def _first_fields(
        self, patches: Any, values: np.ndarray, present: np.ndarray, position: np.ndarray
    ) -> SensoryFields:
        sizes, counts = patches.sum(axis=1)[:, None], patches @ present
        means = patches @ (values * present) / counts.clip(1)
        variances = patches @ (values**2 * present) / counts.clip(1) - means**2
        # A feature that is hardly ever sensed in a patch gets the spread that it has over the whole floor.
        variances = np.where(counts >= 5, variances.clip(0), present_mean(values**2, present))
        # Every feature narrows the field, so with more of them each must be broader.
        widths = np.sqrt((variances + _LEAST_WIDTH**2) * present.sum(axis=1).mean().clip(1)) * self.breadth
        arrays = (
            means.T,
            -np.log(widths).T,
            np.log((counts + 1) / (sizes + 1)).T,
            patches @ position / sizes.clip(1),
        )
        return SensoryFields(*(np.ascontiguousarray(array, np.float32) for array in arrays))

    def retrain(self, experience: Experience, rng: np.random.Generator) -> None:
        rates = self.decode(experience.senses.rows(slice(_READOUT_VIEWS)))[2]
        weights, bias = fit_readout(rates, experience.position[:_READOUT_VIEWS], ridge=1e-6)
        self.fields = replace(self.fields, votes=weights + bias)  # the rates sum to 1

    def remember(self, goal: Senses) -> np.ndarray:
        return np.tile(self.goal_place, (goal.count, 1)) if hasattr(self, "goal_place") else self.decode(goal)[0]

    def estimate(self, now: Senses, memory: np.ndarray) -> Estimate:
        place, heading, rates = self.decode(now)
        return Estimate.towards(memory - place, heading, rates)

    def _inputs(self, senses: Senses) -> tuple[np.ndarray, np.ndarray]:
        heading = self.orientation.heading(senses)
        values, present = features(self.cues, senses, heading)
        return SensoryFields.inputs(values - self.mean_view, present), heading

    def decode(self, senses: Senses) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        inputs, heading = self._inputs(senses)
        rates = self.fields.rates(inputs.astype(float), self.alive)
        if not senses.compass.any():  # face so that the landmarks lie where the active cells expect them
            heading = np.angle((rates @ self.local_views * sight_lines(senses).conj()).sum(axis=1))
        return rates @ self.fields.votes, heading, rates


def _patches(position: np.ndarray, count: int, rng: np.random.Generator) -> Any:
    """A sparse (count, views) matrix of which views fall in each of `count` even patches of the floor."""
    from scipy.sparse import csr_array
    from scipy.spatial import KDTree

    sample = position[: 100 * count]
    centres = sample[rng.choice(len(sample), count, replace=len(sample) < count)]
    for points in [sample] * 20 + [position]:  # Lloyd's algorithm
        nearest = KDTree(centres).query(points)[1]
        members = csr_array((np.ones(len(points), np.float32), (nearest, np.arange(len(points)))), (count, len(points)))
        sizes = members.sum(axis=1)[:, None]
        centres = np.where(sizes > 0, members @ points / sizes.clip(1), centres)
    return members
