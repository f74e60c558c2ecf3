"""Which of the lines that were found are specks, ornaments or page edges, judged by how they were read."""

from collections.abc import Sequence
from statistics import median

from ocrd_eval.engines.layout.order import Placed

LONG = 12  # characters
GOOD_CONFIDENCE = 0.96  # of a usual line, read by a model that fits
LEAST_CONFIDENCE = {1: 0.85, 2: 0.68, 3: 0.65, 4: 0.65}  # by the number of letters and digits
LEAST_FOR_SCRAPS = 0.75


def without_noise(lines: Sequence[Placed]) -> list[Placed]:
    """Demands fall with the page's usual confidence, so that a model of the wrong script still keeps the lines."""
    long = [placed for placed in lines if len(placed.line.text) >= LONG]
    usual = median(placed.line.confidence or 0 for placed in long) if len(long) >= 3 else GOOD_CONFIDENCE
    height = median(placed.height for placed in long) if long else 0
    return [placed for placed in lines if _is_text(placed, min(1, usual / GOOD_CONFIDENCE), height)]


def _is_text(placed: Placed, strictness: float, usual_height: float) -> bool:
    text, confidence = placed.line.text, placed.line.confidence or 0
    letters = sum(character.isalnum() for character in text)
    if not letters:
        return False
    if letters == 1 and not text[0].isdigit() and placed.height < 0.5 * usual_height:
        return False
    if letters in LEAST_CONFIDENCE:
        return confidence >= strictness * LEAST_CONFIDENCE[max(letters, 2) if text.isdigit() else letters]
    scraps = letters < 2.2 * len(text.split()) or letters < len(text) / 2
    return not scraps or confidence >= strictness * LEAST_FOR_SCRAPS
