"""The one import of pygame, and the opening of its window."""

import os

from navsim.errors import InputError

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame as pygame


def open_window(title: str, size: tuple[int, int]) -> pygame.Surface:
    """A resizable window. With no display SDL would open one that nobody can see, which is refused."""
    try:
        pygame.display.init()
        if pygame.display.get_driver() in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in os.environ:
            raise pygame.error("no display")
        pygame.display.set_caption(title)
        return pygame.display.set_mode(size, pygame.RESIZABLE)
    except pygame.error as error:
        raise InputError(f"A window cannot be opened ({error}). Copy the run folder to a desktop.") from None
