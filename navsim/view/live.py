"""An episode as it happens, for Gymnasium's render modes."""

import numpy as np

from navsim.view.records import Trip
from navsim.view.scene import Scene
from navsim.view.window import open_window, pygame
from navsim.world.loading import World

_SIZE = (640, 640)


class LiveView:
    def __init__(self, world: World, condition: str | None) -> None:
        self._title = world.name
        self._plain, self._changed = Scene(world, None, _SIZE), Scene(world, condition, _SIZE)
        self._window: pygame.Surface | None = None
        self._clock = pygame.time.Clock()

    def frame(self, trip: Trip) -> np.ndarray:
        surface = pygame.Surface(_SIZE)
        self._draw(surface, trip)
        return np.ascontiguousarray(pygame.surfarray.pixels3d(surface).swapaxes(0, 1))

    def show(self, trip: Trip, frame_rate: int) -> None:
        if self._window is None or not pygame.display.get_init():
            self._window = open_window(self._title, _SIZE)
        pygame.event.pump()
        self._draw(self._window, trip)
        pygame.display.flip()
        self._clock.tick(frame_rate)

    def close(self) -> None:
        if self._window:
            pygame.display.quit()

    def _draw(self, surface: pygame.Surface, trip: Trip) -> None:
        step = len(trip.position) - 1
        (self._changed if step >= trip.release else self._plain).draw(surface, {"agent": trip}, step)
