"""Tables with a row and a column for each landmark: distances, or ratings of them."""

from collections.abc import Sequence
from pathlib import Path

from navsim.errors import suggest
from navsim.world import limits
from navsim.world.files.tables import Table

_OWN_DISTANCE = ("", "-", "–", "—")  # how the diagonal is often left


def read_pair_table(path: Path, names: Sequence[str]) -> list[list[float]]:
    """The table's numbers, with its rows and columns put in the order of `names`."""
    known = {_folded(name): name for name in names} | {name: name for name in names}

    def is_header(cells: list[str]) -> bool:
        return sum(_folded(cell) in known for cell in cells) >= 2

    table = Table.open(path, is_header, ",".join(["name", *names[:2], "..."]))

    def landmarks(labels: list[tuple[int, str]], kind: str) -> list[str]:
        found: list[str] = []
        for line, label in labels:
            if (name := known.get(label) or known.get(_folded(label))) is None:
                raise table.error(f"'{label}' is not one of the world's landmarks. {suggest(label, names)}", line)
            if name in found:
                raise table.error(f"'{label}' has two {kind}s. Keep one.", line)
            found.append(name)
        if missing := [name for name in names if name not in found]:
            raise table.error(f"has no {kind} for '{missing[0]}'. Give a row and a column for every landmark.")
        return found

    rows = list(table.rows(10 * limits.NAMED_PLACES))
    used = [index for index, heading in enumerate(table.header) if heading or any(row[index] for _, row in rows)]
    label = max(used, key=lambda column: sum(_folded(cells[column]) in known for _, cells in rows))
    columns = [column for column in used if _folded(table.header[column]) in known and column != label]
    if len(columns) < len(names):  # so another heading may be a misspelt name, and not just an extra column
        columns = [column for column in used if column != label]
    across = landmarks([(table.line, table.header[column]) for column in columns], "column")
    down = landmarks([(line, cells[label]) for line, cells in rows], "row")

    numbers = {}
    for start, (line, cells) in zip(down, rows, strict=True):
        for end, column in zip(across, columns, strict=True):
            cell = "0" if start == end and cells[column] in _OWN_DISTANCE else cells[column]
            if not cell:
                raise table.error(f"has a gap from {start} to {end}. Fill in every pair, both ways round.", line)
            numbers[start, end] = table.number(line, f"{start} to {end}", cell)
    written = [(line, cells[column]) for line, cells in rows for column in columns]
    table.refuse_thousands(written, [cell for _, cell in written])
    return [[numbers[start, end] for end in names] for start in names]


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
