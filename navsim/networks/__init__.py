"""Units and learning rules. Nothing here knows of space."""

from navsim.networks.pairs import PairNetworks
from navsim.networks.pairs_training import train_pairs

__all__ = ["PairNetworks", "train_pairs"]
