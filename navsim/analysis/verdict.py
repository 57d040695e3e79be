"""A run's scores in plain words."""

from collections.abc import Sequence

import pandas as pd

SIGNIFICANT = 0.05
LOST = 0.1  # a code that gets home less often than this is said to be lost


def verdict(summary: pd.DataFrame, differences: pd.DataFrame, agents: Sequence[str]) -> dict[str, str]:
    """A sentence for each condition. One code is put ahead of another only by a significant paired difference."""
    sentences = {}
    for condition, rows in summary[summary["agent"].isin(agents)].groupby("condition", sort=False):
        ranked = rows.sort_values("spl", ascending=False, kind="stable").set_index("agent")
        lost = [str(name) for name in ranked.index if ranked.at[name, "success"] < LOST]
        homing = ranked.drop(index=lost)["spl"]
        clauses = _ranking(homing, differences[differences["condition"] == condition]) if len(homing) else []
        if lost:
            clauses.append(f"{listed(lost)} {'is' if len(lost) == 1 else 'are'} lost")
        sentences[str(condition)] = "; ".join(clauses) + "."
    return sentences


def _ranking(spl: pd.Series, differences: pd.DataFrame) -> list[str]:
    def scored(names: Sequence[str]) -> str:
        return listed([f"{name} ({spl[name]:.2f})" for name in names])

    best, *others = spl.index
    if not others:
        return [f"{best} gets home with an SPL of {spl[best]:.2f}"]
    clear = {frozenset(pair) for *pair, p in differences[["agent", "rival", "p"]].to_numpy() if p < SIGNIFICANT}
    behind = [name for name in others if {best, name} in clear]
    level = [name for name in others if name not in behind]
    if not level:
        return [f"{best} does best (SPL {spl[best]:.2f}), ahead of {scored(behind)}"]
    clauses = [f"{best} (SPL {spl[best]:.2f}) cannot be told apart from {scored(level)}"]
    return [*clauses, f"it is ahead of {scored(behind)}"] if behind else clauses


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
