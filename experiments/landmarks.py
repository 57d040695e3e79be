"""How do the number, layout, loss and displacement of landmarks matter?

Number and layout are varied in a square of 1,000 km. Loss and displacement happen at release in Alberta: cities are
hidden in alphabetical order, and Red Deer is moved east. "With gaps" means that the code learned, and saw the goal,
with each landmark missed a fifth of the time.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from navsim import load_world
from navsim.experiment import Claim, Experiment, Figure, Results, Sized, greater, main, panels, plot_bars, plot_curves
from navsim.numerics.plane import sunflower

CITIES = [city.name for city in load_world("alberta").landmarks]
CODES = {name: {"agent": name} for name in ("value_unit", "place_cell", "ideal_observer")}
GAPS = {"senses.miss_rate": 0.2, "condition.senses.miss_rate": 0.0}
WITH_GAPS = {f"{name} with gaps": {"agent": name} | GAPS for name in ("value_unit", "place_cell")}


def square(points: np.ndarray) -> dict[str, Any]:
    """A world with landmarks at complex `points`, where 1 is the middle of the east side."""
    corners = [[-500, -500], [500, -500], [500, 500], [-500, 500]]
    marks = [{"name": str(i), "x": 500 * point.real, "y": 500 * point.imag} for i, point in enumerate(points.tolist())]
    return {
        "world": {"units": "km", "arena": {"shape": "polygon", "points": corners, "visible": False}, "landmarks": marks}
    }


LAYOUTS = {
    "spread": square(sunflower(12)),
    "ring": square(np.exp(2j * np.pi * np.arange(12) / 12)),
    "line": square(np.linspace(-1, 1, 12) + 0j),
    "cluster": square(0.15 * sunflower(12)),
}


def claims(results: Results) -> Iterator[Claim]:
    def spl(code: str = "value_unit", **levels: Any) -> Any:
        return results.of("spl", code=code, **levels)

    for name, situation, levels in [
        ("loss", "With one city of 13 hidden", {"hidden": 1}),
        ("displacement", "With one city moved 200 km", {"moved": 200}),
        ("few", "With three landmarks", {"number": 3}),
        *[(layout, f"With a {layout} layout", {"layout": layout}) for layout in LAYOUTS],
    ]:
        text = f"{situation}, value_unit has a higher SPL than place_cell"
        yield greater(name, text, spl(**levels), spl("place_cell", **levels))
    yield greater(
        "more_is_better", "value_unit does better with 12 landmarks than with 3", spl(number=12), spl(number=3)
    )
    text = "Learning with gaps makes value_unit more robust to a hidden city"
    yield greater("gaps_help", text, spl("value_unit with gaps", hidden=1), spl(hidden=1))


def figure(results: Results) -> Figure:
    sheet, axes = panels(4, across=2, size=(4.4, 3.0))
    plot_curves(
        axes[0], results, "spl", "number", "code", legend=False, xscale="log", xlabel="landmarks", ylim=(0, 1.02)
    )
    plot_bars(axes[1], results, "spl", "layout", "code", legend=False)
    plot_curves(
        axes[2], results, "spl", "hidden", "code", legend=False, xlabel="cities hidden at release", ylim=(0, 1.02)
    )
    plot_curves(axes[3], results, "spl", "moved", "code", legend=False, xlabel="Red Deer moved (km)", ylim=(0, 1.02))
    sheet.legend(*axes[2].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return sheet


experiment = Experiment(
    question=__doc__,
    factors=[
        {"number": {count: square(sunflower(count)) for count in (3, 6, 12, 24)}, "code": CODES},
        {"layout": LAYOUTS, "code": CODES},
        {"hidden": {count: {"condition.hide": CITIES[:count]} for count in (0, 1, 2, 4, 8)}, "code": CODES | WITH_GAPS},
        {"moved": {km: {"condition.move": {"Red Deer": [km, 0]}} for km in (0, 50, 100, 200)}, "code": CODES},
    ],
    seeds=Sized(5, quick=3, tiny=1),
    claims=claims,
    figure=figure,
)

if __name__ == "__main__":
    main(experiment)
