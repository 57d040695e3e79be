"""Tables as people and spreadsheets save them. Places and tracks are both read through `Table`."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from navsim.errors import InputError
from navsim.world import limits
from navsim.world.text import read_text

Row = tuple[int, list[str]]  # a line number and its cells
Headings = Mapping[str, Sequence[str]]  # what each field's column may be called, the most usual first

COORDINATES: Headings = {
    "x": ("x", "easting", "pos x", "x pos", "position x", "x position", "x center", "x centre", "posx", "xpos"),
    "y": ("y", "northing", "pos y", "y pos", "position y", "y position", "y center", "y centre", "posy", "ypos"),
    "lat": ("lat", "latitude", "location lat"),
    "lon": ("lon", "longitude", "lng", "long", "location long"),
}
PLACES: Headings = {
    "name": ("name", "landmark", "place", "city", "town", "site", "label", "title", "id"),
    "size": ("size", "diameter"),
}
_HEMISPHERES = {"lat": {"N": 1, "S": -1}, "lon": {"E": 1, "W": -1}}
_NUMBER = re.compile(r"([NSEW]?)\s*([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:E[+-]?\d+)?)\s*°?\s*([NSEW]?)")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:((,\d{3})+\.|(\.\d{3})+,)\d+|([\s'’]\d{3})+([.,]\d+)?)")
_UNIT_SUFFIX = re.compile(r"(.*) (km|m|cm|mm|px|s|sec|ms|us|min|deg|rad)")
_NO_SIZE = ("", "-", "0", "NA", "NaN", "nan")
_LINES_ABOVE_HEADER = 50


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    line: int  # the header's
    header: list[str]
    _below: Iterator[Row]

    @classmethod
    def open(
        cls,
        path: Path,
        is_header: Callable[[list[str]], bool],
        example: str,
        most_bytes: int = limits.TABLE_BYTES,
        most_lines: int = limits.TABLE_LINES,
    ) -> "Table":
        """Find the separator under which some early row reads as a header."""
        content = read_text(path, most_bytes, most_lines).encode()  # a quarter of the memory that StringIO would take
        for separator in ",;\t| ":
            lines = _lines(path, content)
            for line, cells in _rows(path, islice(lines, _LINES_ABOVE_HEADER), separator):
                if len(cells) > limits.COLUMNS:
                    raise InputError(
                        f"{path}, line {line}: is over the limit of {limits.COLUMNS:,} columns. Keep fewer."
                    )
                if is_header(cells):
                    return cls(path, separator, line, cells, _rows(path, lines, separator, above=line))
        raise InputError(f"{path}, line 1: no header found. Start with the line {example}.")

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"{self.path}, line {line or self.line}: {problem}")

    def rows(self, most: int) -> Iterator[Row]:
        """The rows below the header, each as wide as it is. They can be read once."""
        count, width = 0, len(self.header)
        for line, cells in self._below:
            if len(cells) != width:
                if any(cells[width:]):
                    remedy = f"Put quotes round any value that contains '{self.separator}'."
                    raise self.error(f"has more cells than the header. {remedy}", line)
                cells = (cells + [""] * width)[:width]
            if cells != self.header:
                if (count := count + 1) > most:
                    raise InputError(f"{self.path}: has more than the limit of {most:,} rows. Keep fewer.")
                yield line, cells
        if not count:
            raise self.error("has no rows below its header. Add some.")

    def column(self, field: str, headings: Headings) -> int:
        found = matches(self.header, headings[field])
        if len(found) != 1:
            raise self.error(f"has {len(found) or 'no'} '{field}' columns. Give it exactly one.")
        heading = self.header[found[0]]
        if field in _HEMISPHERES and re.search(r"[(\[].*\b(W|S|west|south)\b", heading, re.IGNORECASE):
            raise self.error(
                f"'{heading}' leaves the signs in doubt. "
                f"Call the column '{field}' and write west and south as negative numbers."
            )
        return found[0]

    def coordinate_columns(self) -> dict[str, int]:
        pairs = coordinate_pairs(self.header)
        if len(pairs) > 1:
            raise self.error("has both x,y and lat,lon columns. Remove or rename one pair.")
        return {field: self.column(field, COORDINATES) for field in pairs[0]}

    def number(self, line: int, field: str, cell: str) -> float:
        signs = {"": 1, **_HEMISPHERES.get(field, {})}
        text = cell.upper().replace("−", "-")
        if _GROUPED.fullmatch(text):  # 1,234.5 or 1 234, whose thousands are beyond doubt
            text = re.sub(r"[\s'’]|[.,](?=.*[.,])", "", text)
        if len(text) <= 100 and (match := _NUMBER.fullmatch(text)):
            hemisphere, value = match[1] + match[3], float(match[2].replace(",", "."))
            if hemisphere in signs and not (hemisphere and value < 0):
                return value * signs[hemisphere]
        example = "decimal degrees, such as -114.08 or 114.08 W" if field in _HEMISPHERES else "one such as 1234.5"
        raise self.error(f"{field}: '{cell[:100]}' is not a number. Write {example}.", line)

    def refuse_thousands(self, cells: list[tuple[int, str]]) -> None:
        """1,234 is either a fraction or over a thousand. Only the other numbers in the file can tell which."""
        usual_mark = "," if self.separator == ";" else "."
        plain = (cell for _, cell in cells if not _MAYBE_THOUSANDS.fullmatch(cell))
        certain = {mark for cell in plain for mark in re.findall("[.,]", cell)[-1:]}
        for line, cell in cells:
            if _MAYBE_THOUSANDS.fullmatch(cell) and cell[-4] not in (certain or {usual_mark}):
                remedy = "Save the numbers with one kind of decimal mark and no thousands separators."
                raise self.error(f"'{cell}' could be a decimal or have a thousands separator. {remedy}", line)


def read_places(path: Path, most: int, *, named: bool) -> dict[int, dict[str, Any]]:
    """Each row's x and y, or lat and lon, by line number; with `named`, also its name and any size.

    A unit in a length's heading is passed on as `x_unit` and so on.
    """
    name = "name," if named else ""
    table = Table.open(path, lambda cells: bool(coordinate_pairs(cells)), f"{name}x,y or {name}lat,lon")
    numeric, names = table.coordinate_columns(), {"name": table.column("name", PLACES)} if named else {}
    if named and matches(table.header, PLACES["size"]):
        numeric["size"] = table.column("size", PLACES)
    lengths = {field: column for field, column in numeric.items() if field not in _HEMISPHERES}
    units = {field: name_and_unit(table.header[column])[1] for field, column in lengths.items()}
    rows = list(table.rows(most))
    if named and rows[-1][1][names["name"]].casefold() in ("total", "totals", "sum", "mean", "average"):
        raise table.error("looks like a row of totals, not a place. Remove or rename it.", rows[-1][0])
    places: dict[int, dict[str, Any]] = {}
    for line, cells in rows:
        filled = {field: cells[at] for field, at in numeric.items() if field != "size" or cells[at] not in _NO_SIZE}
        places[line] = {field: table.number(line, field, cell) for field, cell in filled.items()}
        places[line] |= {field: cells[column] for field, column in names.items()}
        places[line] |= {f"{field}_unit": units[field] for field in filled if units.get(field)}
    if lengths:
        table.refuse_thousands([(line, cells[column]) for line, cells in rows for column in numeric.values()])
    return places


def coordinate_pairs(header: list[str]) -> list[tuple[str, str]]:
    pairs = (("x", "y"), ("lat", "lon"))
    return [pair for pair in pairs if all(matches(header, COORDINATES[field]) for field in pair)]


def matches(header: list[str], words: Sequence[str]) -> list[int]:
    """The columns under the first of `words` that the header has, whatever their case or unit."""
    headings = [name_and_unit(cell)[0] for cell in header]
    best = next((word for word in words if word in headings), None)
    return [column for column, heading in enumerate(headings) if heading == best]


@lru_cache(limits.COLUMNS)
def name_and_unit(heading: str) -> tuple[str, str]:
    """'Pos_X (cm)' and 'pos x cm' both give ('pos x', 'cm')."""
    name, unit, *_ = [*re.split(r"[(\[\])]", heading[:200].casefold()), ""]
    name = " ".join(re.split(r"[\s_.-]+", name.strip("# ")))
    suffixed = _UNIT_SUFFIX.fullmatch(name)
    return (suffixed[1], suffixed[2]) if suffixed and not unit else (name, unit.strip())


def _lines(path: Path, content: bytes) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(content), "utf-8")
    for text in iter(partial(stream.readline, limits.LINE_LENGTH + 1), ""):
        if len(text) > limits.LINE_LENGTH:
            raise InputError(f"{path}: has a line over the limit of {limits.LINE_LENGTH:,} characters. Is it a table?")
        yield text


def _rows(path: Path, lines: Iterator[str], separator: str, above: int = 0) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for raw in reader:
            cells = list(map(str.strip, raw))
            if any(cells) and not (cells[0].startswith("#") and not any(cells[1:])):
                yield above + reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}: is not a readable CSV file ({error}). Check its quotes.") from None
