"""Polygons as Shapely's shapes. Users' polygons may cross themselves or have no area."""

from collections.abc import Sequence

import shapely


def valid_shape(polygon: Sequence[Sequence[float]]) -> shapely.Geometry:
    """All that the polygon encloses: one piece, several or none."""
    shape = shapely.polygons(polygon) if len(polygon) > 2 else shapely.Polygon()
    return shape if shape.is_valid else shapely.make_valid(shape).buffer(0)


def largest_part(shape: shapely.Geometry) -> shapely.Polygon:
    """Empty if no part has an area."""
    return max((part for part in shapely.get_parts(shape) if part.area), key=shapely.area, default=shapely.Polygon())
