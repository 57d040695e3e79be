"""Zipser & Andersen's (1988) method: teach a network a transformation, then record from its hidden units."""

from dataclasses import replace
from typing import Any

import numpy as np

from navsim.analysis.gain import gain_fields
from navsim.networks.network import Network, squared_error
from navsim.networks.training import Batch, random_batches, train
from navsim.networks.units import UnitKind
from navsim.numerics.plane import unit_vectors
from navsim.sim.experience import Experience, Views

_RETINA, _SHARPNESS = 16, 4.0
_HIDDEN, _BATCH, _RATE = 24, 128, 0.02
_PROBES = np.arange(36) * np.pi / 18


def identify(
    experience: Experience, kind: UnitKind, combine: bool, updates: int, rng: np.random.Generator
) -> dict[str, Any]:
    """Teach a landmark's compass bearing from its egocentric bearing and the compass, and look for gain fields.

    Without `combine` the network just reports the two angles, which needs both inputs and no transformation.
    """
    seen = _lessons(experience, combine, rng)
    inputs, targets = _lessons(experience.held_out, combine, rng)
    network = Network.random(kind, inputs.shape[1], _HIDDEN, targets.shape[1], rng)
    untrained = gain_fields(record(network))

    train(network, random_batches(seen, _BATCH, rng), updates=updates, rate=_RATE, cost=squared_error)
    responses = record(network)
    fields = gain_fields(responses)
    # Weights of the same sizes, dealt to the wrong inputs: saturation alone can make a sum look like a product.
    shuffled = replace(network, hidden_weights=rng.permuted(network.hidden_weights, axis=0))
    answers, wanted = (each[:, :2] @ [1, 1j] for each in (network.outputs(inputs), targets))
    return {
        "error": float(np.degrees(abs(np.angle(answers / wanted))).mean()),
        "gain_fields": float(fields.found.mean()),
        "untrained": float(untrained.found.mean()),
        "shuffled": float(gain_fields(record(shuffled)).found.mean()),
        "depth": float(fields.depth.mean()),
        "steadiness": float(fields.steadiness.mean()),
        "planarity": float(fields.planarity.mean()),
        "responses": responses[np.argsort(fields.depth)],
    }


def record(network: Network) -> np.ndarray:
    """Each hidden unit's activity at every tenth degree: (units, headings, bearings)."""
    heading, bearing = np.meshgrid(_PROBES, _PROBES, indexing="ij")
    return network.hidden(_inputs(bearing.ravel(), heading.ravel()))[0].T.reshape(-1, *heading.shape)


def _inputs(bearing: np.ndarray, heading: np.ndarray) -> np.ndarray:
    """A ring of units tuned to the bearing, like a retina, and two that are graded with heading, like eye position."""
    retina = np.exp(_SHARPNESS * (np.cos(bearing[:, None] - np.arange(_RETINA) * 2 * np.pi / _RETINA) - 1))
    return np.hstack([retina, unit_vectors(heading)], dtype=np.float32)


def _lessons(views: Experience | Views, combine: bool, rng: np.random.Generator) -> Batch:
    """A pattern for each view with a landmark in sight. Inputs have the sensed heading, and targets the true."""
    senses, heading = views.senses, views.heading
    chosen = (senses.visible * rng.random(senses.visible.shape)).argmax(axis=1)
    bearing, some = senses.bearings[np.arange(senses.count), chosen], senses.visible.any(axis=1)
    angles = [bearing + heading] if combine else [bearing, heading]
    inputs = _inputs(bearing, np.arctan2(senses.compass[:, 1], senses.compass[:, 0]))
    return inputs[some], np.hstack([unit_vectors(angle) for angle in angles], dtype=np.float32)[some]
