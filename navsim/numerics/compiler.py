"""The decorators that every compiled function wears."""

import hashlib
import os
import re
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]
_IMPORTED_MODULE = re.compile(rb"^from navsim\.([\w.]+) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that allocates no arrays.

    It does without reference counts, which cost more than the arithmetic when tuples of arrays are passed on.
    """
    return _compile(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Compile a small function into its callers, so that loops over it are vectorised."""
    return _compile(function, _nrt=False, forceinline=True)


def _compile(function: Function, **options: bool) -> Function:
    # No fastmath, not even contraction: numba holds two copies of a function that another one calls, rounds
    # them differently, and runs one when it has just compiled and the other from its cache. Write `fma`.
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)

    # numba notices a change to a function's own file but not to the files of those it calls, and would run
    # stale code. It reads CACHE_DIR as caching is enabled, so each state of those files gets a folder of its own.
    theirs = numba.config.CACHE_DIR
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("navsim"))
    numba.config.CACHE_DIR = str(root / _fingerprint(Path(function.__code__.co_filename)))
    try:
        compiled.enable_caching()
    except RuntimeError:
        warnings.warn(f"{root} cannot be written, so navsim compiles afresh. Set NUMBA_CACHE_DIR.", stacklevel=1)
    finally:
        numba.config.CACHE_DIR = theirs
    return compiled


@cache
def _fingerprint(file: Path) -> str:
    """A hash of a source file and of the compiled modules that it imports."""
    source = file.read_bytes()
    digest = hashlib.sha256(source)
    for module in _IMPORTED_MODULE.findall(source):
        imported = _PACKAGE.joinpath(*module.decode().split(".")).with_suffix(".py")
        if imported.is_file() and b"numerics.compiler" in module + imported.read_bytes():
            digest.update(_fingerprint(imported).encode())
    return digest.hexdigest()[:16]
