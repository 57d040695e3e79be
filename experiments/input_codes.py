"""Does the input code decide whether hidden units follow distance or direction?

Seven value units learn the distances between Alberta's cities from their names. A name is one input (localist), four
of 26 (feature) or a graded pattern over 26 (distributed), and says nothing of where its city is. Coordinates are the
warning: they put the map into the units before any learning. Planted units show what each answer would look like.
"""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from navsim.agents.parts.name_networks import places_of
from navsim.experiment import Claim, Experiment, Figure, Job, Results, Sized, greater, main, panels, plot_bars, within
from navsim.study.protocols.input_codes import CODES, NAME_CODES, learn_distances, read_planted

PLANTED = ["bearing", "distance", "plane"]


def measure(job: Job) -> dict[str, float]:
    if job.get("planted"):
        return read_planted(job["planted"], places_of(job.world), 0.5, job.rng())
    return learn_distances(job["code"], places_of(job.world), job["networks"], job["updates"], job.rng())


def claims(results: Results) -> Iterator[Claim]:
    def evidence(**level: str) -> pd.Series:
        return results.of("for_bearing", **level)

    for first, second in combinations(NAME_CODES, 2):
        text = f"The {first} and {second} codes give the same evidence for bearing, to within 0.5 in the log"
        yield within(f"{first}_as_{second}", text, evidence(code=second) - evidence(code=first), -0.5, 0.5)
    for code in NAME_CODES:
        text = f"With the {code} code, units follow bearing more than distance"
        yield greater(f"{code}_bearing", text, evidence(code=code), source="Dawson, Boechler & Orsten 2005")
    for code in NAME_CODES[1:]:
        text = f"The {code} code leans further to bearing than the localist"
        yield greater(f"{code}_leans_further", text, evidence(code=code), evidence(code="localist"))
    text = "Given coordinates, units seem to follow distance before they have learned anything"
    yield greater("coordinates_mislead", text, -results.of("untrained_for_bearing", code="coordinates"))
    yield greater("planted_bearing", "Planted bearing units are read as bearing", evidence(planted="bearing"))
    yield greater("planted_distance", "Planted distance units are read as distance", -evidence(planted="distance"))


def figure(results: Results) -> Figure:
    sheet, axes = panels(3, size=(3.7, 3.1))
    style = {"ylabel": "log evidence for bearing over distance", "ylim": (-2.6, 1.6)}
    plot_bars(axes[0], results, "for_bearing", "code", title="Trained", **style)
    plot_bars(axes[1], results, "untrained_for_bearing", "code", title="Untrained", **style)
    plot_bars(axes[2], results, "for_bearing", "planted", title="Planted, with half as much noise", **style)
    for ax in axes:
        ax.tick_params(axis="x", labelsize="small")
        ax.axhline(0, color="black", linewidth=0.8)
    return sheet


experiment = Experiment(
    question=__doc__,
    factors=[{"code": CODES}, {"planted": PLANTED}],
    settings={"networks": Sized(16, 8, 1), "updates": Sized(3000, tiny=5)},
    seeds=Sized(12, quick=3, tiny=1),
    measure=measure,
    claims=claims,
    figure=figure,
)

if __name__ == "__main__":
    main(experiment)
