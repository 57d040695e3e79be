"""`navsim play`."""

from pathlib import Path
from typing import Annotated

import typer


def play(folder: Annotated[Path, typer.Argument(help="A folder that 'navsim run' made.")]) -> None:
    """Replay a run's trips in a window."""
    from navsim.study.run_folder import load_run
    from navsim.view.playback import play_run

    play_run(load_run(folder))
