"""Drawing characters at random from the ink of the scans, so that text which the OCR has missed is drawn too."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from ocrd_eval.document import Box, Line, Page
from ocrd_eval.formats.levels import best_text
from ocrd_eval.formats.proofread import with_proofs
from ocrd_eval.parallel import PAGE_SECONDS, Progress, process
from ocrd_eval.review.shelf import Shelf

if TYPE_CHECKING:
    import numpy as np

    from ocrd_eval.imaging.ink import Ink

# Sizes are multiples of a usual letter's height.
LOWEST_LETTER, HIGHEST_LETTER = 0.55, 10  # anything higher is a picture
LONGEST_RUN = 12  # of letters that touch, in its own heights; anything longer is a rule
PITCH = 0.8  # the width of each letter in such a run
PUNCTUATION_AREA = 0.025  # less is dust
PUNCTUATION_GAP = 1.2  # at most so far from a letter beside it
ACCENT_GAP = 0.5  # a small mark so near above a letter is part of it

PageName = tuple[str, str]  # of the book, and the page's id


class DrawnCharacter(msgspec.Struct, omit_defaults=True):
    """A character on a scan, and the text that stood for it when it was drawn."""

    book: str
    page: str
    box: tuple[int, int, int, int]
    size: int  # of the page's letters
    text: str = ""  # of its line; none if the OCR has no line there
    word: tuple[int, int] = (0, 0)  # the part of that text which lies at the place
    rtl: bool = False


class _Characters(NamedTuple):
    boxes: np.ndarray
    size: int


def draw_places(
    shelf: Shelf, pages: Sequence[PageName], count: int, chance: random.Random, jobs: int, progress: Progress
) -> tuple[list[DrawnCharacter], int, dict[str, str]]:
    """Up to `count` places, of how many characters, and why pages were left out. Each character is equally likely."""
    import numpy as np

    failed: dict[str, str] = {}
    found = list(
        process(
            lambda name: _characters(shelf, name),
            pages,
            lambda name, why: failed.update({"/".join(filter(None, name)): why.message}),
            jobs,
            progress,
            timeout=PAGE_SECONDS,
        )
    )
    starts = np.cumsum([0, *(len(characters.boxes) for _, characters in found)])
    drawn = chance.sample(range(starts[-1]), min(count, starts[-1]))
    by_page: dict[int, list[int]] = {}
    for number in drawn:
        by_page.setdefault(int(starts.searchsorted(number, "right")) - 1, []).append(number)
    places = {}
    for index, numbers in by_page.items():
        (book, page_id), (boxes, size) = found[index]
        volume = shelf.books[book]
        lines = _LineFinder(with_proofs(volume.page(page_id)[0], volume.proofs(page_id)))
        for number in numbers:
            places[number] = lines.described(
                DrawnCharacter(book, page_id, Box(*boxes[number - starts[index]].tolist()), size)
            )
    return [places[number] for number in drawn], int(starts[-1]), failed


def _characters(shelf: Shelf, name: PageName) -> _Characters:
    """Of the whole scan, whatever border the OCR has given it."""
    import numpy as np

    from ocrd_eval.imaging.ink import sketch
    from ocrd_eval.imaging.view import page_view

    book = shelf.books[name[0]]
    page, scan = book.page(name[1])
    book.proofs(name[1])  # if they cannot be read, the page fails now
    quarters = round((page.orientation or 0) / 90)
    ink = sketch(page_view(Page([], str(scan.path), page.width, page.height, orientation=90 * quarters), book.folder))
    boxes = character_boxes(ink)
    if not len(boxes):
        return _Characters(boxes, 0)
    corners = ink.view.to_page(boxes.reshape(-1, 2)).reshape(-1, 2, 2)
    scale = np.linalg.norm(np.diff(ink.view.to_page([(0, 0), (1, 0)]), axis=0))
    return _Characters(
        np.hstack([corners.min(axis=1), corners.max(axis=1)]).round().astype(np.int32), round(ink.size * scale)
    )


def character_boxes(ink: Ink) -> np.ndarray:
    """Letters that touch are cut apart, and dots and accents left to their letters. In doubt, a mark is taken."""
    import numpy as np

    size, widths, heights = ink.size, ink.widths, ink.heights
    letters = ink.clear & (heights >= LOWEST_LETTER * size) & (heights <= HIGHEST_LETTER * size)
    letters &= widths <= LONGEST_RUN * heights
    small = np.flatnonzero(ink.clear & (heights < LOWEST_LETTER * size) & (ink.areas >= PUNCTUATION_AREA * size**2))
    is_letter = np.concatenate([[False], letters])

    def meets_letter(xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        height, width = ink.labels.shape
        return is_letter[ink.labels[ys.astype(int).clip(0, height - 1), xs.astype(int).clip(0, width - 1)]].any(axis=1)

    x, y = ink.centres[small, :1], ink.centres[small, 1:]
    reach = np.arange(-round(PUNCTUATION_GAP * size), round(PUNCTUATION_GAP * size) + 1)
    beside = meets_letter(x + reach, y - size / 4) | meets_letter(x + reach, y)
    above = meets_letter(x, ink.boxes[small, 3:] + np.arange(round(ACCENT_GAP * size)))
    taken = np.concatenate([np.flatnonzero(letters), small[beside & ~above]]) if size else small[:0]
    pitch = PITCH * np.maximum(size, heights[taken] / 2)
    parts = np.where(letters[taken], np.maximum(1, widths[taken] // pitch), 1).astype(int)
    boxes = np.repeat(ink.boxes[taken], parts, axis=0).astype(float)
    width = np.repeat(widths[taken] / parts, parts)
    boxes[:, 0] += width * (np.arange(len(boxes)) - np.repeat(parts.cumsum() - parts, parts))
    boxes[:, 2] = boxes[:, 0] + width
    return boxes


class _LineFinder:
    def __init__(self, page: Page) -> None:
        import numpy as np

        from ocrd_eval.shapes import valid_shape

        # Some OCR has text for its regions only.
        parts = (region.lines or [Line(text=region.text, points=region.points)] for region in page.regions)
        self._lines = [line for lines in parts for line in lines if line.points and best_text(line).strip()]
        self._shapes = np.array([valid_shape(line.polygon) for line in self._lines], object)

    def described(self, place: DrawnCharacter) -> DrawnCharacter:
        import shapely

        if not self._lines:
            return place
        mark = shapely.box(*place.box)
        near = (shapely.distance(self._shapes, mark.centroid) <= place.size / 2).nonzero()[0]
        if not len(near):
            return place
        # Outlines of neighbouring lines overlap. The mark belongs to the one that it lies deepest in.
        around = mark.centroid.buffer(place.size, quad_segs=2)
        line = self._lines[near[shapely.area(shapely.intersection(self._shapes[near], around)).argmax()]]
        place.text, place.rtl = best_text(line), line.right_to_left
        spans, end = [], 0
        for word in line.words:
            if word.box and (start := place.text.find(best_text(word), end)) >= 0:
                end = start + len(best_text(word))
                spans.append((shapely.box(*word.box).distance(mark.centroid), start, end))
        if spans:
            place.word = min(spans)[1:]
        return place
