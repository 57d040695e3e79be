"""Tables of places, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from navsim.errors import InputError
from navsim.world import limits
from navsim.world.text import read_text

Row = tuple[int, list[str]]  # a line number and its cells

_HEADINGS = {
    "name": ("name", "landmark", "place", "city", "town", "site", "label", "id"),
    "x": ("x", "easting"),
    "y": ("y", "northing"),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "longitude", "lng", "long"),
}
_HEMISPHERES = {"lat": {"N": 1, "S": -1}, "lon": {"E": 1, "W": -1}}
_NUMBER = re.compile(r"([NSEW]?)\s*([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:E[+-]?\d+)?)\s*°?\s*([NSEW]?)")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_LINES_ABOVE_HEADER = 50


def read_places(path: Path, most: int, *, named: bool) -> dict[int, dict[str, Any]]:
    """Each row's x and y, or lat and lon, and its name if `named`, by line number."""
    text = read_text(path, limits.TABLE_BYTES)
    try:
        separator, (header_line, header), body = _split(path, text, named)
        columns = _columns(path, header_line, header, named)
        rows: list[Row] = []
        for line, cells in body:
            if any(cells[len(header) :]):
                raise InputError(
                    f"{path}, line {line}: has more cells than the header. "
                    f"Put quotes round any value that contains '{separator}'."
                )
            if cells != header:
                rows.append((line, cells + [""] * (len(header) - len(cells))))
            if len(rows) > most:
                raise InputError(f"{path}: has more than the limit of {most:,} rows. Keep fewer.")
    except csv.Error as error:
        raise InputError(f"{path}: is not a readable CSV file ({error}). Check its quotes.") from None
    if not rows:
        raise InputError(f"{path}, line {header_line}: has no rows below its header. Add some.")

    numeric = {field: column for field, column in columns.items() if field != "name"}
    places = {
        line: {field: _number(path, line, field, cells[column]) for field, column in numeric.items()}
        | ({"name": cells[columns["name"]]} if named else {})
        for line, cells in rows
    }
    if "x" in columns:
        _refuse_thousands(path, separator, [(line, cells[c]) for line, cells in rows for c in numeric.values()])
    return places


def _split(path: Path, text: str, named: bool) -> tuple[str, Row, Iterator[Row]]:
    """The separator under which some early row reads as a header, that row, and the rows below it."""
    for separator in ",;\t|":
        rows = _rows(text, separator)
        for line, cells in rows:
            found = {field for field in _HEADINGS if _matches(cells, field)}
            if {"x", "y"} <= found or {"lat", "lon"} <= found:
                return separator, (line, cells), rows
            if line > _LINES_ABOVE_HEADER:
                break
    name = "name," if named else ""
    raise InputError(f"{path}, line 1: no header found. Start with the line {name}x,y or {name}lat,lon.")


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        is_comment = bool(cells) and cells[0].startswith("#") and not any(cells[1:])
        if any(cells) and not is_comment:
            yield reader.line_num, cells


def _matches(header: list[str], field: str) -> list[int]:
    """The columns under the most usual heading for `field` that the header has, ignoring a unit in brackets."""
    headings = [re.split(r"[(\[]", cell)[0].strip("# ").casefold() for cell in header]
    best = next((word for word in _HEADINGS[field] if word in headings), None)
    return [column for column, heading in enumerate(headings) if heading == best]


def _columns(path: Path, line: int, header: list[str], named: bool) -> dict[str, int]:
    found = {field: _matches(header, field) for field in _HEADINGS}
    pairs = [pair for pair in (("x", "y"), ("lat", "lon")) if all(found[field] for field in pair)]
    if len(pairs) > 1:
        raise InputError(f"{path}, line {line}: has both x,y and lat,lon columns. Remove or rename one pair.")
    wanted = ("name", *pairs[0]) if named else pairs[0]
    for field in wanted:
        if len(found[field]) != 1:
            count = len(found[field]) or "no"
            raise InputError(f"{path}, line {line}: has {count} '{field}' columns. Give it exactly one.")
        heading = header[found[field][0]]
        if field in _HEMISPHERES and re.search(r"[(\[].*\b(W|S|west|south)\b", heading, re.IGNORECASE):
            raise InputError(
                f"{path}, line {line}: '{heading}' leaves the signs in doubt. "
                f"Call the column '{field}' and write west and south as negative numbers."
            )
    return {field: found[field][0] for field in wanted}


def _number(path: Path, line: int, field: str, cell: str) -> float:
    signs = {"": 1, **_HEMISPHERES.get(field, {})}
    if match := _NUMBER.fullmatch(cell[:100].upper().replace("−", "-")):
        hemisphere, value = match[1] + match[3], float(match[2].replace(",", "."))
        if hemisphere in signs and not (hemisphere and value < 0):
            return value * signs[hemisphere]
    example = "decimal degrees, such as -114.08 or 114.08 W" if field in _HEMISPHERES else "one such as 1234.5"
    raise InputError(f"{path}, line {line}: {field}: '{cell}' is not a number. Write {example}.")


def _refuse_thousands(path: Path, separator: str, cells: list[tuple[int, str]]) -> None:
    """1,234 is either a fraction or over a thousand. Only the other numbers in the file can tell which."""
    usual_mark = "," if separator == ";" else "."
    certain = {mark for _, cell in cells for mark in ".," if mark in cell and not _MAYBE_THOUSANDS.fullmatch(cell)}
    for line, cell in cells:
        if _MAYBE_THOUSANDS.fullmatch(cell) and cell[-4] not in (certain or {usual_mark}):
            raise InputError(
                f"{path}, line {line}: '{cell}' could be a decimal or have a thousands separator. "
                "Save the numbers with one kind of decimal mark and no thousands separators."
            )
