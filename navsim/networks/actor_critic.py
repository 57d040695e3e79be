"""Learning from reward by temporal differences (Barto, Sutton & Anderson 1983; Sutton 1988)."""

from typing import Any

import numpy as np

from navsim.numerics.compiler import kernel
from navsim.numerics.functions import f32

_FORGOTTEN = 1e-20  # smaller traces are dropped, before they become subnormal numbers, which are slow


class ActorCritic:
    """Independent learners, each with a linear critic and a softmax actor. Every array has a row for each."""

    def __init__(
        self,
        learners: int,
        inputs: int,
        actions: int,
        *,
        critic_rate: float,
        actor_rate: float,
        discount: float,
        trace: float,
    ) -> None:
        self.weights = np.zeros((learners, 1 + actions, inputs), np.float32)  # the critic's, then each action's
        self._traces = np.zeros_like(self.weights)
        self._rates = np.array([critic_rate] + [actor_rate] * actions)
        self._discount, self._decay = discount, discount * trace

    def value(self, inputs: np.ndarray) -> np.ndarray:
        """The discounted reward that the critic expects."""
        return np.einsum("li,li->l", self.weights[:, 0], inputs)

    def chances(self, inputs: np.ndarray) -> np.ndarray:
        """(learners, actions): the probability of each action."""
        preference = np.einsum("lai,li->la", self.weights[:, 1:], inputs)
        odds = np.exp(preference - preference.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def act(self, inputs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw an action, and add the gradients of the value and of the action's log probability to the traces."""
        chances = self.chances(inputs)
        chosen = (chances[:, :-1].cumsum(axis=1) < rng.random((len(inputs), 1))).sum(axis=1)
        credit = np.ones(self.weights.shape[:2], np.float32)
        credit[:, 1:] = (np.arange(chances.shape[1]) == chosen[:, None]) - chances
        _mark(self._traces, self._decay, credit, inputs)
        self._expected = self.value(inputs)
        return chosen

    def learn(self, reward: np.ndarray, inputs: np.ndarray, terminal: np.ndarray) -> np.ndarray:
        """Learn from what followed the last action. Returns the temporal-difference error."""
        error = reward + self._discount * self.value(inputs) * ~terminal - self._expected
        _reinforce(self.weights, self._traces, error[:, None] * self._rates)
        return error

    def forget(self, which: np.ndarray) -> None:
        """Clear some learners' traces, so that nothing they have done so far is credited with what comes next."""
        self._traces[which] = 0


@kernel
def _mark(traces: Any, decay: float, credit: Any, inputs: Any) -> None:
    for learner in range(traces.shape[0]):
        for unit in range(traces.shape[1]):
            share = credit[learner, unit]
            for i in range(traces.shape[2]):
                trace = f32(decay) * traces[learner, unit, i] + share * f32(inputs[learner, i])
                traces[learner, unit, i] = trace if abs(trace) > f32(_FORGOTTEN) else f32(0)


@kernel
def _reinforce(weights: Any, traces: Any, steps: Any) -> None:
    for learner in range(traces.shape[0]):
        for unit in range(traces.shape[1]):
            step = f32(steps[learner, unit])
            for i in range(traces.shape[2]):
                weights[learner, unit, i] += step * traces[learner, unit, i]
