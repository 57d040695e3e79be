"""Is the code coarse: does each unit answer broadly, and can the rest stand in for those that are lost?

A lesion silences units at random, or a focal group with like activity, or the strongest (those most missed alone).
The read-out is then left frozen, or refitted to the survivors. Breadth is the population's sparseness,
mean(rate)² / mean(rate²): the share of units that would be active if all were either on or off. A lesion parts a value
unit from its mirrored twin, so a network without twins is tested too.
"""

from collections.abc import Iterator
from typing import Any

from navsim.agents.lesions import probe
from navsim.experiment import Claim, Experiment, Figure, Job, Results, Sized, greater, homing, main, panels, plot_curves

CODES = {name: {"agent": name} for name in ("value_unit", "place_cell", "head_direction")}
CODES["value_unit, no twins"] = {"agent": "value_unit", "agent.mirrored": False}
TARGETS = ["random", "focal", "strongest"]


def measure(job: Job) -> dict[str, float]:
    if job.get("condition.lesion"):
        return homing(job)
    code = job.trained()
    rates = probe(code, job.experience().only(code.senses)).activity
    return {"breadth": (rates.mean(axis=1) ** 2 / (rates**2).mean(axis=1)).mean()}


def claims(results: Results) -> Iterator[Claim]:
    def spl(code: str, target: str = "random", retrain: bool = False, lesion: float = 0.25) -> Any:
        return results.of("spl", code=code, lesion_target=target, retrain=retrain, lesion=lesion)

    text = "The code is coarse: with half of its units lost and the read-out refitted, value_unit's SPL is above 0.85"
    yield greater("redundant", text, spl("value_unit", retrain=True, lesion=0.5), 0.85)
    text = "So it is for value units that are not tied in twins"
    yield greater("redundant_untied", text, spl("value_unit, no twins", retrain=True, lesion=0.5), 0.85)
    breadth = [results.of("breadth", code=code) for code in ("value_unit", "place_cell")]
    yield greater("broad", "A larger share of value units than of place cells is active at once", *breadth)
    for target in TARGETS:
        for retrain, state in ((False, "frozen"), (True, "refitted")):
            text = f"After a {target} lesion of 25%, read-out {state}, value_unit has a higher SPL than place_cell"
            yield greater(
                f"{target}_{state}", text, spl("value_unit", target, retrain), spl("place_cell", target, retrain)
            )


def figure(results: Results) -> Figure:
    sheet, axes = panels(6, size=(3.1, 2.6))
    for ax, (retrain, target) in zip(axes, [(r, t) for r in (False, True) for t in TARGETS], strict=True):
        style = {"title": f"{target}, {'refitted' if retrain else 'frozen'}", "xlabel": "share of units lost"}
        some = results.where(lesion_target=target, retrain=retrain)
        plot_curves(ax, some, "spl", "lesion", "code", legend=False, ylim=(0, 1.02), **style)
    sheet.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(CODES))
    return sheet


experiment = Experiment(
    question=__doc__,
    factors=[
        {
            "code": CODES,
            "condition.lesion_target": TARGETS,
            "condition.retrain": [False, True],
            "condition.lesion": Sized([0.02, 0.1, 0.25, 0.5, 0.75], [0.25, 0.5]),
        },
        {"code": CODES},
    ],
    settings={"agent.units": Sized(128, tiny=8)},
    seeds=Sized(5, quick=3, tiny=1),
    measure=measure,
    claims=claims,
    figure=figure,
)

if __name__ == "__main__":
    main(experiment)
