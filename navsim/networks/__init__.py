"""Units and learning rules. Nothing here knows of space."""

from navsim.networks.pairs.networks import PairNetworks
from navsim.networks.pairs.training import train_pairs

__all__ = ["PairNetworks", "train_pairs"]
