"""Writing results so that nothing is overwritten, and nothing half-written looks whole."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from navsim.errors import InputError
from navsim.study.storage.files import MANIFEST

_STAGING = ".unfinished"


def default_folder(name: str) -> Path:
    """`runs/NAME`, or `runs/NAME-2` and so on if that is taken."""
    slug = re.sub(r"\W+", "-", name.lower())[:60].strip("-") or "run"
    return next(path for path in _numbered(Path("runs", slug)) if not os.path.lexists(path))


def check_free(folder: Path) -> None:
    """Find out before the work, and not after it, that its results could not be saved."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder}: is not an empty folder, and a run never overwrites. Choose another --out.")
        with tempfile.TemporaryFile(dir=next(path for path in (folder, *folder.parents) if path.exists())):
            pass
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror}). Choose another --out.") from None


@contextmanager
def new_folder(wanted: Path) -> Iterator[tuple[Path, Path]]:
    """Yield a staging folder to write in, and the folder that its files move to if all goes well.

    That is `wanted`, or `wanted-2` and so on if something else has taken it.
    """
    folder = next(path for path in _numbered(wanted) if _claim(path))
    staging = folder / _STAGING
    try:
        yield staging, folder
    except BaseException:
        shutil.rmtree(staging)
        raise
    # If this is cut short, the rest of the finished files stay in the staging folder.
    for file in sorted(staging.iterdir(), key=lambda file: file.name == MANIFEST):
        file.rename(folder / file.name)
    staging.rmdir()


def _numbered(folder: Path) -> Iterator[Path]:
    yield folder
    folder = folder.resolve() if folder.name in ("", "..") else folder
    yield from (folder.with_name(f"{folder.name}-{number}") for number in count(2))


def _claim(folder: Path) -> bool:
    with suppress(FileExistsError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _STAGING).mkdir()  # only one process can succeed at this
        if len(list(folder.iterdir())) == 1:
            return True
        (folder / _STAGING).rmdir()
    return False
