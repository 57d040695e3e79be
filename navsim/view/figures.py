"""A run's figures. Each function takes matplotlib axes and returns them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle

from navsim.analysis.scores import true_distance
from navsim.view.labels import label_points
from navsim.view.records import Run
from navsim.view.style import FAINT, FLOOR, INK, MUTED, colours
from navsim.world.loading import World

_MOST_NAMES, _MOST_DOTS = 30, 2_000


def plot_world(ax: Axes, world: World, condition: str | None = None, *, names: bool = True) -> Axes:
    layout = world.layout(condition)
    edge, dashes = (INK, "-") if layout.arena.visible else (FAINT, "--")
    ax.fill(*layout.floor.exterior.xy, facecolor=FLOOR, edgecolor=edge, linestyle=dashes, zorder=0)
    if world.outline:
        ax.fill(*np.transpose(world.outline), fill=False, edgecolor=MUTED, linewidth=0.7)
    ax.add_collection(LineCollection(list(layout.walls.reshape(-1, 2, 2)), colors=INK, linewidths=2))
    for card in layout.cards:
        ax.plot(*layout.card_line(card).T, color=MUTED, linewidth=5, solid_capstyle="butt")
    free = np.flatnonzero(layout.shown[: len(world.landmarks)])
    ax.scatter(layout.landmarks[free, 0], layout.landmarks[free, 1], marker="^", s=16, color=INK, zorder=3)
    ax.set(aspect="equal", xlabel=f"east ({world.units})", ylabel=f"north ({world.units})")
    if names and len(free) + len(layout.cards) <= _MOST_NAMES:
        middles = [layout.card_line(card)[45] for card in layout.cards]
        labels = [layout.names[index] for index in free] + [card.name for card in layout.cards]
        label_points(ax, np.reshape([*layout.landmarks[free], *middles], (-1, 2)), labels)
    return ax


def plot_routes(ax: Axes, run: Run, agent: str, condition: str, count: int = 10) -> Axes:
    """An agent's first few ways home, each from a dot to its ringed goal. A cross marks a failure's end."""
    plot_world(ax, run.world, condition, names=False)
    colour = colours(run.agents)[agent]
    for trip in [trip for key, trip in run.trips.items() if key[:2] == (agent, condition)][:count]:
        home = trip.position[trip.release :]
        ax.plot(*home.T, color=colour, linewidth=1.1, marker="o", markersize=3, markevery=[0])
        ax.add_patch(Circle(tuple(trip.goal), run.world.task.radius, fill=False, color=MUTED, linewidth=0.8))
        if not trip.success:
            ax.plot(*home[-1], "x", color=colour, markersize=5)
    ax.set_title(agent)
    return ax


def plot_distances(ax: Axes, run: Run, agent: str, condition: str) -> Axes:
    """The distance estimated at release, against the true one."""
    episodes = run.episodes[(run.episodes["agent"] == agent) & (run.episodes["condition"] == condition)]
    episodes = episodes.iloc[:: len(episodes) // _MOST_DOTS + 1]
    truth, estimate, units = true_distance(episodes), episodes["distance_estimate"], run.world.units
    ax.axline((0, 0), slope=1, color=FAINT, zorder=0)
    ax.scatter(truth, estimate, s=5, alpha=0.5, linewidths=0, color=colours(run.agents)[agent], rasterized=True)
    limits = (0, 1.05 * max(truth.max(), estimate.max()))
    ax.set(title=agent, xlabel=f"true distance ({units})", ylabel=f"estimated ({units})")
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    return ax


def plot_scores(ax: Axes, run: Run, measure: str = "spl") -> Axes:
    """A bar for each agent in each condition, with its 95% interval."""
    width = 0.8 / len(run.agents)
    for index, (agent, colour) in enumerate(colours(run.agents).items()):
        rows = run.summary[run.summary["agent"] == agent]
        places = np.arange(len(rows)) + (index + 0.5) * width - 0.4
        ax.bar(places, rows[measure], 0.9 * width, color=colour, label=agent)
        ax.vlines(places, rows[f"{measure}_low"], rows[f"{measure}_high"], color=MUTED, linewidth=1.2)
    ax.set_xticks(range(len(run.conditions)), run.conditions)
    ax.set_ylabel("SPL" if measure == "spl" else measure.replace("_", " "))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=min(len(run.agents), 5))
    return ax
