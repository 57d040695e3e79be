"""From latitude and longitude to a plane."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from navsim.world import limits
from navsim.world.files.document import Document, Key
from navsim.world.schema import Landmark, Location, Place
from navsim.world.validation import validated


class Projection:
    """An azimuthal equidistant map about the centre of some places: kilometres east and north of it."""

    def __init__(self, places: Sequence[Location]) -> None:
        from pyproj import Proj

        lon, lat = np.radians(_degrees(places)).T
        # Averaging on the sphere is right across the date line and at the poles; averaging degrees is not.
        x, y, z = (np.cos(lat) * np.cos(lon)).mean(), (np.cos(lat) * np.sin(lon)).mean(), np.sin(lat).mean()
        lon_0, lat_0 = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).tolist()
        self._project = Proj(proj="aeqd", lat_0=lat_0, lon_0=lon_0, ellps="WGS84", units="km")

    def points(self, places: Sequence[Location]) -> list[list[float]]:
        return self._flatten(_degrees(places))

    def border(self, corners: Sequence[Location]) -> list[list[float]]:
        """A closed line whose long sides follow parallels and meridians, as surveyed borders do."""
        ring = _degrees([*corners, corners[0]])
        ring[:, 0] = np.unwrap(ring[:, 0], period=360)
        line = shapely.LineString(ring)
        return self._flatten(shapely.get_coordinates(line.segmentize(max(0.5, line.length / 1000))))

    def _flatten(self, degrees: np.ndarray) -> list[list[float]]:
        # To the millimetre, so that the last bits of PROJ's arithmetic do not reach the simulation.
        return np.column_stack(self._project(*degrees.T)).round(6).tolist()


def on_a_plane(data: dict[str, Any], document: Document) -> dict[str, Any]:
    """The parts of a world that may be written in lat and lon, as x and y, with the units that this implies."""

    def each(rows: list[Any], model: Any, key: Key) -> list[Any]:
        return [validated(model, row, document, (*key, index)) for index, row in enumerate(rows)]

    def line(rows: Any, key: Key) -> Any:
        if not _on_earth(rows):
            return rows
        if projection is None:
            raise document.error(
                key, "is in lat,lon but the landmarks are not. Use the same kind of position for both."
            )
        corners = each(rows, Location, key)
        return projection.border(corners) if key == ("outline",) else projection.points(corners)

    def barriers(holder: dict[str, Any], key: Key) -> dict[str, Any]:
        found: dict[str, Any] = {
            section: [line(rows, (*key, section, index)) for index, rows in enumerate(holder[section])]
            for section in ("walls", "obstacles")
            if isinstance(holder.get(section), list)
        }
        if isinstance(arena := holder.get("arena"), dict) and "points" in arena:
            found["arena"] = arena | {"points": line(arena["points"], (*key, "arena", "points"))}
        return found

    for section, most in (("landmarks", limits.LANDMARKS), ("outline", limits.OUTLINE_POINTS)):
        if not isinstance(data.setdefault(section, []), list):
            raise document.error((section,), "Write a list, or the name of a CSV or GeoJSON file.")
        if len(data[section]) > most:
            raise document.error((section,), f"the limit is {most:,}. Keep fewer.")
    flat: dict[str, Any] = {}
    projection = None
    if _on_earth(data["landmarks"]):
        if data.get("units", "km") != "km":
            raise document.error(("units",), "lat,lon landmarks are mapped in km. Write km, or remove the key.")
        places = each(data["landmarks"], Place, ("landmarks",))
        projection = Projection(places)
        pairs = zip(places, projection.points(places), strict=True)
        flat["landmarks"] = [Landmark(name=place.name, x=x, y=y, size=place.size) for place, (x, y) in pairs]
        flat["units"] = "km"
    else:
        flat["landmarks"] = each(data["landmarks"], Landmark, ("landmarks",))
    outline = line(data["outline"], ("outline",))
    flat["outline"] = [[row.get("x"), row.get("y")] if isinstance(row, dict) else row for row in outline]
    if isinstance(conditions := data.get("conditions"), dict):
        flat["conditions"] = {
            name: change | barriers(change, ("conditions", name)) if isinstance(change, dict) else change
            for name, change in conditions.items()
        }
    return flat | barriers(data, ())


def _on_earth(rows: Any) -> bool:
    return isinstance(rows, list) and any(isinstance(row, dict) and row.keys() & {"lat", "lon"} for row in rows)


def _degrees(places: Sequence[Location]) -> np.ndarray:
    return np.array([(place.lon, place.lat) for place in places])
