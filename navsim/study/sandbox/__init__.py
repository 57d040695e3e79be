"""Trained agents, live, in a world that can be changed under their feet."""

from navsim.study.sandbox.controls import Sandbox
from navsim.study.training import train_all

__all__ = ["Sandbox", "train_all"]
