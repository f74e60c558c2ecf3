"""Which of the lines that were found are specks, ornaments or page edges, judged by how they were read."""

from collections.abc import Sequence
from statistics import median

from ocrd_eval.document import Box
from ocrd_eval.layout.order import Placed

LONG = 12  # characters
GOOD_CONFIDENCE = 0.96  # of a usual line, read by a model that fits
LEAST_CONFIDENCE = {1: 0.9, 2: 0.72, 3: 0.65, 4: 0.65}  # by the number of letters and digits
LEAST_FOR_SCRAPS = 0.75
IN_PLACE = 0.75  # of those demands hold for what has the place and the size of text


def without_noise(lines: Sequence[Placed]) -> list[Placed]:
    """Demands fall with the page's usual confidence, so that a model of the wrong script still keeps the lines."""
    long = [placed for placed in lines if len(placed.line.text) >= LONG]
    if len(long) < 3:
        return [placed for placed in lines if _reads_as_text(placed, 1)]
    strictness = min(1, median(placed.line.confidence or 0 for placed in long) / GOOD_CONFIDENCE)
    height = median(placed.height for placed in long)
    text = Box.around(point for placed in long for point in placed.box.polygon)
    return [
        placed
        for placed in lines
        if not _is_speck(placed, height)
        and _reads_as_text(placed, strictness * (IN_PLACE if _in_place(placed, text, height) else 1))
    ]


def _is_speck(placed: Placed, height: float) -> bool:
    return (
        len(placed.line.text) == 1 and not placed.line.text.isdigit() and max(placed.width, placed.height) < height / 2
    )


def _in_place(placed: Placed, text: Box, height: float) -> bool:
    """Page numbers, catchwords and the ends of paragraphs lie within a few lines of the body of text."""
    left, top, right, bottom = placed.box
    across = left > text.left - height and right < text.right + height
    down = top > text.top - 3 * height and bottom < text.bottom + 3 * height
    return len(placed.line.text) < 2 * LONG and across and down and 0.45 < placed.height / height < 1.6


def _reads_as_text(placed: Placed, strictness: float) -> bool:
    text, confidence = placed.line.text, placed.line.confidence or 0
    letters = sum(character.isalnum() for character in text)
    if not letters:
        return False
    if letters < len(text) / 3:  # a rule or a row of ornaments, unless it is read well, as "- 7 -" is
        return confidence >= LEAST_CONFIDENCE[1]
    if letters in LEAST_CONFIDENCE:
        return confidence >= strictness * LEAST_CONFIDENCE[max(letters, 2) if text.isdigit() else letters]
    return letters >= 2.2 * len(text.split()) or confidence >= strictness * LEAST_FOR_SCRAPS
