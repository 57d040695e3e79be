from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure

from navsim.view.labels import label_points


@pytest.mark.parametrize(("count", "least_shown"), [(0, 0), (15, 15), (150, 30)])
def test_names_cover_neither_each_other_nor_the_places(count, least_shown):
    points = np.random.default_rng(0).uniform(size=(count, 2))
    figure = Figure(layout="constrained")
    ax = figure.subplots()
    ax.scatter(*points.T)
    labels = label_points(ax, points, [f"$Town^$ {i}" for i in range(count)])
    figure.set_size_inches(4, 4)
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in labels if label.get_visible()]
    assert len(boxes) >= least_shown
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert not any(box.count_contains(ax.transData.transform(points)) for box in boxes)
