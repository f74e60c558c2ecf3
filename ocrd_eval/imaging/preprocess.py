"""From a raw scan to a cropped, upright page."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ocrd_eval.document import Box, Page, Zone, format_points, parse_points
from ocrd_eval.imaging.border import find_border
from ocrd_eval.imaging.ink import Ink, binarized, sketch
from ocrd_eval.imaging.marks import box_of
from ocrd_eval.imaging.orientation import upright
from ocrd_eval.imaging.view import GEOMETRIC, View, split_orientation

LEAST_CUT_OFF = 20  # letters; the edges of the sheets below look like a few


class Preprocessed(NamedTuple):
    page: Page
    view: View  # its image is the one to record as AlternativeImage
    features: tuple[str, ...]


def preprocess(
    page: Page, view: View, crop: bool = True, deskew: bool = True, binarize: bool = False, ink: Ink | None = None
) -> Preprocessed:
    """Sets Border and orientation, and makes the image that OCR-D core would derive from them."""
    orientation, border = view.orientation, page.border
    if crop or deskew:
        ink = ink or upright(sketch(view))
        orientation = ink.view.orientation if deskew else orientation
        border = _border(page, ink) if crop else border
    orientation = round((orientation + 180) % 360 - 180, 2)
    changed = replace(page, border=border, orientation=orientation if deskew or orientation else page.orientation)
    if border != page.border or orientation != (page.orientation or 0):
        # Core would place these by the new Border and orientation, and so at the wrong place.
        changed.images = [image for image in page.images if not GEOMETRIC.intersection(image.features)]

    polygon = parse_points(border) or Box(0, 0, page.width, page.height).polygon
    view = replace(view.turned(orientation, polygon).inside(polygon), limit=polygon)
    if binarize and "binarized" not in view.features:
        view = replace(view, image=binarized(view), features=(*view.features, "binarized"))
    elif "binarized" in view.features:  # turning has blurred it
        view = replace(view, image=cv2.compare(view.image, np.array(127.0), cv2.CMP_GT))
    turn, skew = split_orientation(orientation)
    done = {"cropped": border, f"rotated-{turn}": turn, "deskewed": deskew or skew}
    return Preprocessed(changed, view, (*(name for name in done if done[name]), *view.features))


def straightened(page: Page, view: View, latin: bool = False) -> tuple[Page, View]:
    """For reading at once. Text that is cut off stays as noise, and OCR-D wants the Border around every region."""
    ink = upright(sketch(view), latin)
    page, view, _ = preprocess(page, view, ink=ink)
    if not page.regions and (cut_off := _cut_off(page, ink)):
        corners = np.array([corner for points in (page.border, *cut_off) for corner in parse_points(points)], np.int32)
        page.border = format_points(cv2.convexHull(corners)[:, 0].tolist())
        page.zones = page.zones + [Zone(f"cut_off{n}", points=each, kind="Noise") for n, each in enumerate(cut_off, 1)]
    return page, view


def _cut_off(page: Page, ink: Ink) -> list[str]:
    """The outlines of text beside the Border, such as a strip of the facing page."""
    corners = ink.view.from_page(parse_points(page.border))
    letters = ink.boxes[np.unique(ink.pairs)]
    sides = np.hstack([letters[:, 2:] <= corners.min(axis=0), letters[:, :2] >= corners.max(axis=0)]).T
    return [_on_page(box_of(letters[side]), page, ink) for side in sides if side.sum() >= LEAST_CUT_OFF]


def _border(page: Page, ink: Ink) -> str:
    """The page's outline inside the image. It holds all regions that the page has already."""
    box = np.array(find_border(ink).polygon)
    held = [ink.view.from_page(region.polygon) for region in page.regions if region.points]
    points = np.vstack([box, *held])
    return _on_page(Box(*points.min(axis=0), *points.max(axis=0)), page, ink)


def _on_page(box: Box, page: Page, ink: Ink) -> str:
    found = ink.view.to_page(box.polygon)
    image = Box(0, 0, page.width, page.height).polygon
    _, common = cv2.intersectConvexConvex(np.array(found, np.float32), np.array(image, np.float32))
    corners = [] if common is None else cv2.convexHull(common.round().astype(np.int32))[:, 0].tolist()
    return format_points(corners if len(corners) >= 4 else image)
