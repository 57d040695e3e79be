"""A world and trips across it, drawn on a pygame surface."""

from collections.abc import Mapping

import numpy as np

from navsim.view.records import Trip
from navsim.view.style import FAINT, FLOOR, INK, MUTED, colours
from navsim.view.window import pygame
from navsim.world.loading import World

_MARGIN = 40  # pixels


class Scene:
    def __init__(self, world: World, condition: str | None, size: tuple[int, int]) -> None:
        pygame.font.init()
        self.font = pygame.font.Font(None, 20)
        self._radius, layout = world.task.radius, world.layout(condition)
        edge, outline = np.array(layout.floor.exterior.coords), np.reshape(world.outline, (-1, 2))
        extent = np.concatenate([edge, outline])
        self._scale = max(min((np.array(size) - 2 * _MARGIN) / np.ptp(extent, axis=0)), 1e-300)
        self._middle, self._centre = (extent.min(axis=0) + extent.max(axis=0)) / 2, np.array(size) / 2

        ground = self._ground = pygame.Surface(size)
        ground.fill("white")
        pygame.draw.polygon(ground, FLOOR, self._pixels(edge))
        pygame.draw.aalines(ground, INK if layout.arena.visible else FAINT, True, self._pixels(edge))
        if len(outline) > 1:
            pygame.draw.aalines(ground, MUTED, True, self._pixels(outline))
        for wall in layout.walls:
            pygame.draw.lines(ground, INK, False, self._pixels(wall.reshape(2, 2)), 3)
        for card in layout.cards:
            pygame.draw.lines(ground, MUTED, False, self._pixels(layout.card_line(card)), 7)
        for index in np.flatnonzero(layout.shown[: len(world.landmarks)]):
            x, y = self._pixels(layout.landmarks[index])
            pygame.draw.polygon(ground, INK, [(x, y - 5), (x - 5, y + 4), (x + 5, y + 4)])
            ground.blit(self.font.render(layout.names[index], True, MUTED), (x + 7, y - 6))

    def draw(self, surface: pygame.Surface, trips: Mapping[str, Trip], step: int) -> None:
        """Several agents on the same episode, each up to `step`."""
        surface.blit(self._ground, (0, 0))
        for (name, trip), colour in zip(trips.items(), colours(trips).values(), strict=True):
            now = min(step, len(trip.position) - 1)
            path = self._pixels(trip.position[: now + 1])
            for x, y in path[: trip.release]:
                pygame.draw.circle(surface, MUTED, (x, y), 1)
            if len(home := path[trip.release :]) > 1:
                pygame.draw.lines(surface, colour, False, home, 2)
            pygame.draw.aacircle(surface, INK, self._pixels(trip.goal), self._radius * self._scale, 1)
            if np.isfinite(trip.believed_goal[now]).all():
                pygame.draw.aacircle(surface, colour, self._pixels(trip.believed_goal[now]), 4, 1)
            nose = pygame.Vector2(12, 0).rotate_rad(-trip.heading[now])
            pygame.draw.line(surface, colour, path[-1], nose + path[-1], 2)
            pygame.draw.aacircle(surface, colour, path[-1], 5)
            surface.blit(self.font.render(name, True, colour), (10, 34 + 20 * list(trips).index(name)))

    def _pixels(self, points: np.ndarray) -> list:
        return (self._centre + (points - self._middle) * self._scale * (1, -1)).tolist()
