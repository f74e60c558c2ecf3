"""Polygons for words that were split or joined. They stay valid, inside their line and around their glyphs."""

from collections.abc import Sequence
from functools import lru_cache

import shapely

from ocrd_eval.document import Line, Word, format_points, parse_points
from ocrd_eval.shapes import valid_shape

# OCR-D's validator simplifies polygons by the first, and lets a part reach out of its parent by the second.
_TOLERANCE, _SLACK = 1.0, 1.5


def narrowed(piece: Word, line: Line, start: float, end: float) -> str:
    """The outline of a piece of a word: as wide as its glyphs, or else from `start` to `end` of the word's width."""
    box = piece.box
    if box is None:
        return ""
    if piece.right_to_left:
        start, end = 1 - end, 1 - start
    left, right = (box.left + share * (box.right - box.left) for share in (start, end))
    if glyph_boxes := [extent for glyph in piece.glyphs if (extent := glyph.box)]:
        left, right = min(extent.left for extent in glyph_boxes), max(extent.right for extent in glyph_boxes)
    return _checked(_shape(piece.points) & shapely.box(left, box.top, right, box.bottom), [piece], line) or piece.points


def joined(pieces: Sequence[Word], line: Line) -> str:
    words = shapely.union_all([_shape(piece.points) for piece in pieces])
    if words.is_empty:
        return pieces[0].points
    for hull in (words.convex_hull, words.envelope):
        if points := _checked(hull & _shape(line.points) if line.points else hull, pieces, line):
            return points
    return line.points or pieces[0].points


@lru_cache(maxsize=8)  # the pieces of a word and the words of a line come together
def _shape(points: str) -> shapely.Geometry:
    return valid_shape(parse_points(points))


def _checked(shape: shapely.Geometry, pieces: Sequence[Word], line: Line) -> str:
    """The shape in whole pixels, or nothing if it would not do for a word with the glyphs of those pieces."""
    rounded = shapely.set_precision(shape.buffer(0), 1)
    corners = shapely.get_coordinates(shapely.get_exterior_ring(rounded))[:-1].tolist()  # none, unless one polygon
    if len(corners) < 4:  # OCR-D wants four corners
        return ""
    points = format_points(corners)
    glyphs = [glyph.points for piece in pieces for glyph in piece.glyphs if _covers(piece.points, [glyph.points])]
    return points if _covers(points, glyphs) and (not line.points or _covers(line.points, [points])) else ""


def _covers(outer: str, inner: Sequence[str]) -> bool:
    return all(_shape(points).simplify(_TOLERANCE).within(_allowed_area(outer)) for points in inner)


@lru_cache(maxsize=8)
def _allowed_area(points: str) -> shapely.Geometry:
    return _shape(points).simplify(_TOLERANCE).buffer(_SLACK)
