"""A run's answer and its methods, in sentences made from its results and settings."""

from navsim import __version__
from navsim.analysis.statistics import SIGNIFICANT
from navsim.analysis.verdict import listed
from navsim.view.records import Run
from navsim.view.wording import describe
from navsim.world.layout import floor_of
from navsim.world.loading import World
from navsim.world.schema import Arena


def answer(run: Run) -> str:
    """Which code is ahead of every other, and where."""
    if not run.rivals:
        return "Only reference agents were run, so there is no code to judge."
    if len(run.conditions) == 1:
        return run.verdict[run.conditions[0]]
    leaders = {name: each.leaders for name, each in run.standings.items() if each.leaders or each.lost}
    if not leaders:
        return "No code has units to lesion, so there is none to judge."
    lost, level = [name for name in leaders if not leaders[name]], [name for name in leaders if leaders[name][1:]]
    wins: dict[str, list[str]] = {}
    for condition, names in leaders.items():
        if len(names) == 1:
            wins.setdefault(names[0], []).append(condition)
    alone = len(run.rivals) == 1
    clauses = [f"{name} {'gets home' if alone else 'does best'} in {listed(where)}" for name, where in wins.items()]
    if level:
        clauses.append(f"no code is clearly ahead in {listed(level)}")
    if lost:
        clauses.append(f"{run.rivals[0] if alone else 'every code'} is lost in {listed(lost)}")
    sentence = "; ".join(clauses) + "."
    if len(wins) > 1:
        return f"No one code wins everywhere: {sentence}"
    return sentence if wins or (alone and lost) else sentence[0].upper() + sentence[1:]


def methods(run: Run) -> list[str]:
    world, seeds = run.world, run.seeds
    agents = "; ".join(f"{name} ({_agent(agent)})" for name, agent in run.agents.items())
    conditions = "; ".join(f"{name} ({describe(world.condition(name))})" for name in run.conditions)
    trained = f"once, with seed {seeds[0]}" if len(seeds) == 1 else f"with each of {len(seeds)} seeds from {seeds[0]}"
    avoided = ", apart from one region that was never visited" if world.experience.avoid else ""
    return [
        f"Homing was simulated with navsim {__version__}. {_place(world)} {_task(world)} {_senses(world)}",
        f"The agents were {agents}. Each was trained {trained}, on the same {world.experience.views:,} views of the "
        f"plain world{avoided}, and one controller steered them all. Each trained agent then met the same "
        f"{_count(run.episodes_each, 'episode')}, with the same noise, in each condition. The conditions, which "
        f"began at release, were {conditions}.",
        "SPL is success × shortest path / max(path taken, shortest path), over the way home (Anderson et al. 2018). "
        "Errors of distance and direction are those of the estimate at release. Intervals are 95% intervals "
        + (
            "from the t distribution of the seeds' means, and never narrower than those over all episodes. "
            if len(seeds) > 1
            else "over episodes; with one seed they say nothing of how training varies. "
        )
        + "Codes were compared by their paired differences in SPL, with Benjamini and Hochberg's correction over all "
        f"pairs and conditions, at p < {SIGNIFICANT:g}.",
    ]


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def _shape(arena: Arena, units: str) -> str:
    if arena.diameter:
        return f"a circle {arena.diameter:.4g} {units} across"
    floor = floor_of(arena)
    west, south, east, north = floor.bounds
    size = f"{east - west:.4g} × {north - south:.4g} {units}"
    return f"a rectangle of {size}" if floor.equals(floor.envelope) else f"a polygon that spanned {size}"


def _place(world: World) -> str:
    parts = {"landmark": world.landmarks, "cue card": world.cards, "wall": world.walls, "obstacle": world.obstacles}
    things = listed([_count(len(each), name) for name, each in parts.items() if each]) or "no landmarks"
    edge = "" if world.arena.visible else " Its edge could be felt but not seen."
    shape = _shape(world.arena, world.units)
    return f"The arena ({world.name}) was {shape}, with {things}.{edge}"


def _task(world: World) -> str:
    task, units = world.task, world.units
    if isinstance(task.goal, str):
        goal = "an unmarked place drawn at random" if task.goal == "anywhere" else "a landmark, which was then hidden"
    else:
        goal = f"fixed at ({task.goal[0]:g}, {task.goal[1]:g}) {units}"
    view = "took a view there" if task.goal_view else "was given no view from it"
    way_out = f"was led away for about {task.outbound} steps" if task.outbound else "was carried away"
    arrival = "declare its arrival" if task.arrival == "declare" else "come"
    return (
        f"The goal was {goal}. The agent {view}, {way_out}, and had {task.max_steps:,} steps of at most "
        f"{task.speed:.3g} {units} in which to {arrival} within {task.radius:.3g} {units} of the goal."
    )


def _senses(world: World) -> str:
    senses = world.senses
    noises = [f"{senses.bearing_noise:g}° for bearings", f"{100 * senses.range_noise:g}% for ranges"]
    if world.layout().sizes.any():
        noises.append(f"{100 * senses.size_noise:g}% for apparent sizes")
    if senses.compass:
        noises.append(f"{senses.compass_noise:g}° for the compass")
    noises += [f"{senses.turn_noise:g}° for turns", f"{100 * senses.speed_noise:g}% for speed"]
    missed = f" A landmark in sight went unnoticed on {100 * senses.miss_rate:g}% of steps." if senses.miss_rate else ""
    compass = "" if senses.compass else " There was no compass."
    return f"Noise was drawn afresh each step, with standard deviations of {listed(noises)}.{compass}{missed}"


def _agent(agent: dict) -> str:
    settings = [f"{name.replace('_', ' ')} = {value}" for name, value in agent["settings"].items()]
    return ", ".join(["a reference"] * agent["reference"] + settings) or "no settings"
