"""Columns of a track's table that change what its rows mean: whose they are, and of which day."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import chain, islice

from navsim.errors import suggest
from navsim.world.files.headings import matches, name_and_unit
from navsim.world.files.numbers import MISSING
from navsim.world.files.tables import Row, Table

_ANIMALS = ("individual", "animal", "subject", "rat", "mouse", "bird", "fish", "participant")
_IDENTITY = (
    "individual local identifier",
    *(form.format(word) for word in _ANIMALS for form in ("{}", "{} id", "{}id", "{} name")),
    "tag local identifier",
    "tag id",
)
_IDENTITY_OR_COUNT = ("track id", "track", "id")
_ROWS_PEEKED = 100
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:|$)")
_ZERO = date(1970, 1, 1)
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y")  # not 1/6/2024
_CLOCK_AFTER_DATE = re.compile(r"[ T]\d\d?:.*")


def of_one_animal(table: Table, rows: Iterator[Row], animal: str | None) -> Iterator[Row]:
    first = list(islice(rows, _ROWS_PEEKED))
    repeats = (
        at for at in matches(table.header, _IDENTITY_OR_COUNT) if len({row[at] for _, row in first}) < len(first)
    )
    column = next(chain(matches(table.header, _IDENTITY), repeats), None)
    if column is not None:
        return _chosen(table, chain(first, rows), column, animal)
    if animal is not None:
        raise table.error("has no column that names the animal. Call that column 'animal', or leave out animal=.")
    return chain(first, rows)


def _chosen(table: Table, rows: Iterator[Row], column: int, animal: str | None) -> Iterator[Row]:
    met: dict[str, None] = {}
    name = ""
    for line, cells in rows:
        if cells[column].casefold() not in MISSING:  # a name may stand on its first row only
            met[name := cells[column]] = None
        if animal is None and len(met) > 1:
            problem = f"'{table.header[column]}' has both {' and '.join(met)}."
            raise table.error(f"{problem} Choose one with animal=; if they are one animal, remove that column.", line)
        if animal in (None, name):
            yield line, cells
    if animal is not None and animal not in met:
        raise table.error(f"has no rows for the animal '{animal}'. {suggest(animal, list(met)[:_ROWS_PEEKED])}")


def with_dates(table: Table, rows: Iterator[Row], time: int) -> Iterator[Row]:
    """Join each time of day to the date that stands in a column of its own."""
    names = [name_and_unit(cell)[0] for cell in table.header]
    dates = [at for at, name in enumerate(names) if {"date", "day"} & set(name.split())]
    if not dates or time in dates:
        return rows
    return _joined(table, rows, matches(table.header, ["date"]) or dates, time)


def _joined(table: Table, rows: Iterator[Row], dates: list[int], time: int) -> Iterator[Row]:
    """The first day stands at the clock's zero, where a time with no date is."""
    column, *others = dates
    first = day = ""
    shifted = _ZERO
    for line, cells in rows:
        if _TIME_OF_DAY.match(cells[time]):
            if others:
                raise table.error("has several columns of dates. Call the one that goes with its times 'date'.")
            if cells[column] != day and cells[column].casefold() not in MISSING:
                first, day = first or cells[column], cells[column]
                try:
                    shifted = _ZERO if day == first else _ZERO + (_date(day) - _date(first))
                except (ValueError, OverflowError):
                    problem = f"'{table.header[column]}' changes from {first} to {day}, and its times are of the day."
                    raise table.error(f"{problem} Write dates with the year first, as 2024-05-31.", line) from None
            cells[time] = f"{shifted} {cells[time]}"
        yield line, cells


def _date(text: str) -> date:
    for form in _DATES:
        with suppress(ValueError):
            return datetime.strptime(_CLOCK_AFTER_DATE.sub("", text), form).date()
    raise ValueError(text)
