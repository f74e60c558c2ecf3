"""Attributes and text as XML can hold them. An unusable attribute counts as absent, since the text is still good."""

import re

from ocrd_eval.document import Box, format_points, parse_points

_PAIR = "[0-9]{1,9},[0-9]{1,9}"
_USUAL_POINTS = re.compile(f"{_PAIR}(?: {_PAIR})+")
_USUAL_OUTLINE = re.compile(f"{_PAIR}(?: {_PAIR}){{2,}}")
_BETWEEN_NUMBERS = str.maketrans(",;()[]", " " * 6)
_LARGEST_COORDINATE = 1e9  # what fits XML's int
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def number(value: str | None) -> float | None:
    try:
        result = float(value) if value else None
    except ValueError:
        return None
    return result if result is not None and abs(result) < 1e15 else None


def valid_points(points: str) -> str:
    """Two or more points as PAGE allows them: whole, and not negative. ALTO leaves open what parts the numbers."""
    if not points or _USUAL_POINTS.fullmatch(points):
        return points
    try:
        values = list(map(float, points.translate(_BETWEEN_NUMBERS).split()))
    except ValueError:
        return ""
    if len(values) < 4 or len(values) % 2 or not all(abs(value) < _LARGEST_COORDINATE for value in values):
        return ""
    return format_points(zip(values[::2], values[1::2], strict=True))


def valid_outline(points: str) -> str:
    """A polygon. Two points can only mean opposite corners of a box."""
    if not points or _USUAL_OUTLINE.fullmatch(points):
        return points
    points = valid_points(points)
    if points.count(",") != 2:
        return points
    box = Box.around(parse_points(points))
    return box.points if box.left < box.right and box.top < box.bottom else ""


def xml_safe(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
