"""Checks on the numbers that users pass to functions."""

from navsim.errors import number as number
