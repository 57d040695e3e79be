"""Points and polygons from GeoJSON (RFC 7946), as rows of lat and lon."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry import shape

from navsim.errors import InputError
from navsim.world import limits
from navsim.world.files.headings import PLACES, matches, name_and_unit
from navsim.world.files.text import read_json, read_text

SUFFIXES = (".geojson", ".json")

_KINDS = ("Point", "Polygon", "LineString")

Ring = list[dict[str, float]]


class _Feature(NamedTuple):
    place: str  # for messages
    geometry: shapely.Geometry
    properties: dict[str, Any]


def holds_features(path: Path) -> bool:
    """A file that ends in .json may be GeoJSON or a world."""
    return path.suffix.lower() in SUFFIXES and bool(
        re.search(r'"type"\s*:\s*"Feature', read_text(path, limits.TABLE_BYTES))
    )


def read_points(path: Path) -> dict[str, dict[str, Any]]:
    """Each point's name, lat, lon and perhaps size, by where it is written."""
    points = {}
    for place, point, properties in _features(path, "Point"):
        keys, values = list(properties), list(properties.values())
        if place in points:
            raise InputError(f"{place}: has several points under one name. Split it into single points.")
        if (name := _name(properties)) is None:
            raise InputError(f"{place}: has no name. Give every point a 'name' property.")
        points[place] = {"name": name, "lat": point.y, "lon": point.x}
        for index in matches(keys, PLACES["size"])[:1]:
            points[place] |= {"size": values[index], "size_unit": name_and_unit(keys[index])[1]}
    return points


def read_polygons(path: Path, most_corners: int) -> dict[str, Ring]:
    """The corners of each polygon, by where it is written."""
    polygons = {}
    features = _features(path, "Polygon")
    _check_corners(path, sum(len(each.geometry.exterior.coords) - 1 for each in features), most_corners)
    for index, (place, polygon, _) in enumerate(features):
        if polygon.interiors:
            raise InputError(f"{place}: has a hole. Fill it in; a hole in an arena is given under 'obstacles'.")
        polygons[f"{place}, polygon {index + 1}"] = _corners(polygon)
    return polygons


def read_border(path: Path, most_corners: int) -> Ring:
    """The outer edge of the largest polygon."""
    largest = max((each.geometry for each in _features(path, "Polygon")), key=shapely.area)
    _check_corners(path, len(largest.exterior.coords) - 1, most_corners)
    return _corners(largest)


def _features(path: Path, kind: str) -> list[_Feature]:
    """Every part of that kind. One file can so hold both landmarks and an outline."""
    data, place = read_json(path, limits.TABLE_BYTES), str(path)
    found: list[_Feature] = []
    try:
        if (system := data.get("crs")) and not str(system["properties"]["name"]).endswith(("CRS84", ":4326")):
            raise InputError(f"{path}: is not in longitude and latitude. Export it in WGS 84 (EPSG:4326).")
        features = data["features"] if data["type"] == "FeatureCollection" else [data]
        if len(features) > limits.FEATURES:
            raise InputError(f"{path}: has more than the limit of {limits.FEATURES:,} features. Keep fewer.")
        for index, feature in enumerate(features, start=1):
            place = f"{path}, feature {index}"
            geometry = feature["geometry"] if feature["type"] == "Feature" else feature
            placeless = kind == "Point" and not (geometry and geometry.get("coordinates", True))
            if placeless and (name := _name(feature.get("properties") or {})):
                raise InputError(f"{place}: '{str(name)[:200]}' has no position. Give it one, or remove it.")
            if geometry and geometry["type"].removeprefix("Multi") not in _KINDS:
                raise InputError(f"{place}: its type is {geometry['type'][:50]!r}. Use Point, Polygon or MultiPolygon.")
            if geometry and geometry["type"] in (kind, f"Multi{kind}"):
                several = geometry["coordinates"] if geometry["type"] != kind else [geometry["coordinates"]]
                if len(found) + len(several) > limits.FEATURES:
                    raise InputError(f"{path}: has more than the limit of {limits.FEATURES:,} shapes. Keep fewer.")
                parts = (_shape(kind, each) for each in several)
                properties = {"id": feature.get("id")} | (feature.get("properties") or {})
                found += [_Feature(place, part, properties) for part in parts if not part.is_empty]
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{place}: is not valid GeoJSON ({str(error)[:200]}). Export it again.") from None
    if not found:
        raise InputError(f"{path}: has no {kind} features. Check that it is the right layer.")
    return found


def _name(properties: dict[str, Any]) -> Any:
    named = matches(list(properties), PLACES["name"])
    return list(properties.values())[named[0]] if named else None


def _shape(kind: str, coordinates: Any) -> shapely.Geometry:
    with np.errstate(invalid="raise"):
        made = shape({"type": kind, "coordinates": coordinates})
    if not (abs(shapely.get_coordinates(made)) <= 360).all():
        raise ValueError("its coordinates are not degrees of longitude and latitude")
    return made


def _check_corners(path: Path, count: int, most: int) -> None:
    if count > most:
        raise InputError(f"{path}: has {count:,} corners, over the limit of {most:,}. Simplify its shapes.")


def _corners(polygon: shapely.Polygon) -> Ring:
    return [{"lat": lat, "lon": lon} for lon, lat in shapely.get_coordinates(polygon.exterior)[:-1].tolist()]
