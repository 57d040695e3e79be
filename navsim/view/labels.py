"""Place names on a map, set so that they cover neither each other nor the places."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.text import Annotation
from numpy.typing import ArrayLike

from navsim.view.style import MUTED

# The sides on which a name may stand, in order of preference, and how far out it may go, in points.
_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_GAPS = np.array([4.5, 11.0, 18.0, 28.0])
_MARKER_RADIUS = 2.5


def label_points(ax: Axes, points: ArrayLike, names: Sequence[str], **text: Any) -> list[Annotation]:
    """Write each name beside its point. Further keywords style the text.

    The names are arranged whenever the figure is drawn, so they suit its final size and limits. Where there
    is no room for them all, the later ones are left out.
    """
    places = np.asarray(points, dtype=float).reshape(-1, 2)
    style: dict[str, Any] = {"fontsize": 8, "parse_math": False, "ha": "center", "va": "center"} | text
    labels = [
        ax.annotate(str(name), (x, y), (0, 0), textcoords="offset points", in_layout=False, **style)
        for name, (x, y) in zip(names, places, strict=True)
    ]
    ax.add_artist(_Arranger(ax, places, labels))
    return labels


class _Arranger(Artist):
    """Moves the labels just before they are drawn, and ties those that stand apart to their points."""

    zorder = 2.9  # text is at 3

    def __init__(self, ax: Axes, places: np.ndarray, labels: list[Annotation]) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._ax, self._places, self._labels = ax, places, labels

    def draw(self, renderer: Any) -> None:
        to_points = 1 / renderer.points_to_pixels(1.0)
        places = self._ax.transData.transform(self._places) * to_points
        # Without a frame, names may use the room that a map's fixed aspect leaves empty.
        room = self._ax.get_position(original=not self._ax.axison)
        low, high = self._ax.figure.transSubfigure.transform(room.get_points()) * to_points
        taken_centres, taken_halves = places, np.full_like(places, _MARKER_RADIUS)
        ties = []
        for place, label in zip(places, self._labels, strict=True):
            if not label.get_text():  # a point only to be kept clear of
                continue
            label.set_visible(True)
            half = label.get_window_extent(renderer).size * to_points / 2
            offsets = _offsets(half)
            centres = place + offsets
            clear = (np.abs(centres[:, None] - taken_centres) >= half + taken_halves).any(axis=2).all(axis=1)
            inside = ((centres - half >= low) & (centres + half <= high)).all(axis=1)
            # A name next to someone else's point would be read as theirs.
            gaps = np.linalg.norm(np.maximum(np.abs(centres[:, None] - places) - half, 0), axis=2)
            plain = gaps.min(axis=1) >= _MARKER_RADIUS + 1
            best = np.argmax(4 * clear + 2 * inside + plain)
            label.set_visible(bool(clear[best]))
            label.set_position(tuple(offsets[best]))
            if clear[best]:
                taken_centres = np.vstack([taken_centres, centres[best]])
                taken_halves = np.vstack([taken_halves, half + 0.5])
                if best >= len(_SIDES):
                    ties.append([place, np.clip(place, centres[best] - half, centres[best] + half)])
        LineCollection(
            [np.array(tie) / to_points for tie in ties], color=MUTED, linewidth=0.5, figure=self.figure
        ).draw(renderer)


def _offsets(half: np.ndarray) -> np.ndarray:
    """Where the centre of a label of this half-size may stand, relative to its point."""
    outward = _SIDES / np.linalg.norm(_SIDES, axis=1, keepdims=True)
    return (_GAPS[:, None, None] * outward + _SIDES * half).reshape(-1, 2)
