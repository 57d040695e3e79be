"""Which part of a world fills which part of the screen."""

from typing import Any, NamedTuple

import numpy as np

_CLOSEST = 20.0
_FAR = 30_000.0  # pixels; SDL's coordinates are integers


class Camera(NamedTuple):
    """Immutable, so that a picture can be kept until its camera changes."""

    bounds: tuple[float, ...]  # west, south, east and north of all there is to see
    frame: tuple[int, ...] = (0, 0, 1, 1)  # left, top, width and height of the pixels that it fills at first
    zoom: float = 1.0
    shift: tuple[float, ...] = (0.0, 0.0)  # of the view from the middle of `bounds`

    @property
    def scale(self) -> float:
        """Pixels to a unit of the world."""
        west, south, east, north = self.bounds
        return self.zoom * min(max(self.frame[2], 1) / (east - west), max(self.frame[3], 1) / (north - south))

    def pixels(self, points: Any) -> np.ndarray:
        return (self._centre + (points - self._middle) * self.scale * (1, -1)).clip(-_FAR, _FAR)

    def place(self, pixel: Any) -> np.ndarray:
        return self._middle + (pixel - self._centre) / self.scale * (1, -1)

    def panned(self, pixels: Any) -> "Camera":
        """Dragged by some pixels, but never clear of the world."""
        reach = np.subtract(self.bounds[2:], self.bounds[:2]) / 2
        return self._replace(shift=tuple((self.shift + np.multiply(pixels, (-1, 1)) / self.scale).clip(-reach, reach)))

    def zoomed(self, factor: float, about: Any = None) -> "Camera":
        """Nearer or farther, with what is under the pixel `about` staying there."""
        about = self._centre if about is None else about
        nearer = self._replace(zoom=min(max(self.zoom * factor, 1.0), _CLOSEST))
        return nearer.panned(about - nearer.pixels(self.place(about))) if nearer.zoom > 1 else self.whole()

    def whole(self) -> "Camera":
        return Camera(self.bounds, self.frame)

    @property
    def _centre(self) -> np.ndarray:
        left, top, width, height = self.frame
        return np.array([left + width / 2, top + height / 2])

    @property
    def _middle(self) -> np.ndarray:
        west, south, east, north = self.bounds
        return np.array([(west + east) / 2 + self.shift[0], (south + north) / 2 + self.shift[1]])
