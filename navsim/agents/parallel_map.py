"""The parallel map theory (Jacobs & Schenk 2003): a bearing map, a sketch map, and the two integrated."""

from typing import Annotated

import numpy as np
from pydantic import Field

from navsim.agents.average_landmark_vector import AverageLandmarkVector
from navsim.agents.code import Code, Estimate
from navsim.agents.head_direction import HeadDirection
from navsim.agents.parameters import DEFAULT_UNITS, Positive, Updates, parameters
from navsim.agents.parts.composition import Composition, packed, reckon, reckoning_drift
from navsim.agents.parts.view_pairs import pair_stream
from navsim.agents.place_cell import PlaceCell
from navsim.numerics.plane import unit_vectors
from navsim.sim.experience import Experience
from navsim.sim.senses import Senses

_PAIRS = 10_000


@parameters
class ParallelMap(Composition):
    """The bearing map is self-motion, corrected by a gradient: the average landmark vector. The sketch map is a place
    code of the ranges to landmarks. Neither corrects the other; their answers are averaged by how sure each is.
    """

    units: Annotated[int, Field(ge=12, le=4096)] = DEFAULT_UNITS  # the gradient adds one for each landmark
    reset_at: Positive = 3.0  # how many standard errors from self-motion a landmark map overrules it
    updates: Updates = 4_000

    def __post_init__(self) -> None:
        self._integrator, self._gradient = HeadDirection(units=self.units // 4), AverageLandmarkVector()
        self._sketch = PlaceCell(units=self.units - self.units // 4)
        self.assemble(sketch=self._sketch, integrator=self._integrator, gradient=self._gradient)

    def learn(self, experience: Experience, rng: np.random.Generator) -> None:
        self._sketch.updates, self._gradient.updates = self.updates, max(self.updates // 4, 1)
        super().learn(experience, rng)

    def weigh(self, experience: Experience, rng: np.random.Generator) -> None:
        self.drift = np.array(reckoning_drift(self._integrator, experience))
        self.gradient_errors = _errors_by_distance(self._gradient, experience, rng)
        self.sketch_errors = _errors_by_distance(self._sketch, experience, rng)

    def remember(self, goal: Senses) -> np.ndarray:
        return packed(**{name: part.remember(goal) for name, part in self._parts.items()}, error=np.zeros(goal.count))

    def estimate(self, now: Senses, memory: np.ndarray) -> Estimate:
        home, heading, ring = reckon(self._integrator, now, memory["integrator"])
        error, seeing = memory["error"], now.visible.any(axis=1)
        error += self.drift * abs(now.motion[:, 1])
        gradient, sketch = (
            self._gradient.estimate(now, memory["gradient"]),
            self._sketch.estimate(now, memory["sketch"]),
        )

        surprise = _vector(gradient, heading) - home
        doubt = np.interp(gradient.distance, *self.gradient_errors)
        size = (surprise**2).sum(axis=1)
        lost = seeing & (size > self.reset_at**2 * (error + doubt))
        error[lost] = size[lost]
        # The gradient's errors are mostly the same from step to step, so a second look makes it no surer.
        pull = seeing * (error - doubt).clip(0) / (error + doubt)
        home += pull[:, None] * surprise
        error *= 1 - pull

        apart, both = _vector(sketch, heading) - home, error + np.interp(sketch.distance, *self.sketch_errors)
        at_odds = (apart**2).sum(axis=1) > self.reset_at**2 * both
        vector = home + (seeing * np.where(at_odds, 1.0, error / both))[:, None] * apart
        return Estimate.towards(
            vector, heading, np.hstack([np.asarray(sketch.activity), ring, np.asarray(gradient.activity)])
        )


def _vector(estimate: Estimate, heading: np.ndarray) -> np.ndarray:
    bearing = estimate.direction + heading
    return estimate.distance[:, None] * unit_vectors(bearing)


def _errors_by_distance(code: Code, experience: Experience, rng: np.random.Generator) -> np.ndarray:
    """Some distances that a code may report, and its mean squared error when it does."""
    here, goal = next(pair_stream(experience.position, _PAIRS, 0.7, rng)).T
    estimate = code.estimate(experience.senses.rows(here), code.remember(experience.senses.rows(goal)))
    way = (experience.position[goal] if experience.goal is None else experience.goal) - experience.position[here]
    errors = ((_vector(estimate, experience.heading[here]) - way) ** 2).sum(axis=1)
    groups = np.array_split(np.argsort(estimate.distance), 10)
    return np.array([(estimate.distance[group].mean(), errors[group].mean() + 1e-12) for group in groups]).T
