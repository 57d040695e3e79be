"""The file that declares an experiment, and the modules beside it that it imports."""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from navsim.errors import InputError
from navsim.study.provenance import digest, imported_within, reached_from, with_parents


@dataclass(frozen=True)
class Script:
    """As it was when the experiment was declared."""

    path: Path | None  # a notebook has none
    source: bytes
    neighbours: dict[str, bytes]  # the source of each, by module name
    modules: dict[str, ModuleType]  # those that had been imported

    @classmethod
    def of(cls, file: str | Path) -> "Script":
        path = Path(file).resolve()
        if not path.is_file():
            return cls(None, b"", {}, {})
        source = path.read_bytes()
        neighbours = _neighbours(path.parent, _imported(source, path, []))
        return cls(path, source, neighbours, _loaded(neighbours))

    def checked(self, work: Any) -> "Script":
        """The script to run `work` from now. A notebook's neighbours are those that the functions in `work` import."""
        if self.path is None:
            neighbours = _neighbours(self.folder, imported_within(reached_from(work)))
            return Script(None, b"", neighbours, _loaded(neighbours))
        now = _neighbours(self.folder, self.neighbours)
        for name, source in self.neighbours.items():
            if now.get(name) != source:
                raise InputError(f"{self.path}: its module {name} has changed since it was loaded. Load it again.")
        return self

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path.cwd()

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "experiment"

    @property
    def fingerprint(self) -> str:
        return digest([self.source if self.path else sorted(self.modules.items()), sorted(self.neighbours.items())])

    def locate(self, file: Any) -> Any:
        """A file that the script names is looked for beside the script first."""
        if self.path and isinstance(file, str | Path) and (self.folder / file).is_file():
            return self.folder / file
        return file

    @contextmanager
    def own_imports(self) -> Iterator[None]:
        """Import as under `python script.py`, and afterwards as before: another script may use the same names."""
        others = forget(self.neighbours)
        sys.modules.update(self.modules)
        sys.path.insert(0, folder := str(self.folder))
        try:
            yield
        finally:
            forget(self.neighbours)
            sys.modules.update(others)
            if folder in sys.path:
                sys.path.remove(folder)


def forget(names: Iterable[str]) -> dict[str, ModuleType]:
    """Have these modules read afresh at their next import. Returns them as they were."""
    return {name: sys.modules.pop(name) for name in _loaded(names)}


def _loaded(names: Iterable[str]) -> dict[str, ModuleType]:
    """Those of the modules that are imported, with the packages that hold them."""
    roots = {name.partition(".")[0] for name in names}
    return {name: module for name, module in list(sys.modules.items()) if name.partition(".")[0] in roots}


def _neighbours(folder: Path, names: Iterable[str]) -> dict[str, bytes]:
    """The source of each named module that is in `folder`, and of those that they import, even inside a function."""
    sources: dict[str, bytes] = {}
    pending = list(names)
    while pending:
        name = pending.pop()
        stem = folder.joinpath(*name.split("."))
        for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
            if name not in sources and name.partition(".")[0] != "navsim" and file.is_file():
                sources[name] = file.read_bytes()
                pending += _imported(sources[name], file, list(file.parent.relative_to(folder).parts))
    return sources


def _imported(source: bytes, file: Path, package: list[str]) -> Iterator[str]:
    """Every dotted name that may be a module. The standard library's `modulefinder` fails on namespace packages."""
    for node in ast.walk(ast.parse(source, file)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            base = [*(package[: len(package) + 1 - level] if level else ()), *filter(None, [module])]
            for alias in node.names:
                yield from with_parents(".".join([*base, alias.name]))
