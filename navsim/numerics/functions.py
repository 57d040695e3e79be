"""Branch-free elementary functions, which the compiler can vectorise where libm's would stop it."""

import math
from typing import Any

import numpy as np

from navsim.numerics.compiler import inlined

f32 = np.float32


@inlined
def exp32(x: Any) -> Any:
    """e**x in single precision, within 3e-7 of its value. x is held to ±40, which keeps clear of denormals."""
    x = min(max(f32(x), f32(-40)), f32(40))
    whole = np.floor(x * f32(1 / math.log(2)) + f32(0.5))
    r = x - whole * f32(0.693359375) + whole * f32(2.12194440e-4)  # ln 2 in two parts; the first is exact
    series = f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720))
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * series)))
    return series * np.int32((np.int32(whole) + np.int32(127)) << np.int32(23)).view(np.float32)


@inlined
def atan2_32(y: Any, x: Any) -> Any:
    """The angle of (x, y) in single precision, within 1e-6 radians; 0 at the origin."""
    y, x = f32(y), f32(x)
    small, large = min(abs(x), abs(y)), max(abs(x), abs(y), f32(1e-30))
    # Measured from the nearer of the axis and the diagonal, the tangent is small enough for a short series.
    diagonal = small > f32(math.sqrt(2) - 1) * large
    t = (small - large if diagonal else small) / (small + large if diagonal else large)
    s = t * t
    tail = f32(-1 / 7) + s * (f32(1 / 9) + s * (f32(-1 / 11) + s * f32(1 / 13)))
    angle = t + t * s * (f32(-1 / 3) + s * (f32(1 / 5) + s * tail))
    angle = angle + f32(math.pi / 4) if diagonal else angle
    angle = f32(math.pi / 2) - angle if abs(y) > abs(x) else angle
    angle = f32(math.pi) - angle if x < 0 else angle
    return -angle if y < 0 else angle


@inlined
def wrap(angle: Any) -> Any:
    """The same angle in [-π, π)."""
    return angle - 2 * math.pi * np.floor(angle * (0.5 / math.pi) + 0.5)
