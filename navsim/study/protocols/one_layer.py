"""Yes-or-no questions about a trip, put to networks with and without hidden units."""

from itertools import repeat

import numpy as np

from navsim.networks.layer import Layer, LayerKind
from navsim.networks.network import Network, squared_error
from navsim.networks.training import train
from navsim.sim.experience import Experience
from navsim.study.protocols.two_views import Trips, draw_trips

_TRIPS, _COMPONENTS, _RATE = 2000, 8, 0.03


def answer_questions(
    experience: Experience, kind: LayerKind, hidden: int, updates: int, rng: np.random.Generator
) -> dict[str, float]:
    """The share of held-out trips on which a network is right that the goal is `east`, and that it is `near`.

    Near is under the median distance, so chance is a half for both. With no `hidden` units each answer is one unit's.
    """
    seen, unseen = draw_trips(experience, _TRIPS, _COMPONENTS, rng)

    def answers(trips: Trips) -> np.ndarray:
        return np.hstack([trips.vector[:, :1] > 0, trips.distance < np.median(seen.distance)], dtype=np.float32)

    width = seen.inputs.shape[1]
    network = (
        Network.random(kind, width, hidden, 2, rng)  # type: ignore[arg-type]
        if hidden
        else Layer.random(kind, width, 2, rng)
    )
    train(network, repeat((seen.inputs, answers(seen))), updates=updates, rate=_RATE, cost=squared_error)
    east, near = ((network.outputs(unseen.inputs) > 0.5) == answers(unseen)).mean(axis=0)
    return {"east": float(east), "near": float(near)}
