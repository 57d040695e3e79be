"""Arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from navsim.errors import InputError

if TYPE_CHECKING:
    from navsim.world.loading import World

WorldArgument = Annotated[str, typer.Argument(help="A world file, or a bundled world such as alberta.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in senses.bearing_noise=5. Repeatable."),
]
Seed = Annotated[int, typer.Option(help="The first training seed.")]
Jobs = Annotated[int | None, typer.Option(help="Processes to use. No result depends on it.", show_default="all cores")]
Out = Annotated[Path | None, typer.Option(help="The folder for the results.", show_default="under runs/")]


def world_from(world: str, settings: list[str] | None) -> "World":
    from navsim.world.document import parse_document
    from navsim.world.loading import load_world

    changes = {}
    for setting in settings or []:
        key, equals, value = setting.partition("=")
        if not (key.strip() and equals and value.strip()):
            raise InputError(f"--set {setting}: write KEY=VALUE, as in --set senses.bearing_noise=5.")
        changes[key.strip()] = parse_document(value, f"--set {key}").data
    return load_world(world, changes)


def names_from(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]
