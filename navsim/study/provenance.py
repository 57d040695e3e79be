"""Hashes of everything that a result depends on."""

import dis
import hashlib
import json
import random
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from navsim import __version__
from navsim.world.bundled import WORLDS
from navsim.world.loading import World

_PACKAGE = Path(__file__).parents[1]
_ATOMS = (type(None), bool, int, float, complex, str)
# scipy's distributions, for one, hold a global generator, whose state is new in each process.
_UNSEEDED = {id(method.__self__) for method in (np.random.random, random.random)}  # type: ignore[attr-defined]


def digest(value: Any) -> str:
    """A hash of a value as it is now. The user's code is followed to all that it reads; a library's is only named."""
    return _walk(value)[0]


def reached_from(value: Any) -> list[Any]:
    """Every object that `digest` meets on its way."""
    return _walk(value)[1]


def imported_within(reached: list[Any]) -> Iterator[str]:
    """Every dotted name that may be a module, among those that the user's functions import as they run."""
    for code in (each for each in reached if isinstance(each, CodeType)):
        module = ""
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME" and (module := step.argval):
                yield from with_parents(module)
            elif step.opname == "IMPORT_FROM" and module:
                yield f"{module}.{step.argval}"


def with_parents(module: str) -> Iterator[str]:
    return accumulate(module.split("."), "{}.{}".format)


def _walk(value: Any) -> tuple[str, list[Any]]:
    summary, pending = hashlib.sha256(), [value]
    met: dict[int, tuple[int, Any]] = {}  # each object is held, so that no other is given its id
    while pending:
        item = pending.pop()
        if type(item) in _ATOMS:
            summary.update(f"{item!a};".encode())
        elif type(item) is bytes:
            summary.update(b"%d bytes %b" % (len(item), item))
        elif type(item) is tuple:
            summary.update(b"%d items;" % len(item))
            pending += item
        elif id(item) in met:
            summary.update(b"object %d;" % met[id(item)][0])
        else:
            met[id(item)] = len(met), item
            pending.append(_parts(item))
    return summary.hexdigest()[:32], [item for _, item in met.values()]


def _parts(value: Any) -> Any:
    if type(value) in (list, dict, MappingProxyType):
        return tuple(value if isinstance(value, list) else value.items())
    if type(value) in (set, frozenset):
        return tuple(sorted(value, key=repr))
    if isinstance(value, World):
        return json.dumps(value.as_dict())
    if isinstance(value, FunctionType | ModuleType | type):
        if is_the_users(value):
            return _definition(value)
        return getattr(value, "__module__", ""), value.__name__, getattr(value, "__wrapped__", None)
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, property | cached_property):
        return value.fget if isinstance(value, property) else value.func
    if id(value) in _UNSEEDED:
        return None
    try:
        if isinstance(value, CellType):
            return value.cell_contents
        return getattr(value, "__wrapped__", None) or _as_pickle_sees(value)
    except Exception:  # a lock, an open file or the like, which holds no setting
        return type(value)


def _as_pickle_sees(value: Any) -> Any:
    """A pickle's own bytes would not do: they differ from process to process."""
    recipe = value.__reduce_ex__(4)
    if isinstance(recipe, str):
        return recipe
    return *recipe[:3], *(tuple(items or ()) for items in recipe[3:5])


def _definition(value: FunctionType | ModuleType | type) -> Any:
    if isinstance(value, FunctionType):
        read = {name: value.__globals__.get(name) for name in _globals_of(value.__code__)}
        return value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, vars(value), read
    # From Python 3.14 a function supplies the annotations, and it holds the whole namespace, addresses and all.
    members = [(name, each) for name, each in vars(value).items() if not name.startswith("__annotate")]
    own = {name: each for name, each in members if not name.startswith("__") or isinstance(each, FunctionType)}
    return own, getattr(value, "__bases__", ()), vars(value).get("__pydantic_fields__")


def _globals_of(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _globals_of(step.argval)


def is_the_users(value: Any) -> bool:
    name = value.__name__ if isinstance(value, ModuleType) else value.__module__ or "builtins"
    if name.partition(".")[0] in ("navsim", *sys.stdlib_module_names):
        return False
    file = getattr(sys.modules.get(name), "__file__", None)
    return name == "__main__" or not {"site-packages", "dist-packages"} & set(Path(file or "").parts)


@cache
def navsim_fingerprint() -> str:
    """The version, and the source and bundled data too, since a checkout changes between versions."""
    files = [file for file in _PACKAGE.rglob("*.py") if "bundled" not in file.relative_to(_PACKAGE).parts]
    files += [*WORLDS.glob("*.yaml"), *WORLDS.glob("*.csv")]
    return digest([__version__, sorted(digest(file.read_text(encoding="utf-8")) for file in files)])
