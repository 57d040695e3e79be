"""The file that declares an experiment, and the modules beside it that it imports."""

import ast
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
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
        sources = neighbours_of(path)
        return cls(path, tuple(sources), digest([path.read_bytes(), sources]))

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "experiment"

    def locate(self, file: Any) -> Any:
        """A file that the script names is looked for beside the script first."""
        if self.path and isinstance(file, str | Path) and (self.path.parent / file).is_file():
            return self.path.parent / file
        return file


def neighbours_of(script: Path) -> dict[str, bytes]:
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


def forget(modules: Iterable[str]) -> None:
    """Have them read afresh at their next import, since they may have been edited after this process read them."""
    for name in modules:
        sys.modules.pop(name, None)


def _imported(source: bytes, file: Path, package: list[str]) -> Iterator[str]:
    """Every dotted name that may be a module. The standard library's `modulefinder` fails on namespace packages."""
    for node in ast.walk(ast.parse(source, file)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            base = [*(package[: len(package) + 1 - level] if level else ()), *filter(None, [module])]
            for alias in node.names:
                yield from accumulate(".".join([*base, alias.name]).split("."), "{}.{}".format)
