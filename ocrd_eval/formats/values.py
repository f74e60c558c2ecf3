"""Optional attributes. One that cannot be used counts as absent, since the text beside it is still good."""

import re

_POINTS = re.compile(r"(?:\s*-?\d{1,9}(?:\.\d*)?,-?\d{1,9}(?:\.\d*)?(?!\S))*\s*", re.ASCII)
_USUAL_POINTS = re.compile(r"[0-9]{1,9},[0-9]{1,9}(?: [0-9]{1,9},[0-9]{1,9})*")


def number(value: str | None) -> float | None:
    try:
        result = float(value) if value else None
    except ValueError:
        return None
    return result if result is not None and abs(result) < 1e15 else None


def valid_points(points: str) -> str:
    if _USUAL_POINTS.fullmatch(points):  # twice as fast
        return points
    return points.strip() if _POINTS.fullmatch(points) else ""
