"""What a page, region or line looks like, with the way back to PAGE's coordinates."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ocrd_eval.document import Box, DerivedImage, Page, Point, Region, Segment, parse_points
from ocrd_eval.errors import InputError
from ocrd_eval.imaging.load import Gray, exif_turn, load_gray
from ocrd_eval.imaging.placement import find_placement

MAX_SIDE = 32_000  # OpenCV and Tesseract count pixels in 16 bits
CONTEXT = 16  # pixels kept around a turned region, as lines are cut with a margin
ROUNDING = 3  # pixels by which other tools' crops may differ from ours
GEOMETRIC = {"cropped", "deskewed", "rotated-90", "rotated-180", "rotated-270"}


@dataclass(frozen=True)
class View:
    """A gray image and the affine map from page coordinates into it. Treat the image as read-only."""

    image: Gray
    transform: np.ndarray = field(default_factory=lambda: np.eye(3))
    orientation: float = 0.0  # degrees clockwise that it is turned against the page's own image
    features: tuple[str, ...] = ()  # such as "binarized"; none about geometry
    folder: Path = Path()  # where the names of derived images start
    owner: Segment | None = None  # the segment whose own derived image this is
    limit: Sequence[Point] = ()  # in a page's view: its Border, or else its corners
    found: list[Any] = field(default_factory=list, init=False, repr=False)  # on it; a changed copy starts anew

    @property
    def box(self) -> Box:
        return Box(0, 0, self.image.shape[1], self.image.shape[0])

    @property
    def corners(self) -> np.ndarray:
        """The image's corners on the page."""
        return self.to_page(self.box.polygon)

    def from_page(self, points: ArrayLike) -> np.ndarray:
        return _mapped(self.transform, points)

    def to_page(self, points: ArrayLike) -> np.ndarray:
        return _mapped(self._inverse, points)

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.inv(self.transform)

    def outline(self, segment: Segment) -> np.ndarray:
        """Where the segment lies in the image. It fills its own derived image, which may be dewarped."""
        return np.array(self.box.polygon, float) if segment is self.owner else self.from_page(segment.polygon)

    def of(self, segment: Segment) -> View:
        """The view that shows a region or line upright and at its best. Mostly that is this one, uncut."""
        if not segment.points:
            return self
        orientation = segment.orientation if isinstance(segment, Region) else None
        wanted = self.orientation if orientation is None else orientation
        view = self
        if segment.images:
            derived = _best(segment.images)
            turned = self.orientation + _turn_done(derived, wanted - self.orientation)
            view = replace(_derived_view(derived, segment.polygon, turned, self.folder), owner=segment)
        if _same_angle(wanted, view.orientation):
            return view
        return view.turned(wanted, segment.polygon, margin=0 if segment.images else CONTEXT)

    def cropped(self, box: Box) -> View:
        """The part of the image inside a box of its own coordinates, without a copy."""
        left, top = max(0, box.left), max(0, box.top)
        image = self.image[top : max(top, box.bottom), left : max(left, box.right)]
        return replace(self, image=image, transform=_shift(-left, -top) @ self.transform, owner=None)

    def resized(self, factor: float) -> View:
        width, height = (max(1, round(side * factor)) for side in self.box[2:])
        image = cv2.resize(self.image, (width, height), interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)
        scale = np.diag([width / self.box.right, height / self.box.bottom, 1])
        return replace(self, image=image, transform=scale @ self.transform)

    def reduced(self, step: int) -> View:
        """Smaller by a whole factor, which is many times faster than by any other."""
        step = min(step, *self.image.shape)
        if step <= 1:
            return self
        return self.cropped(Box(0, 0, *(side - side % step for side in self.box[2:]))).resized(1 / step)

    def turned(self, orientation: float, polygon: ArrayLike, margin: int = 0, fill: int | None = None) -> View:
        """The box around a polygon of the page, seen at another orientation. `fill` defaults to paper."""
        step = _rotation(orientation - self.orientation)
        box = box_around(_mapped(step @ self.transform, polygon))
        step = _shift(margin - box.left, margin - box.top) @ step
        size = (max(1, box.right - box.left) + 2 * margin, max(1, box.bottom - box.top) + 2 * margin)
        if max(size) > MAX_SIDE * math.sqrt(2):
            raise InputError("A polygon lies far outside of the page's image. Correct its coordinates.")
        centres = _shift(-0.5, -0.5) @ step @ _shift(0.5, 0.5)  # OpenCV counts from the middle of a pixel
        exact = _same_angle((orientation - self.orientation) * 4, 0)
        flags = cv2.INTER_NEAREST if exact else cv2.INTER_LINEAR
        fill = paper_level(self.image) if fill is None else fill
        image = cv2.warpAffine(self.image, centres[:2], size, flags=flags, borderValue=(fill,))
        return replace(self, image=image, transform=step @ self.transform, orientation=orientation, owner=None)

    def inside(self, polygon: ArrayLike, holes: Sequence[ArrayLike] = ()) -> View:
        """The box around a polygon of the page, with blank paper outside of the polygon and in the holes."""
        view = self.cropped(box_around(self.from_page(polygon)))
        if not view.image.size:
            return view
        outside = np.ones_like(view.image)
        for shape, value in [(polygon, 0), *((hole, 1) for hole in holes)]:
            cv2.fillPoly(outside, [view.from_page(shape).round().astype(np.int32)], (value,))
        if not outside.any():
            return view
        return replace(view, image=np.where(outside, np.uint8(paper_level(view.image)), view.image))


def page_view(page: Page, folder: Path) -> View:
    """The page's best image, inside its Border and upright. File names start at `folder`."""
    wanted = page.orientation or 0.0
    border = parse_points(page.border)
    if page.images:
        derived = _best(page.images)
        shown = border if border and "cropped" in derived.features else Box(0, 0, page.width, page.height).polygon
        view = _derived_view(derived, shown, _turn_done(derived, wanted), folder)
    else:
        view = _original_view(page, folder)
        shown = view.corners.round().tolist()
        if page.orientation is None and not page.regions and view.box[2:] == (page.width, page.height):
            wanted = exif_turn(folder / page.image_filename)
    if not _same_angle(wanted, view.orientation):
        view = view.turned(wanted, border or shown)
    if border and (inside := view.inside(border)).image.size:
        view = inside
    return replace(view, limit=border or Box(0, 0, page.width, page.height).polygon if page.width else ())


def box_around(points: np.ndarray) -> Box:
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    return Box(round(left), round(top), round(right), round(bottom))


def rotated(points: ArrayLike, clockwise: float) -> np.ndarray:
    return _mapped(_rotation(clockwise), points)


def cumulative_histogram(image: Gray, mask: Gray | None = None) -> np.ndarray:
    return np.cumsum(cv2.calcHist([image], [0], mask, [256], [0, 256]), dtype=float)


def gray_below(image: Gray, share: float, mask: Gray | None = None) -> int:
    """The gray that this share of the pixels does not pass. Counting them is far faster than sorting."""
    below = cumulative_histogram(image, mask)
    return int(np.searchsorted(below, share * below[-1]))


def paper_level(image: Gray) -> int:
    step = max(1, min(image.shape) // 32)
    return int(np.median(image[::step, ::step]))


def split_orientation(orientation: float) -> tuple[int, float]:
    """OCR-D's two parts of an orientation: the N of the feature `rotated-N`, and the skew, clockwise."""
    turn = int((45 - orientation) % 360 // 90 * 90)
    return turn, (orientation + turn + 180) % 360 - 180


def _original_view(page: Page, folder: Path) -> View:
    path = folder / page.image_filename
    image = _load_page_image(path)
    height, width = image.shape
    if width != height and (page.width, page.height) == (height, width) and exif_turn(path) % 180:
        # Editors that obey EXIF draw on the turned image, and say so by its size.
        return View(np.ascontiguousarray(np.rot90(image, -exif_turn(path) // 90)), folder=folder)
    if not page.width or not page.height or math.isclose(page.height / page.width, height / width, rel_tol=0.01):
        return View(image, _fitting(image, page.width, page.height), folder=folder)
    if (transform := find_placement(page, image)) is None:
        raise InputError(
            f"The page's outlines were drawn on an image of {page.width} x {page.height} pixels, and do not fit "
            f"{path}, which has {width} x {height}. Give the image that they were drawn on."
        )
    return View(image, transform, folder=folder)


def _derived_view(derived: DerivedImage, polygon: ArrayLike, orientation: float, folder: Path) -> View:
    """In whatever order an image was cropped and turned, it ends as the box around the turned polygon."""
    image = _load_page_image(folder / derived.filename)
    rotation = _rotation(orientation)
    box = box_around(_mapped(rotation, polygon))
    transform = _fitting(image, box.right - box.left, box.bottom - box.top) @ _shift(-box.left, -box.top) @ rotation
    features = tuple(feature for feature in derived.features if feature and feature not in GEOMETRIC)
    return View(image, transform, orientation, features, folder)


def _load_page_image(path: Path) -> Gray:
    image = load_gray(path)
    if max(image.shape) > MAX_SIDE:
        raise InputError(f"{path} is more than {MAX_SIDE:,} pixels wide or high. Scale it down or split it.")
    return image


def _fitting(image: Gray, width: int, height: int) -> np.ndarray:
    """The scale of an image that stands for an area of another size, beyond rounding."""
    sides = zip(image.shape[::-1], (width, height), strict=True)
    return np.diag([*(real / given if given and abs(real - given) > ROUNDING else 1.0 for real, given in sides), 1.0])


def _best(images: Sequence[DerivedImage]) -> DerivedImage:
    """Core's choice: the last of those with the most features that it cannot add by itself."""
    return max(reversed(images), key=lambda image: len(set(image.features) - GEOMETRIC - {""}))


def _turn_done(image: DerivedImage, orientation: float) -> float:
    turn, skew = split_orientation(orientation)
    return skew * ("deskewed" in image.features) - turn * (f"rotated-{turn}" in image.features)


def _same_angle(one: float, other: float) -> bool:
    return abs((one - other + 180) % 360 - 180) < 0.005


def _rotation(clockwise: float) -> np.ndarray:
    cos, sin = math.cos(math.radians(clockwise)), math.sin(math.radians(clockwise))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def _mapped(transform: np.ndarray, points: ArrayLike) -> np.ndarray:
    return np.asarray(points, float) @ transform[:2, :2].T + transform[:2, 2]
