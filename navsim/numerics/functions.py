"""Branch-free elementary functions, which the compiler can vectorise where libm's would stop it."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from navsim.numerics.compiler import inlined

f32 = np.float32


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c in the precision of `a`, as one instruction where the processor has it."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        kind = args[0].type
        function = builder.module.declare_intrinsic("llvm.fmuladd", [kind], ir.FunctionType(kind, [kind] * 3))
        return builder.call(function, args)

    return a(a, a, a), emit


@inlined
def exp32(x: Any) -> Any:
    """e**x in single precision, within 3e-7 of its value. x is held to ±40, which keeps clear of denormals."""
    x = min(max(f32(x), f32(-40)), f32(40))
    whole = np.floor(fma(x, 1 / math.log(2), 0.5))
    r = fma(whole, 2.12194440e-4, fma(whole, -0.693359375, x))  # ln 2 in two parts; the first is exact
    series = fma(r, fma(r, 1 / 720, 1 / 120), 1 / 24)
    series = fma(r, fma(r, fma(r, fma(r, series, 1 / 6), 1 / 2), 1), 1)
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
    tail = fma(s, fma(s, fma(s, 1 / 13, -1 / 11), 1 / 9), -1 / 7)
    angle = fma(t * s, fma(s, fma(s, tail, 1 / 5), -1 / 3), t)
    angle = angle + f32(math.pi / 4) if diagonal else angle
    angle = f32(math.pi / 2) - angle if abs(y) > abs(x) else angle
    angle = f32(math.pi) - angle if x < 0 else angle
    return -angle if y < 0 else angle


@inlined
def wrap(angle: Any) -> Any:
    """The same angle in [-π, π)."""
    return angle - 2 * math.pi * np.floor(angle * (0.5 / math.pi) + 0.5)
