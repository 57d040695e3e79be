"""The JSON and CSV files that navsim writes."""

import json
import re
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import TYPE_CHECKING, Any

from navsim import __version__

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1  # every stored file states it
MANIFEST = "run.json"  # written last, so a folder that has it is complete
FORMAT_COLUMN = "format_version"  # a column, since spreadsheets and pandas would trip on a line above the header
_FORMULA = re.compile(r"'|\s*[=@]|\s*[+-](?![\d.]+(e[+-]?\d+)?$)|[\t\r]")
_PACKAGES = ("numpy", "scipy", "numba", "gymnasium", "pandas", "shapely", "pyproj")


def versions() -> dict[str, str]:
    return {"navsim": __version__, "python": python_version()} | {name: version(name) for name in _PACKAGES}


def write_json(data: Any, path: Path) -> None:
    path.write_text(json.dumps(data, indent=1, ensure_ascii=False, default=repr) + "\n", encoding="utf-8")


def write_csv(table: "pd.DataFrame", path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, which `read_csv` removes."""

    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    safe = table.rename(columns=as_text)
    for index, kind in enumerate(table.dtypes):  # by position, since a landmark may share its name with a heading
        if kind.kind == "O":
            safe.isetitem(index, table.iloc[:, index].map(as_text))
    safe.insert(safe.shape[1], FORMAT_COLUMN, FORMAT, allow_duplicates=True)
    safe.to_csv(path, index=False, lineterminator="\n")


def read_csv(path: Path, text_columns: tuple[str, ...]) -> "pd.DataFrame":
    import pandas as pd

    # Until 3.1 pandas loses a float's last digit unless asked; from then on it objects to being asked.
    exact = {"float_precision": "round_trip"} if pd.__version__.startswith(("2.", "3.0.")) else {}
    table = pd.read_csv(path, dtype=dict.fromkeys(text_columns, str), keep_default_na=False, na_values="", **exact)
    table = table.drop(columns=FORMAT_COLUMN, errors="ignore")
    return table.assign(**{name: table[name].str.removeprefix("'") for name in text_columns})
