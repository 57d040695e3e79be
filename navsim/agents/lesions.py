"""Silencing some of a code's units, in the same way for every code."""

import copy

import numpy as np

from navsim.agents.code import Code, Estimate
from navsim.errors import InputError
from navsim.sim.experience import Experience
from navsim.world.schema import Condition


def needs_experience(condition: Condition) -> bool:
    return condition.retrain or (condition.lesion > 0 and condition.lesion_target != "random")


def under_condition(code: Code, condition: Condition, experience: Experience | None, rng: np.random.Generator) -> Code:
    """A copy of a trained code, lesioned and retrained if the condition says so."""
    code = copy.deepcopy(code)
    if lost := round(condition.lesion * code.units):
        order = rng.permutation(code.units)
        if experience and condition.lesion_target == "focal":
            order = _most_like(code, order[0], experience)
        elif experience and condition.lesion_target == "strongest":
            order = _most_missed(code, experience)
        code.alive = np.isin(np.arange(code.units), order[lost:]).astype(float)
    if experience and condition.retrain:
        code.retrain(experience, rng)
    return code


def probe(code: Code, experience: Experience) -> Estimate:
    """The code's estimates at the end of the practice walks, of where they began."""
    steps = experience.walks.senses
    memory = code.remember(steps[0])
    for now in steps[-8:-1] if code.watches_outbound else ():
        code.estimate(now, memory)
    return code.estimate(steps[-1], memory)


def _most_like(code: Code, unit: int, experience: Experience) -> np.ndarray:
    """Units by how well their activity correlates with one unit's: a patch of a map, or an arc of a ring."""
    activity = probe(code, experience).activity
    if activity is None:
        raise InputError(f"A focal lesion needs the activity of {code.name}'s units. Return it in the Estimate.")
    centred = activity - activity.mean(axis=0)
    return np.argsort(-centred[:, unit] @ centred / (np.linalg.norm(centred, axis=0) + 1e-300), kind="stable")


def _most_missed(code: Code, experience: Experience) -> np.ndarray:
    """Units by how far the believed goal moves when each alone is silenced."""

    def believed_goal(alive: np.ndarray) -> np.ndarray:
        code.alive = alive
        estimate = probe(code, experience)
        return estimate.distance * np.exp(1j * estimate.direction)

    intact = believed_goal(np.ones(code.units))
    shifts = [abs(believed_goal(alive) - intact).mean() for alive in 1 - np.eye(code.units)]
    return np.argsort(shifts, kind="stable")[::-1]
