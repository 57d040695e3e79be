"""Hashes of everything that a result depends on."""

import hashlib
import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from navsim import __version__
from navsim.agents.code import Code
from navsim.world.bundled import WORLDS
from navsim.world.loading import World

_PACKAGE = Path(__file__).parents[2]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=plain).encode()).hexdigest()[:32]


def plain(value: Any) -> Any:
    """What JSON cannot hold, as something that it can."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, World):
        return value.as_dict()
    if isinstance(value, Code):
        return [type(value).__qualname__, vars(value)]
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    return repr(value)  # if this holds an address, the result is merely never reused


@cache
def navsim_fingerprint() -> str:
    """The version, and the source and bundled data too, since a checkout changes between versions."""
    files = [file for file in _PACKAGE.rglob("*.py") if "bundled" not in file.relative_to(_PACKAGE).parts]
    files += [*WORLDS.glob("*.yaml"), *WORLDS.glob("*.csv")]
    return digest([__version__, sorted(digest(file.read_text(encoding="utf-8")) for file in files)])


@dataclass(frozen=True)
class Script:
    """The file that declared an experiment, as it was then, with the modules beside it that were imported."""

    path: Path | None  # a notebook has none
    neighbours: tuple[str, ...]
    fingerprint: str

    @classmethod
    def of(cls, namespace: Mapping[str, Any]) -> "Script":
        path = Path(namespace.get("__file__", "")).resolve()
        if not path.is_file():
            return cls(None, (), "")
        neighbours = {}
        for name, module in sorted(sys.modules.items()):
            file = Path(vars(module).get("__file__") or "") if hasattr(module, "__dict__") else Path()
            # A neighbour is imported by its path from the script's folder. An installed package is not.
            beside = path.parent.joinpath(*name.split("."))
            if name.split(".")[0] != "navsim" and file in (
                beside.with_name(f"{beside.name}.py"),
                beside / "__init__.py",
            ):
                neighbours[name] = file.read_bytes()
        return cls(path, tuple(neighbours), digest([path.read_bytes(), neighbours]))

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "experiment"

    def locate(self, file: Any) -> Any:
        """A file that the script names is looked for beside the script first."""
        if self.path and isinstance(file, str | Path) and (self.path.parent / file).is_file():
            return self.path.parent / file
        return file
