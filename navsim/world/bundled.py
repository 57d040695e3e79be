"""Where the worlds and experiments that come with navsim are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

WORLDS = _ROOT / "worlds"
EXPERIMENTS = _ROOT / "experiments"
TEMPLATE = _PACKAGE / "world" / "template.yaml"
SCHEMA = WORLDS / "world.schema.json"


def bundled_worlds() -> list[str]:
    return sorted(path.stem for path in WORLDS.glob("*.yaml"))
