"""How much noise in each sense can each code stand?

One sense's noise is multiplied while the others keep their defaults. Agents learn the world with that noise in it.
The ideal observers show the limit that bearings and ranges set.
"""

from collections.abc import Iterator
from typing import Any

from navsim.experiment import Claim, Experiment, Figure, Results, Sized, greater, main, panels, plot_curves, within

CODES = {name: {"agent": name} for name in ("value_unit", "place_cell", "head_direction", "ideal_observer")}
CODES["ideal on ranges"] = {"agent": "ideal_observer", "agent.cues": "ranges"}
DEFAULTS = {
    "bearing": {"bearing_noise": 2},
    "range": {"range_noise": 0.05},
    "compass": {"compass_noise": 2},
    "odometry": {"turn_noise": 1, "speed_noise": 0.1},
}


def scaled(noises: dict[str, float], *multiples: float) -> dict[float, Any]:
    return {times: {f"senses.{name}": times * noise for name, noise in noises.items()} for times in multiples}


def claims(results: Results) -> Iterator[Claim]:
    def spl(code: str, sense: str, times: int = 8) -> Any:
        return results.of("spl", code=code, sense=sense, times=times)

    yield greater(
        "bearings_against_ranges",
        "With its own sense eight times as noisy, value_unit (bearings) has a higher SPL than place_cell (ranges)",
        spl("value_unit", "bearing"),
        spl("place_cell", "range"),
    )
    yield within(
        "near_the_limit",
        "At 16° of bearing noise value_unit keeps at least 0.9 of the ideal observer's SPL",
        spl("value_unit", "bearing") / spl("ideal_observer", "bearing"),
        least=0.9,
    )
    for code in ("value_unit", "place_cell", "head_direction"):
        for sense in DEFAULTS:
            text = f"Eight times the {sense} noise costs {code} more than 0.05 of SPL"
            yield greater(f"{sense}_hurts_{code}", text, spl(code, sense, 1) - spl(code, sense), 0.05)


def figure(results: Results) -> Figure:
    sheet, axes = panels(len(DEFAULTS), across=4, size=(2.6, 3.0))
    for ax, sense in zip(axes, DEFAULTS, strict=True):
        style = {"title": f"{sense} noise", "xlabel": "times the default", "xscale": "log", "ylim": (0, 1.02)}
        plot_curves(ax, results.where(sense=sense), "spl", "times", "code", legend=ax is axes[-1], **style)
    return sheet


experiment = Experiment(
    question=__doc__,
    factors=[
        {"sense": {sense: {}}, "times": Sized(scaled(noises, 1, 2, 4, 8), scaled(noises, 1, 8)), "code": CODES}
        for sense, noises in DEFAULTS.items()
    ],
    seeds=Sized(5, quick=3, tiny=1),
    claims=claims,
    figure=figure,
)

if __name__ == "__main__":
    main(experiment)
