"""Checks on the numbers that users pass to functions."""

from numbers import Real

from navsim.errors import InputError


def number(name: str, value: object, least: float, most: float) -> float:
    if not isinstance(value, Real) or isinstance(value, bool) or not least <= float(value) <= most:
        raise InputError(f"{name} is {value!r}. Give a number from {least:g} to {most:g}.")
    return float(value)
