"""Cutting lines out of a page, for recognition and for training."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

import cv2
import numpy as np

from ocrd_eval.document import Box, Line, Page, format_points, parse_points
from ocrd_eval.imaging.load import Gray
from ocrd_eval.imaging.placement import baseline_turn, outline_on, with_descenders
from ocrd_eval.imaging.view import CONTEXT, MAX_SIDE, View, box_around, cumulative_histogram

WHITE = 255
INK = 128  # in a cleaned line, what is darker than this
LEAST_SIDE = 4  # pixels; nothing smaller can be read
LEAST_CONTRAST = 16
ONE_SIGMA = 0.84  # the share of a normal distribution up to one standard deviation above its mean
GRAIN_SIGMAS = 4.5  # what is no darker than this is the paper's own grain
BLEACH = 0.08  # the share of the contrast, next to the paper, that becomes white
REACH = 0.4  # how far, as a share of the bulk of a line, a few letters may stand out of it
NEIGHBOURS_RIM = 0.02  # the share of a polygon's edge that loose ink must cover to be a neighbour's
# The lengths below are shares of the line's height.
GROWTH = 0.04  # polygons tend to clip their letters
CORE = 1 / 6  # a piece of ink that comes so near to the line's middle belongs to it
DOT = 0.3  # no dot of a leader is higher
ACCENT_GAP = 0.15  # what is so near to a letter may be its accent, and is no sign of a neighbour
MARGINS = np.array([0.05, 0.2])  # across and down
SHORT_LINE = 10  # a shorter one seldom reaches both up and down, so that its letters look too large
SHORT_MARGINS = np.array([0.1, 0.3])  # what the shortest get in addition
TIGHT_MARGIN = 0.03  # above and below, for models that learned from lines cut at their ink


class Cut(Enum):
    CLEAN = auto()  # black on white, straight, and trimmed to its ink
    BOX = auto()  # the plain box around the polygon


@dataclass(frozen=True)
class LineView(View):
    """A line image. Its transform leaves out the straightening, which moved each column up by `lift`."""

    lift: np.ndarray | float = field(default=0.0)


def cut_page(page: Page, view: View, cut: Cut = Cut.CLEAN) -> Iterator[tuple[Line, LineView]]:
    """A line that has only a baseline gets an outline."""
    for region in page.regions:
        region_view = view.of(region) if region.lines else view
        for line in region.lines:
            if line.baseline and not line.points:
                line.points = format_points(view.to_page(outline_on(_baseline(line, view), view.image)))
            yield line, cut_line(region_view, line, cut)


def cut_line(view: View, line: Line, cut: Cut = Cut.CLEAN) -> LineView:
    """`view` is that of the line's region. A line that is blank or off the page gives an image without pixels."""
    if not line.points:
        return _nothing(view)
    view = view.of(line)
    if line.baseline and not line.images and (turn := baseline_turn(_baseline(line, view), view.outline(line))):
        view = view.turned(view.orientation + turn, line.polygon, margin=CONTEXT)
    outline = view.outline(line)
    if line.baseline and not line.images and cut is Cut.CLEAN:
        outline = with_descenders(outline, _baseline(line, view))
    return _cut(view, outline, cut)


def cut_image(image: Gray, cut: Cut = Cut.CLEAN) -> LineView:
    """Treat an image of one line as a line of a page is treated."""
    view = View(image)
    return _cut(view, np.array(view.box.polygon, float), cut)


def tightened(image: Gray) -> Gray:
    """A clean line without its margins above and below. The columns stay where they are."""
    rows = np.flatnonzero(image.min(axis=1) < INK)
    if len(rows) < LEAST_SIDE:
        return image
    margin = round(TIGHT_MARGIN * (rows[-1] + 1 - rows[0]))
    return image[max(0, rows[0] - margin) : rows[-1] + 1 + margin]


def _baseline(line: Line, view: View) -> np.ndarray:
    return view.from_page(parse_points(line.baseline))


def _cut(view: View, outline: np.ndarray, cut: Cut) -> LineView:
    polygon = outline.round().astype(np.int32)
    box = box_around(polygon)
    thickness = min(cv2.contourArea(polygon) / max(1, box.right - box.left), view.box.bottom) or box.bottom - box.top
    grow = round(GROWTH * thickness) if cut is Cut.CLEAN else 0
    box = Box(max(0, box.left - grow), max(0, box.top - grow), box.right + grow + 1, box.bottom + grow + 1)
    view = view.cropped(box)
    if min(*view.image.shape, thickness) < LEAST_SIDE:
        return _nothing(view)
    if cut is Cut.BOX:
        return LineView(view.image, view.transform, view.orientation)
    mask: Gray = np.zeros(view.image.shape, np.uint8)
    cv2.fillPoly(mask, [polygon], (WHITE,), offset=(-box.left, -box.top))
    mask = cv2.dilate(mask, _square(2 * grow + 1))
    image = _cleaned(view.image, mask, thickness)
    if image is None:
        return _nothing(view)
    thickness = min(thickness, _text_height(image))
    lift = _bend(image, thickness)
    return _framed(view, _without_neighbours(image, mask, lift, thickness), lift, thickness)


def _nothing(view: View) -> LineView:
    return LineView(np.empty((0, 0), np.uint8), view.transform, view.orientation)


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)


def _cleaned(image: Gray, mask: Gray, thickness: float) -> Gray | None:
    """Black on even white, and white outside of the mask. None if there is no ink."""
    if _is_negative(image, mask):
        image = cv2.bitwise_not(image)
    side = int(thickness / 2) | 1
    lighting = cv2.blur(cv2.dilate(image, _square(side)), (side, side))
    image = cv2.divide(image, lighting, scale=WHITE)
    levels = _stretched_levels(cumulative_histogram(image, mask), thickness)
    return None if levels is None else cv2.max(cv2.LUT(image, levels), cv2.bitwise_not(mask))


def _stretched_levels(below: np.ndarray, thickness: float) -> np.ndarray | None:
    """A table of grays that makes ink black and paper white, from the number of pixels up to each gray."""
    pixels = below[-1]
    darkest, lightest = np.searchsorted(below, [min(thickness**2, pixels) / 100, 0.9 * pixels])
    ink = below[(darkest + lightest) // 2]
    black = np.searchsorted(below, ink / 10)
    paper, light_paper = np.searchsorted(below, [(ink + pixels) / 2, (1 - ONE_SIGMA) * ink + ONE_SIGMA * pixels])
    if paper - darkest < max(LEAST_CONTRAST, GRAIN_SIGMAS * (light_paper - paper)):
        return None
    white = paper - BLEACH * (paper - black)
    return np.rint(WHITE * np.clip((np.arange(256) - black) / max(1, white - black), 0, 1)).astype(np.uint8)


def _is_negative(image: Gray, mask: Gray) -> bool:
    """Light text on a dark ground: most of the line is dark, and so is most of its rim."""
    below = cumulative_histogram(image, mask)
    dark, middle, light = np.searchsorted(below, np.array([0.02, 0.5, 0.98]) * below[-1])
    if middle - dark >= light - middle:
        return False
    rim = mask - cv2.erode(mask, _square(3), borderValue=(0,))
    on_rim = cumulative_histogram(image, rim)
    return bool(on_rim[(dark + light) // 2] > 0.75 * on_rim[-1])


def _text_height(image: Gray) -> float:
    """A generous guess from the tallest strokes, for polygons and images with wide margins."""
    strokes = np.sort(cv2.reduce((image < INK).view(np.uint8), 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0])
    return max(LEAST_SIDE, 1.5 * strokes[-1 - np.count_nonzero(strokes) // 30])


def _bend(image: Gray, thickness: float) -> np.ndarray:
    """For each column, how far the line's middle lies below its mean: a low polynomial through the densest ink."""
    rows, width = image.shape
    ink = (image < INK).astype(np.float32)
    if not 4 * thickness < width < MAX_SIDE or not ink.any():
        return np.zeros(width, np.float32)
    count = int(width / thickness / 2) + 1
    blocks = cv2.resize(ink, (count, rows), interpolation=cv2.INTER_AREA)
    heights = np.count_nonzero(blocks, axis=0)
    lettered = _have_letters(heights, thickness)
    usual = np.median(heights[lettered])
    usable = np.flatnonzero(lettered & (heights < 1.6 * usual))  # not an initial
    thickness = min(thickness, usual)
    density = cv2.GaussianBlur(blocks[:, usable], (1, 0), 0, sigmaY=thickness / 4, borderType=cv2.BORDER_CONSTANT)
    middles, weights = density.argmax(axis=0), density.max(axis=0)
    powers = np.vander((usable + 0.5) / count, min(len(usable), 1 + min(3, max(1, len(usable) // 4))))
    trust = weights
    for _ in range(2):  # the second fit discounts capitals and descenders
        curve = np.linalg.lstsq(powers * trust[:, None], middles * trust, rcond=None)[0]
        trust = weights / (1 + ((powers @ curve - middles) / (0.06 * thickness)) ** 2)
    if _sharpness(blocks[:, usable], powers @ curve) < _sharpness(blocks[:, usable], 0 * middles):
        return np.zeros(width, np.float32)
    places = np.clip((np.arange(width) + 0.5) / width, usable[0] / count, (usable[-1] + 1) / count)
    lift = np.clip(np.polyval(curve, places), 0, rows)
    return (lift - lift.mean()).astype(np.float32)


def _have_letters(heights: np.ndarray, thickness: float) -> np.ndarray:
    """Which blocks of a line, by the rows of ink in each, are neither blank nor dot leaders."""
    return heights > DOT * min(thickness, heights.max())


def _sharpness(blocks: np.ndarray, lifts: np.ndarray) -> float:
    """How well the ink of the blocks falls into the same rows, once each is moved up."""
    rows = np.arange(len(blocks))[:, None] + np.rint(lifts.max() - lifts).astype(int)
    return float(np.square(np.bincount(rows.ravel(), blocks.ravel())).sum())


def _without_neighbours(image: Gray, mask: Gray, lift: np.ndarray, thickness: float) -> Gray:
    """Wipe out what the polygon has cut off the lines above and below. It would make the letters look small."""
    width, ink = image.shape[1], (image < INK).view(np.uint8)
    rim = ink & (mask - cv2.erode(mask, np.ones((3, 1), np.uint8), borderValue=(0,)))
    least = NEIGHBOURS_RIM * max(width, SHORT_LINE * thickness)
    if cv2.countNonZero(rim) <= least:
        return image
    ys, xs = np.divmod(np.flatnonzero(ink), width)
    rows = ys + np.rint(lift.max() - lift).astype(int)[xs]
    profile = np.bincount(rows).astype(np.float32)[:, None]
    rows -= cv2.GaussianBlur(profile, (1, 0), 0, sigmaY=thickness / 5, borderType=cv2.BORDER_CONSTANT).argmax()
    count, labels = cv2.connectedComponents(ink)
    pieces, on_rim = labels[ys, xs].astype(int), rim[ys, xs].view(bool)

    def pieces_with(pixels: np.ndarray) -> np.ndarray:
        return (np.bincount(pieces[pixels], minlength=count) > 0)[pieces]

    own, foreign = pieces_with(np.abs(rows) <= CORE * thickness), np.zeros(len(ys), bool)
    letters = np.zeros_like(ink)
    letters[ys[own], xs[own]] = 1
    loose = ~pieces_with(cv2.dilate(letters, _square(2 * round(ACCENT_GAP * thickness) + 1))[ys, xs].view(bool))
    for outwards in (-rows, rows):
        edge = on_rim & (outwards > 0)
        if np.count_nonzero(edge & loose) > least:
            severed = pieces_with(edge)
            foreign |= severed & ~own
            whole = outwards[~loose & ~severed]
            if 2 * len(whole) > np.count_nonzero(own) and width > SHORT_LINE * thickness:
                foreign |= outwards > whole.max() + GROWTH * thickness  # specks, and what has grown into a letter
    wiped = np.zeros_like(ink)
    wiped[ys[foreign], xs[foreign]] = WHITE
    return cv2.max(image, cv2.dilate(wiped, _square(3)))


def _framed(view: View, image: Gray, lift: np.ndarray, thickness: float) -> LineView:
    """Straighten, trim to the ink and add the margins."""
    reach = int(np.ceil(np.abs(lift).max()))
    if reach:
        rows = np.arange(-reach, len(image) + reach, dtype=np.float32)[:, None] + lift
        columns = np.tile(np.arange(len(lift), dtype=np.float32), (len(rows), 1))
        image = cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderValue=(WHITE,))
    ink = image < INK
    if not ink.any():
        return _nothing(view)
    left, top, width, height = _frame(ink, thickness)
    shortness = max(0, 1 - width / height / SHORT_LINE)
    pad_x, pad_y = map(round, (MARGINS + shortness * SHORT_MARGINS) * height)
    image = cv2.copyMakeBorder(image, pad_y, pad_y, pad_x, pad_x, cv2.BORDER_CONSTANT, value=(WHITE,))
    image = image[top : top + height + 2 * pad_y, left : left + width + 2 * pad_x]
    shift = np.array([[1, 0, pad_x - left], [0, 1, pad_y + reach - top], [0, 0, 1]])
    lift = lift[np.clip(np.arange(left - pad_x, left + width + pad_x), 0, len(lift) - 1)]
    return LineView(image, shift @ view.transform, view.orientation, lift=lift)


def _frame(ink: np.ndarray, thickness: float) -> tuple[int, int, int, int]:
    """Left, top, width and height of the ink, less what reaches far beyond most of the line, as an initial does."""
    left, top, width, height = cv2.boundingRect(ink.view(np.uint8))
    blocks = np.logical_or.reduceat(ink, np.arange(left, left + width, round(thickness)), axis=1)
    shares = np.count_nonzero(blocks[:, _have_letters(np.count_nonzero(blocks, axis=0), thickness)], axis=1)
    bulk = np.flatnonzero(4 * shares >= shares.max())
    reach = round(REACH * (bulk[-1] - bulk[0] + 1))
    top, bottom = max(top, int(bulk[0]) - reach), min(top + height, int(bulk[-1]) + 1 + reach)
    return left, top, width, bottom - top
