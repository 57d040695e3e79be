"""Do the hidden units of Dawson, Boechler & Orsten's network encode direction and not distance?

Part 1 rebuilds the published network from its Tables 1 and 2 and repeats the paper's analyses. Four biases are not
printed and were fitted to Table 5, and the ratings are a model-recalled reconstruction. Part 2 trains fresh networks
by the paper's recipe, 125 for each seed. Part 3 asks the same question of random maps of 13 places.

Bearing and distance are weighed by a Bayes factor for each unit, less that of the same weights shuffled. Units with
each code planted in them check that this test can tell the two apart, and show that comparing best fits cannot.
The units are those of the networks that converged, and the share that did is reported for every kind of network.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from navsim.agents.parts.name_networks import places_of, rating_table
from navsim.analysis import tables, weights
from navsim.analysis.evidence import planted_units
from navsim.analysis.reading import mean_evidence, mean_fits
from navsim.experiment import (
    Claim,
    Experiment,
    Figure,
    Job,
    Results,
    Sized,
    greater,
    main,
    measured,
    panels,
    plot_bars,
    plot_curves,
    within,
)
from navsim.networks import train_pairs
from navsim.networks.pairs import published as paper
from navsim.study.protocols import published_network as rebuilt
from navsim.view.network_figures import plot_beside_print, plot_fit_distributions
from navsim.view.network_sheets import paper_figures

PAPER, EARLIER = "Dawson, Boechler & Orsten 2005", "Dawson, Boechler & Valsangkar-Smyth 2000"
MAPS = {"square map": (1, 1), "strip map": (1, 0.15)}
ELSEWHERE = {
    "straight lines": "Alberta's straight-line distances",
    "square map": "a random square map",
    "strip map": "a random narrow map",
    "directions": "compass directions",
}
TOLERANCES = {
    "table3_units_2_4_5_7": (0.01, "Table 3's correlations for units 2, 4, 5 and 7"),
    "table3_all_units": (0.04, "All of Table 3, with two cities' coordinates inferred from it"),
    "table4_as_printed": (0.04, "Table 4's correlations, as printed"),
    "table4_rows_swapped": (0.04, "Table 4's correlations, with rows 5 and 6 swapped"),
    "table5_correlations": (0.005, "Table 5's correlations (a consistency check: four biases were fitted to it)"),
    "table5_coefficients": (0.02, "Table 5's coefficients (a consistency check)"),
    "unit6_activations": (0.02, "The four worked activations of unit 6"),
    "symmetry": (0.005, "The least and greatest symmetry"),
}


def measure(job: Job) -> dict[str, Any]:
    taught, count, rng = job["taught"], job["networks"], job.rng()
    places, table = places_of(job.world), rating_table(job.world)
    if taught == "published":
        return rebuilt.published_measures(rng, samples=job["samples"])
    if taught.startswith("planted"):
        spaces = planted_units(taught.split()[1], places, job["samples"], noise=1, rng=rng)
        return mean_evidence(spaces, places) | mean_fits(spaces, places)
    if taught in MAPS:
        places = rng.random((13, 2)) * MAPS[taught]
    if taught in (*MAPS, "straight lines"):
        table = tables.ratings(tables.distances(places))
    table = {"directions": tables.directions(places), "non-metric": tables.without_minimality(table)}.get(taught, table)

    seeds = range(job.seed * 1000, job.seed * 1000 + count)
    nets = train_pairs(table, job["hidden"], seeds, job["max_sweeps"], banks=job["banks"])
    found = {"converged": nets.converged.mean(), "sweeps": np.nan}
    if nets.converged.any():
        nets = nets[nets.converged]
        found["sweeps"] = np.median(nets.sweeps)
    spaces = weights.weight_spaces(nets.from_weights, nets.to_weights)
    if job.get("in_depth"):
        found |= mean_fits(spaces, places) | {"flat": mean_evidence(spaces, rebuilt.flat_degrees())["evidence"]}
        found["line_r2"] = np.median(weights.from_to_line(nets.from_weights, nets.to_weights).r2)
    return found | mean_evidence(spaces, places)


def fresh_claims(results: Results) -> Iterator[Claim]:
    def of(measure: str, taught: str = "roads", banks: int | None = 2, hidden: int | None = 7) -> Any:
        if taught.startswith("planted"):
            banks = hidden = None
        return results.of(measure, taught=taught, banks=banks, hidden=hidden)

    for name, where, evidence in [
        ("direction_not_distance", "In fresh networks", of("evidence")),
        ("flat_degrees", "On the paper's flat map of degrees", of("flat")),
        ("one_bank", "With one bank of inputs", of("evidence", banks=1)),
        *[(each.replace(" ", "_"), f"Taught {text}", of("evidence", each)) for each, text in ELSEWHERE.items()],
    ]:
        text = f"{where}, hidden units encode bearing rather than distance (log Bayes factor)"
        yield greater(name, text, evidence, source=PAPER)
    yield greater("finds_bearing", "Control: the test finds planted bearings", of("evidence", "planted bearing"))
    yield greater("finds_distance", "Control: it finds planted distances", -of("evidence", "planted distance"))
    for name, score, taught, text in [
        ("best_r", "r", "roads", "Bearing's best r is above distance's"),
        ("best_r_control", "r", "planted distance", "Control: so it is even where distance is planted"),
        ("excess", "excess", "roads", "Bearing's excess over chance is above distance's"),
        ("excess_control", "excess", "planted bearing", "Control: it is above where bearing is planted"),
        ("held_out", "held_out", "roads", "Bearing predicts a left-out city better than distance"),
    ]:
        yield greater(name, text, of(f"bearing_{score}", taught), of(f"distance_{score}", taught))
    for model in ("bearing", "distance"):
        yield greater(f"{model}_above_chance", f"The {model} model fits better than chance", of(f"{model}_excess"))
        text = f"The share of units with a Bayes factor over 3 for {model}"
        yield measured(f"clearly_{model}", text, of(f"clearly_{model}"))
    text = "The share of networks with {} hidden units that solve all 169 patterns is {}"
    yield within("converges_with_7", text.format(7, "at least 0.7"), of("converged").mean(), 0.7, source=PAPER)
    yield within(
        "converges_with_6",
        text.format(6, "at most 0.1"),
        of("converged", hidden=6).mean(),
        most=0.1,
        source=PAPER,
        published=0,
    )
    yield measured("sweeps", "Median sweeps to converge", of("sweeps"), source=PAPER, published=paper.SWEEPS)
    yield within(
        "from_to_linear", "The median R² of to on from weights is above 0.978", of("line_r2"), 0.978, source=PAPER
    )
    yield greater(
        "one_bank_with_6",
        "With one bank, 6 hidden units can converge",
        of("converged", banks=1, hidden=6),
        source=EARLIER,
    )
    yield greater(
        "non_metric", "So can 7 on ratings that break minimality", of("converged", "non-metric", 1), source=EARLIER
    )


def published_claims(results: Results) -> Iterator[Claim]:
    def near(name: str, text: str, measure: str, printed: float, tolerance: float) -> Claim:
        value = results.of(measure, taught="published").mean()
        text = f"{text} is within {tolerance} of the paper's"
        return within(name, text, value, printed - tolerance, printed + tolerance, source=PAPER, published=printed)

    for name, (printed, ours) in rebuilt.beside_the_paper().items():
        tolerance, text = TOLERANCES[name]
        text = f"{text}: the largest difference is at most {tolerance}"
        yield within(
            name, text, abs(printed - ours).max(), most=tolerance, source=PAPER, published=" ".join(map(str, printed))
        )
    yield near("table5_r2", "Table 5's R², taken about zero with no intercept,", "r2_uncentred", paper.TABLE5_R2, 0.01)
    yield near("table5_ordinary_r2", "The ordinary R²", "r2_centred", paper.TABLE5_R2, 0.05)
    yield near(
        "chance_bearing_fit",
        "The fit to random weights, by global search,",
        "chance_global",
        paper.CHANCE_BEARING_FIT,
        0.05,
    )
    yield near(
        "chance_local_search", "That fit by the paper's local search", "chance_local", paper.CHANCE_BEARING_FIT, 0.05
    )
    yield near(
        "best_distance_fit",
        "The best distance fit by local search",
        "distance_local_best",
        paper.DISTANCE_FIT_RANGE[1],
        0.05,
    )
    yield near("ratings_mds_metric", "The R² of metric scaling", "mds_metric", paper.RATINGS_MDS_R2, 0.01)
    yield near("ratings_mds_ordinal", "The R² of non-metric scaling", "mds_ordinal", paper.RATINGS_MDS_R2, 0.01)
    for measure, text, printed in [
        ("r2_uncentred_chance", "Table 5's R² with the cities' names shuffled", ""),
        ("bearing_global_significant", "Published units whose bearing fit beats their own shuffles at p < 0.05", 7),
        ("bearing_global_pooled_p", "The pooled p of the seven published units' bearing fits", ""),
        ("distance_global_pooled_p", "The pooled p of their distance fits", ""),
        ("pure_direction_least", "The pure-direction baseline's r: the least of four readings", paper.PURE_DIRECTION_R),
        (
            "pure_direction_most",
            "The pure-direction baseline's r: the greatest of four readings",
            paper.PURE_DIRECTION_R,
        ),
    ]:
        yield measured(measure, text, results.of(measure, taught="published").mean(), source=PAPER, published=printed)


def figure(results: Results) -> dict[str, Figure]:
    roads = results.where(taught="roads", banks=2, hidden=7)
    evidence, (ax,) = panels(1, size=(9, 3.4))
    kinds = results.where(
        taught=["roads", *ELSEWHERE, "planted bearing", "planted distance"], banks=[2, np.nan], hidden=[7, np.nan]
    )
    plot_bars(
        ax, kinds, "evidence", "taught", ylabel="← distance\u2003log Bayes factor\u2003bearing →", xlabel=""
    ).axhline(0, color="k", lw=0.8)
    fresh, (left, right) = panels(2, size=(4.5, 3.2))
    fits = {
        m: tuple(np.concatenate(roads.arrays(f"{m}{part}")) for part in ("_rs", "_shuffled_rs"))
        for m in ("bearing", "distance")
    }
    plot_fit_distributions(left, fits)
    plot_curves(
        right,
        results.where(taught="roads"),
        "converged",
        "hidden",
        "banks",
        xlabel="hidden units",
        ylabel="share converged",
    )
    right.legend(title="banks of inputs")
    right.set_xticks(results.levels("hidden"))
    printed, axes = panels(4, across=4, size=(2.4, 2.8))
    pairs = rebuilt.beside_the_paper()
    for ax, name in zip(
        axes, ("table3_all_units", "table4_as_printed", "table5_correlations", "table5_coefficients"), strict=True
    ):
        plot_beside_print(ax, *pairs[name], legend=ax is axes[0]).set_title(
            name.replace("_", " ").replace("table", "Table ")
        )
    reading = rebuilt.published_reading()
    cosines = rebuilt.published_cosines(reading.places)
    return {
        "The evidence in networks taught each table, beside that in units with a code planted in them.": evidence,
        "Fresh networks: each model's best fit to their units, and how often they converge.": fresh,
        "The published network, rebuilt: our figure beside each printed one.": printed,
    } | paper_figures(reading, paper.TABLE3_POSITION, paper.TABLE3_HEADING, cosines, examples=(3, 2, 5))


experiment = Experiment(
    question=__doc__,
    settings={"networks": Sized(32, 16, 1), "max_sweeps": Sized(30_000, tiny=20), "samples": Sized(1000, 500, 5)},
    factors=[
        {"taught": ["published"]},
        {
            "taught": {"roads": {"taught": "roads", "networks": Sized(125, 32, 2), "in_depth": True}},
            "banks": [2],
            "hidden": [7],
        },
        {"taught": ["roads"], "banks": [2], "hidden": Sized([5, 6, 8], [6])},
        {"taught": ["roads"], "banks": [1], "hidden": Sized([5, 6, 7, 8], [6, 7])},
        {"taught": ["non-metric"], "banks": [1], "hidden": [7]},
        {"taught": list(ELSEWHERE), "banks": [2], "hidden": [7]},
        {"taught": ["planted bearing", "planted distance"]},
    ],
    seeds=Sized(8, quick=3, tiny=1),
    measure=measure,
    claims=lambda results: [*fresh_claims(results), *published_claims(results)],
    figure=figure,
)

if __name__ == "__main__":
    main(experiment)
