"""From latitude and longitude to a plane."""

from collections.abc import Sequence

import numpy as np
import shapely

from navsim.world.schema import Location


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


def _degrees(places: Sequence[Location]) -> np.ndarray:
    return np.array([(place.lon, place.lat) for place in places])
