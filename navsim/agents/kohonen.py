"""A sheet of units that organises itself from bearings, with a taught read-out."""

import math
from dataclasses import replace

import numpy as np

from navsim.agents.code import Code, Estimate
from navsim.agents.cues import Cues, Orientation, features, senses_for, too_few_landmarks, views_nearest
from navsim.agents.parameters import DEFAULT_UNITS, Positive, Share, Units, Updates, parameters
from navsim.cells.sensory_fields import SensoryFields
from navsim.networks.kohonen import lattice, organise
from navsim.networks.readout import fit_readout
from navsim.sim.experience import Experience
from navsim.sim.senses import Senses
from navsim.world.loading import World

_BATCH = 32  # views in an update
_READOUT_VIEWS, _SPACING_VIEWS = 30_000, 2_000


@parameters
class Kohonen(Code):
    """The fields form with no teacher. Only the place that each unit votes for is fitted to the truth."""

    units: Units = DEFAULT_UNITS
    cues: Cues = "bearings"
    reach: Share = 0.5  # the first neighbourhood, as a share of the sheet's side; 0 leaves the sheet in no order
    breadth: Positive = 3.0  # a field's deviation, relative to the usual distance from a view to its nearest unit
    updates: Updates = 3_000

    watches_outbound = False

    def __post_init__(self) -> None:
        self.senses = senses_for(self.cues)

    def objection(self, world: World) -> str | None:
        return too_few_landmarks(world, self.cues)

    def learn(self, experience: Experience, rng: np.random.Generator) -> None:
        self.orientation = Orientation.learn(experience)
        values, present = features(self.cues, experience.senses, self.orientation.heading(experience.senses))
        order = rng.integers(len(values), size=self.updates * _BATCH)
        preferred = organise(values[order], present[order], lattice(self.units), self.reach * math.sqrt(self.units))

        some = slice(_SPACING_VIEWS)
        terms = np.concatenate([np.ones_like(preferred), -2 * preferred, preferred**2])
        spacing = math.sqrt(abs(SensoryFields.inputs(values[some], present[some]) @ terms).min(axis=1).mean())
        sharpness = np.full_like(preferred, -math.log(self.breadth * spacing + 1e-3))
        self.fields = SensoryFields(preferred, sharpness, np.zeros_like(preferred), np.zeros((self.units, 2)))
        self.retrain(experience, rng)
        if experience.goal is not None:
            self.goal_place = self.remember(views_nearest(experience.goal, experience)).mean(axis=0)

    def retrain(self, experience: Experience, rng: np.random.Generator) -> None:
        some = slice(_READOUT_VIEWS)
        weights, bias = fit_readout(self._rates(experience.senses.rows(some))[0], experience.position[some], ridge=1e-3)
        self.fields = replace(self.fields, votes=weights + bias)

    def remember(self, goal: Senses) -> np.ndarray:
        if hasattr(self, "goal_place"):
            return np.tile(self.goal_place, (goal.count, 1))
        return self._rates(goal)[0] @ self.fields.votes

    def estimate(self, now: Senses, memory: np.ndarray) -> Estimate:
        rates, heading = self._rates(now)
        return Estimate.towards(memory - rates @ self.fields.votes, heading, rates)

    def parameter_count(self) -> int:
        return self.fields.preferred.size + self.fields.votes.size + self.orientation.weights.size + 1  # one width

    def _rates(self, senses: Senses) -> tuple[np.ndarray, np.ndarray]:
        heading = self.orientation.heading(senses)
        inputs = SensoryFields.inputs(*features(self.cues, senses, heading))
        return self.fields.rates(inputs.astype(float), self.alive), heading
