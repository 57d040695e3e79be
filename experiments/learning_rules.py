"""On an equal budget, do different learning rules find the same representation?

Six value units learn the distance between two views of Alberta. Each rule gets the same start and the same number of
passes through the same trips. Its hidden layer is compared with one that backpropagation found from another start, so
backpropagation's own score shows how alike two runs of one rule are, and an untrained network's shows chance.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from navsim.experiment import Claim, Experiment, Figure, Job, Results, Sized, greater, main, panels, plot_bars, within
from navsim.study.protocols.learning_rules import RULES, compare_rule

BACKPROPAGATION, *OTHERS = RULES


def measure(job: Job) -> dict[str, Any]:
    return compare_rule(job.experience(), job["rule"], job["passes"], job.rng())


def claims(results: Results) -> Iterator[Claim]:
    def of(name: str, rule: str) -> Any:
        return results.of(name, rule=rule)

    text = "The other rules' hidden layers are as like backpropagation's as its own second run is, to within 0.1"
    gap = of("layer_similarity", BACKPROPAGATION) - sum(of("layer_similarity", rule) for rule in OTHERS) / len(OTHERS)
    yield within("same_representation", text, gap, -0.1, 0.1)
    for rule in RULES:
        text = f"The layer that {rule} finds is more like backpropagation's than an untrained one is"
        yield greater(f"{rule}_alike", text, of("layer_similarity", rule), of("layer_similarity", "untrained"))
        text = f"Under {rule}, units come to subtract one view from the other"
        yield greater(f"{rule}_subtracts", text, of("opposition", rule), of("opposition", "untrained"))
    for rule in OTHERS:
        text = f"Backpropagation judges held-out distances better than {rule} (R²)"
        yield greater(f"beats_{rule}", text, of("distance_r2", BACKPROPAGATION), of("distance_r2", rule))


def figure(results: Results) -> Figure:
    sheet, (curves, *bars) = panels(4, across=2, size=(4.9, 2.9))
    for rule in RULES:
        unexplained = np.mean(results.arrays("unexplained", rule=rule), axis=0)
        passes = np.geomspace(1, len(unexplained), 100).astype(int)
        curves.plot(passes, unexplained[passes - 1], label=rule)
    curves.set(xscale="log", xlabel="passes through the trips", ylabel="share of variance unexplained", ylim=(0, None))
    curves.xaxis.set_major_formatter("{x:g}")
    curves.legend(fontsize="small")
    titles = {
        "opposition": "Units subtract the two views",
        "layer_similarity": "Like backpropagation's layer",
        "unit_similarity": "Like backpropagation's units",
    }
    for ax, (name, title) in zip(bars, titles.items(), strict=True):
        plot_bars(ax, results, name, "rule", title=title, xlabel="").tick_params(axis="x", labelrotation=15)
    return sheet


experiment = Experiment(
    question=__doc__,
    factors={"rule": [*RULES, "untrained"]},
    settings={"passes": Sized(30_000, 6_000, 120), "experience.views": 5_000},
    seeds=Sized(12, quick=3, tiny=1),
    measure=measure,
    claims=claims,
    figure=figure,
)

if __name__ == "__main__":
    main(experiment)
