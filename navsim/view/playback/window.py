"""The one import of pygame, and the opening of its window."""

import os

from navsim.errors import InputError
from navsim.view.wording import printable

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame as pygame

Size = tuple[int, int]

SMALLEST: Size = (640, 400)


def need_display(remedy: str) -> None:
    """With no display SDL would open a window that nobody can see, which is refused."""
    try:
        pygame.display.init()
        if pygame.display.get_driver() in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in os.environ:
            pygame.display.quit()
            raise pygame.error("there is no display")
    except pygame.error as error:
        raise InputError(f"A window cannot be opened: {error}. {remedy}") from None


def open_window(title: str, size: Size, remedy: str) -> pygame.Window:
    need_display(remedy)
    window = pygame.Window(f"navsim: {printable(title)}", size, resizable=True)
    window.minimum_size = SMALLEST
    return window
