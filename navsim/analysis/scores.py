"""From a table of episodes to scores with intervals, and to paired differences between agents."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from navsim.analysis.statistics import corrected, nested_interval, r_squared_interval, share_interval

Episodes: TypeAlias = Mapping[str, Any] | pd.DataFrame


def true_distance(episodes: Episodes) -> np.ndarray:
    """The straight line from release point to goal, which is what a code estimates."""
    return np.asarray(np.hypot(episodes["goal_x"] - episodes["start_x"], episodes["goal_y"] - episodes["start_y"]))


def spl(episodes: Episodes) -> np.ndarray:
    """Success weighted by path length (Anderson et al. 2018), for each episode."""
    shortest = episodes["shortest_length"]
    return np.asarray(episodes["success"] * shortest / np.maximum(episodes["path_length"], shortest))


def per_episode(episodes: Episodes) -> dict[str, np.ndarray]:
    """The measures that are plain means over episodes."""
    distance = true_distance(episodes)
    return {
        "success": np.asarray(episodes["success"], float),
        "spl": spl(episodes),
        "distance_error": abs(np.asarray(episodes["distance_estimate"]) - distance),
        "direction_error": np.asarray(episodes["direction_error"]),
        "ideal_distance_error": abs(np.asarray(episodes["ideal_distance_estimate"]) - distance),
        "miss": np.asarray(episodes["miss"]),
        "cue_miss": np.asarray(episodes["cue_miss"]),
    }


def mean_scores(episodes: Episodes) -> dict[str, float]:
    """Each measure over one set of episodes. Those that do not apply are left out."""
    means = {name: float(values.mean()) for name, values in per_episode(episodes).items()}
    fit = r_squared_interval(true_distance(episodes)[None], np.asarray(episodes["distance_estimate"])[None])
    return {name: mean for name, mean in (means | {"distance_r2": fit.mean}).items() if not np.isnan(mean)}


def summarise(episodes: pd.DataFrame) -> pd.DataFrame:
    """A row for each agent and condition, with `_low` and `_high` columns for each measure's 95% interval."""
    rows = []
    for (agent, condition), group in episodes.groupby(["agent", "condition"], sort=False):
        shape = (group["seed"].nunique(), -1)
        values = {name: each.reshape(shape) for name, each in per_episode(group).items()}
        estimates = group["distance_estimate"].to_numpy().reshape(shape)
        intervals = {name: share_interval(values.pop(name)) for name in ("success", "spl")}
        intervals["distance_r2"] = r_squared_interval(true_distance(group).reshape(shape), estimates)
        for name, each in values.items():
            interval = nested_interval(each)
            intervals[name] = interval._replace(low=np.maximum(interval.low, 0.0))
        row = {"agent": agent, "condition": condition}
        for name, (mean, low, high, _) in intervals.items():
            row |= {name: mean, f"{name}_low": low, f"{name}_high": high}
        rows.append(row)
    return pd.DataFrame(rows)


def paired_differences(episodes: pd.DataFrame, agents: Sequence[str]) -> pd.DataFrame:
    """The SPL of `agent` less that of `rival` on the same episodes, with p corrected over the whole table."""
    rows = []
    for condition, group in episodes.groupby("condition", sort=False):
        scores = {name: spl(own).reshape(own["seed"].nunique(), -1) for name, own in group.groupby("agent")}
        for agent, rival in combinations(agents, 2):
            rows.append((condition, agent, rival, *nested_interval(scores[agent] - scores[rival])))
    table = pd.DataFrame(rows, columns=["condition", "agent", "rival", "difference", "low", "high", "p"])
    return table.assign(p=corrected(table["p"].tolist()))
