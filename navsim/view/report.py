"""A run's report."""

from pathlib import Path

from navsim import __version__
from navsim.view.figures import plot_distances, plot_routes, plot_scores, plot_world
from navsim.view.page import embedded, panels, write_page
from navsim.view.records import Run
from navsim.view.style import house_style


def write_run_report(run: Run, folder: Path) -> None:
    first = run.conditions[0]
    with house_style():
        scores, (ax,) = panels(1, size=(9, 3.4))
        plot_scores(ax, run)
        routes, (map_ax, *route_axes) = panels(len(run.agents) + 1, size=(3.2, 3.9))
        distances, distance_axes = panels(len(run.agents))
        for agent, route_ax, distance_ax in zip(run.agents, route_axes, distance_axes, strict=True):
            plot_routes(route_ax, run, agent, first)
            plot_distances(distance_ax, run, agent, first)
        plot_world(map_ax, run.world, first).set_title(run.world.name)
        images = {"scores": embedded(scores), "routes": embedded(routes), "distances": embedded(distances)}
    write_page("run.html", folder / "report.html", run=run, world=run.world, images=images, version=__version__)
