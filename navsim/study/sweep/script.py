"""The file that declares an experiment, and the modules beside it that it imports."""

import ast
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from types import ModuleType
from typing import Any

from navsim.study.sweep.provenance import digest


@dataclass(frozen=True)
class Script:
    path: Path | None  # a notebook has none
    neighbours: tuple[str, ...]
    fingerprint: str  # of all those files, as they were when the experiment was declared

    @classmethod
    def of(cls, namespace: Mapping[str, Any]) -> "Script":
        path = Path(namespace.get("__file__", "")).resolve()
        if not path.is_file():
            return cls(None, (), "")
        sources = _neighbours(path)
        return cls(path, tuple(sources), digest([path.read_bytes(), sources]))

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "experiment"

    def locate(self, file: Any) -> Any:
        """A file that the script names is looked for beside the script first."""
        if self.path and isinstance(file, str | Path) and (self.path.parent / file).is_file():
            return self.path.parent / file
        return file

    def forget_neighbours(self) -> dict[str, ModuleType]:
        """Have them read afresh at their next import: they may have been edited, or be another script's."""
        return {name: sys.modules.pop(name) for name in self.neighbours if name in sys.modules}

    @contextmanager
    def own_imports(self) -> Iterator[None]:
        """Import as under a new `python script.py`, and afterwards as before.

        Meanwhile cloudpickle cannot find the neighbours by name, so it sends them to workers whole.
        """
        forgotten, folders = self.forget_neighbours(), [str(self.path.parent)] if self.path else []
        sys.path[:0] = folders
        try:
            yield
        finally:
            sys.modules.update(forgotten)
            for folder in set(folders) & set(sys.path):
                sys.path.remove(folder)


def _neighbours(script: Path) -> dict[str, bytes]:
    """The source of each module in the script's folder that it imports, at any depth and even inside a function."""
    sources: dict[str, bytes] = {}
    pending = list(_imported(script.read_bytes(), script, []))
    while pending:
        name = pending.pop()
        stem = script.parent.joinpath(*name.split("."))
        for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
            if name not in sources and name.partition(".")[0] != "navsim" and file.is_file():
                sources[name] = file.read_bytes()
                pending += _imported(sources[name], file, list(file.parent.relative_to(script.parent).parts))
    return sources


def _imported(source: bytes, file: Path, package: list[str]) -> Iterator[str]:
    """Every dotted name that may be a module. The standard library's `modulefinder` fails on namespace packages."""
    for node in ast.walk(ast.parse(source, file)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            base = [*(package[: len(package) + 1 - level] if level else ()), *filter(None, [module])]
            for alias in node.names:
                yield from accumulate(".".join([*base, alias.name]).split("."), "{}.{}".format)
