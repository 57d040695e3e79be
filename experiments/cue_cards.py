"""Which change to two cue cards best tells the spatial codes apart?

After Fenton, Csizmadia & Muller (2000). There is no compass, so each code takes its direction from the cards.
A place's displacement is the way to where the population's activity there is found again after the change.
"Landmark vectors" are the fields that Dawson, Boechler & Orsten (2005) propose.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from navsim import cells, load_world
from navsim.analysis import fenton_style, population_vector_decode
from navsim.experiment import Claim, Experiment, Figure, Job, Results, Sized, greater, main, measured, panels
from navsim.numerics.plane import as_points
from navsim.view.cell_figures import plot_shifts
from navsim.view.figures import plot_world
from navsim.view.style import INK, colours

WORLD = load_world("cue_cards")
CHANGES = ["joint_turn", "one_card", "together", "apart"]
CODES = {
    "landmark vectors": {"population": "LandmarkPlaceCells"},
    "boundary sums": {"population": "BoundaryPlaceCells"},
    "place_cell": {"agent": "place_cell"},
    "place_cell on bearings": {"agent": "place_cell", "agent.cues": "bearings"},
    "value_unit": {"agent": "value_unit"},
}
GRID = 0.08 * (np.arange(-4, 5)[:, None] + 1j * np.arange(-4, 5))
PLACES = GRID[abs(GRID) < 0.33]
FENTON = {"source": "Fenton et al. 2000"}


def centimetres(a: np.ndarray, b: np.ndarray) -> float:
    return 100 * np.sqrt(np.mean(abs(a - b) ** 2))


def expected(change: str, length: float = 0.76) -> np.ndarray:
    """Where the Fenton-style equation sends the places."""
    turned = {card.name: card.angle for card in WORLD.layout(change).cards}
    old, new = np.radians([(card.angle, turned[card.name]) for card in WORLD.cards if card.name in turned]).T
    return fenton_style(PLACES, 0.38 * np.exp(1j * old), new - old, length)


def measure(job: Job) -> dict[str, Any]:
    if job.get("population"):
        population = getattr(cells, job["population"])(job.world, n=128, seed=job.seed)
    else:
        population = cells.AgentUnits(job.world, job.trained())
    before, after = (population.maps(condition, job["bins"]) for condition in (None, job.condition))
    found = np.nan_to_num(population_vector_decode(after, population.rates(as_points(PLACES)))).view(complex)[:, 0]
    moved = centimetres(found, PLACES)
    miss = min(centimetres(found, expected(job.condition, length)) for length in np.geomspace(0.1, 100, 60))
    return {
        "moved": moved,
        "miss": miss,
        "distortion": centimetres(found, PLACES * np.exp(1j * np.angle(np.vdot(PLACES, found)))),
        "peak_rate": np.nanmax(after.rates, axis=(1, 2)).mean() / np.nanmax(before.rates, axis=(1, 2)).mean(),
        "found": as_points(found),
    }


def disagreement(results: Results, change: str) -> pd.DataFrame:
    """How far apart the displacements of each pair of codes are, with a column for each seed."""
    found = [
        np.array(results.arrays("found", code=code, condition=change)) @ [1, 1j] for code in results.levels("code")
    ]
    return pd.DataFrame([list(map(centimetres, a, b)) for a, b in combinations(found, 2)])


def claims(results: Results) -> Iterator[Claim]:
    tables = {change: disagreement(results, change) for change in CHANGES}
    for name, pair, summary in [("mean", "the average pair", "mean"), ("closest", "the most alike pair", "min")]:
        gaps = pd.DataFrame({change: table.agg(summary) for change, table in tables.items()})
        best, second = gaps.mean().nlargest(2).index
        text = f"For {pair} of codes, displacements differ most under {best}, more than under {second} (cm)"
        yield greater(f"best_for_{name}_pair", text, gaps[best], gaps[second])
        for change in CHANGES:
            yield measured(f"{name}_pair_{change}", f"How far {pair} differ under {change} (cm)", gaps[change])
    for code in results.levels("code"):
        own, name = results.where(code=code), code.replace(" ", "_")
        turned, single, together, apart = (own.where(condition=change) for change in CHANGES)
        for label, change, each in [("joint_turn", "a joint turn", turned), ("one_card", "the one card left", single)]:
            text = f"The map of {code} is nearer to following {change} than to staying put (cm)"
            yield greater(f"{name}_{label}", text, each.of("moved"), each.of("miss"), **FENTON)
        both = {key: (together.of(key) + apart.of(key)) / 2 for key in ("distortion", "peak_rate", "miss")}
        text = f"A changed separation distorts the map of {code} more than a joint turn does (cm)"
        yield greater(f"{name}_distorts", text, both["distortion"], turned.of("distortion"), **FENTON)
        text = f"A changed separation lowers the peak rates of {code} by more than 1%"
        yield greater(f"{name}_rates_fall", text, 0.99, both["peak_rate"], **FENTON)
        text = f"Distance of {code} from the best Fenton-style field under a changed separation (cm)"
        yield measured(f"{name}_fenton_style", text, both["miss"])


def figure(results: Results) -> Figure:
    palette = {"Fenton-style": INK} | colours(results.levels("code"))
    sheet, axes = panels(len(CHANGES) * len(palette), across=len(palette), size=(1.7, 1.75))
    for ax, (change, code) in zip(axes, [(change, code) for change in CHANGES for code in palette], strict=True):
        found = (
            results.arrays("found", code=code, condition=change)[0] if code in CODES else as_points(expected(change))
        )
        plot_shifts(plot_world(ax, WORLD, change, names=False), as_points(PLACES), found, palette[code])
        ax.set(xticks=[], yticks=[], frame_on=False, xlabel="", ylabel="" if code in CODES else change)
        ax.set_title(code if change == CHANGES[0] else "", fontsize=9)
    return sheet


experiment = Experiment(
    question=__doc__,
    world="cue_cards",
    settings={"bins": Sized(115, 77, 13)},
    factors={
        "code": Sized(CODES, tiny={code: CODES[code] for code in ("landmark vectors", "value_unit")}),
        "condition": CHANGES,
    },
    seeds=Sized(6, quick=3, tiny=1),
    measure=measure,
    claims=claims,
    figure=figure,
)

if __name__ == "__main__":
    main(experiment)
