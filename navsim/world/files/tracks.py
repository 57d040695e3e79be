"""Recorded tracks as their files give them: a table, DeepLabCut's CSV, or NPZ."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple

import numpy as np

from navsim.errors import InputError, suggest
from navsim.world.files.headings import Headings, coordinate_pairs, matches, name_and_unit, short_unit
from navsim.world.files.numbers import MISSING
from navsim.world.files.tables import Row, Table
from navsim.world.files.track_rows import of_one_animal, with_dates
from navsim.world.limits import TRACK_BYTES, TRACK_SAMPLES

_FIELDS: Headings = {
    "time": ("t", "time", "timestamp", "timestamps", "time stamp", "seconds", "datetime", "trial time", "ts"),
    "frame": ("frame", "frames", "frame number", "frame index", "frame idx", "frame no", "frame num", "frame id"),
    "heading": ("heading", "hd", "head direction", "headdirection", "head dir", "head angle", "direction", "angle"),
}
_ROWS_AT_ONCE = 5_000
_MINUTES_AND_SECONDS = re.compile(r"\d\d?:\d\d\.\d+")  # without its fraction it could be hours and minutes
_UNIT = re.compile(r"[(\[]?([a-zμ°]{1,12})[)\]]?")


class Recording(NamedTuple):
    columns: dict[str, np.ndarray]  # x and y, or lat and lon; perhaps time, frame and heading. NaN where missing
    units: dict[str, str]  # as the file states them
    from_video: bool = False  # so in pixels, with y running down


def read_recording(path: Path, animal: str | None, bodypart: str | None, least_likelihood: float) -> Recording:
    if path.suffix.lower() == ".npz":
        return _read_arrays(path)
    table = Table.open(path, _is_header, "time,x,y", TRACK_BYTES, TRACK_SAMPLES)
    rows = table.rows(TRACK_SAMPLES)
    if table.header[0].casefold() == "scorer":
        return _read_deeplabcut(table, rows, animal, bodypart, least_likelihood)
    columns = table.coordinate_columns()
    columns |= {field: table.column(field, _FIELDS) for field, words in _FIELDS.items() if matches(table.header, words)}
    if "heading" not in columns and matches(table.header, ["theta"]):  # it may be the phase of the theta rhythm
        warnings.warn(f"{path}: 'theta' is left out. If it is the heading, rename it 'heading'.", stacklevel=3)
    units = {field: unit for field, column in columns.items() if (unit := name_and_unit(table.header[column])[1])}
    first = next(rows)
    below = {field: _UNIT.fullmatch(first[1][column].casefold()) for field, column in columns.items()}
    stated = {field: short_unit(match[1]) for field, match in below.items() if match and match[1] not in MISSING}
    if {"x", "y"} <= stated.keys():  # a row of units, as EthoVision writes
        units |= stated
    else:
        rows = chain([first], rows)
    rows = of_one_animal(table, rows, animal)
    if "time" in columns:
        rows = with_dates(table, rows, columns["time"])
    return Recording(_numbers(table, rows, columns, units), units)


def _is_header(cells: list[str]) -> bool:
    return bool(coordinate_pairs(cells)) or (cells[0].casefold() == "scorer" and len(cells) > 2)


def _read_deeplabcut(
    table: Table, rows: Iterator[Row], animal: str | None, bodypart: str | None, least_likelihood: float
) -> Recording:
    """Below its scorer come rows for the individuals (if there are several), the body parts and the coordinates."""
    levels = []
    for _, cells in islice(rows, 3):
        levels.append(cells)
        if cells[0].casefold() == "coords":
            break
    else:
        raise table.error("looks like DeepLabCut's, but has no 'coords' row. Keep all of its header rows.")
    parts: dict[str, dict[str, int]] = {}
    for column, (*names, coordinate) in enumerate(zip(*levels, strict=True)):
        if coordinate.casefold() in ("x", "y", "likelihood"):
            parts.setdefault("/".join(names), {})[coordinate.casefold()] = column
    chosen = [name for name in parts if bodypart in (None, name, name.rpartition("/")[2])]
    chosen = [name for name in chosen if animal in (None, name.rpartition("/")[0])]
    if len(chosen) != 1:
        raise table.error(f"choose one body part with bodypart=. {suggest('', chosen or parts)}")
    if not {"x", "y"} <= parts[chosen[0]].keys():
        raise table.error(f"'{chosen[0]}' lacks an x or a y column. Save the file from DeepLabCut again.")
    columns = _numbers(table, rows, {"frame": 0} | parts[chosen[0]], {})
    doubtful = columns.pop("likelihood", np.ones(len(columns["x"]))) < least_likelihood
    if (~doubtful).sum() < 2 < len(doubtful):
        raise table.error(
            f"'{chosen[0]}' hardly ever has a likelihood of {least_likelihood:g}. Lower least_likelihood=."
        )
    columns["x"][doubtful] = np.nan
    return Recording(columns, {"x": "px"}, from_video=True)


def _numbers(
    table: Table, rows: Iterator[Row], columns: dict[str, int], units: dict[str, str]
) -> dict[str, np.ndarray]:
    pieces: list[list[np.ndarray]] = []
    pick = itemgetter(*columns.values())
    while True:
        lines: list[int] = []
        cells: list[str] = []  # flat, because a list for each row would keep the garbage collector busy
        for line, row in islice(rows, _ROWS_AT_ONCE):
            lines.append(line)
            cells += pick(row)
        if not lines:
            break
        texts = {field: cells[at :: len(columns)] for at, field in enumerate(columns)}
        if not pieces and "x" in columns:
            numbered = [(lines[index // len(columns)], cell) for index, cell in enumerate(cells)]
            table.refuse_thousands(numbered, texts["x"] + texts["y"])
        pieces.append([_converted(table, field, lines, text, units) for field, text in texts.items()])
    if not pieces:
        raise table.error("has no rows below its header. Add some.")
    return dict(zip(columns, np.concatenate(pieces, axis=1), strict=True))


def _converted(table: Table, field: str, lines: list[int], cells: list[str], units: dict[str, str]) -> np.ndarray:
    if field == "time" and ":" in "".join(cells):
        units["time"] = "s"
        return _clock_seconds(table, lines, cells)
    values = []
    for line, cell in zip(lines, cells, strict=True):
        try:
            values.append(float(cell.replace(",", ".")))
        except ValueError:
            values.append(np.nan if cell.casefold() in MISSING else table.number(line, field, cell))
    return np.array(values)


def _clock_seconds(table: Table, lines: list[int], cells: list[str]) -> np.ndarray:
    import pandas as pd

    stamps = ["" if cell.casefold() in MISSING else cell.replace(",", ".") for cell in cells]
    if ("lat", "lon") not in coordinate_pairs(table.header):  # in the field, that is a date which a spreadsheet has cut
        stamps = [f"00:{stamp}" if _MINUTES_AND_SECONDS.fullmatch(stamp) else stamp for stamp in stamps]
    dated = pd.Series([f"1970-01-01 {each}" if ":" in each[:3] and each.count(":") == 2 else each for each in stamps])
    moments = pd.to_datetime(dated, format="ISO8601", utc=True, errors="coerce")
    for index in np.flatnonzero(moments.isna() & (dated != "")):
        remedy = "Write seconds, 00:01:02.5 or 2024-05-31 14:00:00."
        raise table.error(f"time: '{cells[index]}' is not a time. {remedy}", lines[index])
    return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()


def _as_floats(array: np.ndarray) -> np.ndarray:
    if max(array.shape, default=0) > TRACK_SAMPLES or array.size > 2 * TRACK_SAMPLES:
        raise ValueError(f"it is over the limit of {TRACK_SAMPLES:,} samples")
    return array.astype(float, casting="same_kind", copy=False)


def _read_arrays(path: Path) -> Recording:
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        with np.load(path, allow_pickle=False) as stored:
            names = [name for name in ("t", "pos", "heading") if name in stored and size <= 2 * TRACK_BYTES]
            arrays = {name: _as_floats(stored[name]) for name in names}
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror or error}). Check the name and the folder."
        ) from None
    except (
        ValueError,
        TypeError,
        EOFError,
        MemoryError,
        RuntimeError,
        TokenError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"{path}: cannot be read as arrays of numbers ({error}). Save it with numpy.savez.") from None
    if size > 2 * TRACK_BYTES:
        raise InputError(f"{path}: unpacks to over the limit of {2 * TRACK_BYTES:,} bytes. Split the recording.")
    time, position = arrays.get("t", np.empty(0)).ravel(), arrays.get("pos", np.empty(0))
    if position.shape == (2, len(time)) != (len(time), 2):
        position = position.T
    if position.shape != (len(time), 2) or arrays.get("heading", time).size != len(time):
        found = ", ".join(f"{name} {array.shape}" for name, array in arrays.items()) or "neither"
        raise InputError(f"{path}: needs the arrays t (samples,) and pos (samples, 2). It has {found}.")
    heading = {"heading": arrays["heading"].ravel()} if "heading" in arrays else {}
    return Recording({"time": time, "x": position[:, 0], "y": position[:, 1]} | heading, {})
