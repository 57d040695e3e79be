"""Weight tying for a network whose input is a pair."""

import numpy as np

from navsim.networks.network import Network


def mirror(network: Network, parity: np.ndarray) -> None:
    """Give each hidden unit a twin that sees the pair the other way round, by summing their weights in place.

    Swapping the pair then keeps each output whose `parity` is 1 and negates each whose parity is -1, so the
    latter are exactly zero for a pair of equals. Applied to every gradient, it keeps a network that way.
    """
    first, second = np.split(network.hidden_weights, 2)
    first += second[:, ::-1]
    second[:] = first[:, ::-1]
    network.mu[:] += network.mu[::-1]
    network.output_weights[:] += network.output_weights[::-1] * parity
    network.output_bias[parity < 0] = 0
