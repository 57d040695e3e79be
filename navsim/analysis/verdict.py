"""Which codes are ahead in each condition, and that in plain words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from navsim.analysis.statistics import SIGNIFICANT

LOST = 0.1  # a code that gets home less often than this is said to be lost


class Standing(NamedTuple):
    """The codes in one condition, in order of SPL. One is behind another only by a significant paired difference."""

    spl: dict[str, float]
    leaders: list[str]  # the best that gets home, and those that cannot be told apart from it
    behind: list[str]
    lost: list[str]
    spared: list[str]  # by a lesion, for want of units; they are not ranked

    def sentence(self) -> str:
        clauses = self._ranking() if self.leaders else []
        if self.lost:
            clauses.append(f"{listed(self.lost)} {'is' if len(self.lost) == 1 else 'are'} lost")
        if self.spared:
            clauses.append(f"{listed(self.spared)} {'has' if len(self.spared) == 1 else 'have'} no units to lesion")
        return "; ".join(clauses) + "."

    def _ranking(self) -> list[str]:
        def scored(names: Sequence[str]) -> str:
            return listed([f"{name} ({self.spl[name]:.2f})" for name in names])

        best, *level = self.leaders
        if level:
            tie = f"{best} (SPL {self.spl[best]:.2f}) cannot be told apart from {scored(level)}"
            return [tie, f"it is ahead of {scored(self.behind)}"] if self.behind else [tie]
        if self.behind:
            return [f"{best} does best (SPL {self.spl[best]:.2f}), ahead of {scored(self.behind)}"]
        return [f"{best} gets home with an SPL of {self.spl[best]:.2f}"]


def standings(
    summary: pd.DataFrame, differences: pd.DataFrame, agents: Sequence[str], spared: Mapping[str, list[str]]
) -> dict[str, Standing]:
    """By condition. `spared` has the agents that a condition cannot affect."""
    found = {}
    for condition, rows in summary[summary["agent"].isin(agents)].groupby("condition", sort=False):
        unranked = spared.get(str(condition), [])
        ranked = rows.sort_values("spl", ascending=False, kind="stable").set_index("agent").drop(index=unranked)
        lost = ranked.index[ranked["success"] < LOST].tolist()
        homing = ranked.index.drop(lost).tolist()
        clear = differences[(differences["condition"] == condition) & (differences["p"] < SIGNIFICANT)]
        apart = set(map(frozenset, clear[["agent", "rival"]].to_numpy()))
        behind = [name for name in homing if {homing[0], name} in apart]
        leaders = [name for name in homing if name not in behind]
        found[str(condition)] = Standing(ranked["spl"].to_dict(), leaders, behind, lost, unranked)
    return found


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
