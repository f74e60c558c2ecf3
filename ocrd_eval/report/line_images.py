"""Small pictures of a page's lines, as data URLs."""

from __future__ import annotations

import os
from base64 import b64encode
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.document import Box, Page
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.result import PageView
from ocrd_eval.formats import read_page
from ocrd_eval.imaging.names import possible_line_images

if TYPE_CHECKING:
    from ocrd_eval.imaging.view import View

MAX_HEIGHT = 60  # lines are reduced to fit this, by a whole factor
MARGIN = 3
QUALITY = 50


def line_images(view: PageView) -> dict[str, str]:
    """By line id. InputError says why there are none."""
    source = Path(view.source)
    if not view.source:
        return {}
    page = read_page(source, encoding="latin-1")  # only ids and coordinates are used
    if not any(line.points for line in page.lines):
        return _image_beside(source, view.lines[0][1]) if len(view.lines) == 1 else {}
    folder = _find_image(
        page, [Path(view.image_folder)] * bool(view.image_folder) + [source.parent, source.resolve().parent.parent]
    )

    from ocrd_eval.imaging.view import box_around, page_view

    whole = page_view(page, folder)
    wanted = {line_id for _, line_id in view.lines if line_id}
    images = {}
    for region in page.regions:
        lines = [line for line in region.lines if line.id in wanted and line.points]
        upright = whole.of(region) if lines else whole
        for line in lines:
            near = upright.of(line)
            left, top, right, bottom = box_around(near.outline(line))
            cut = near.cropped(Box(left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN))
            if cut.image.size:
                images[line.id] = _data_url(cut)
    return images


def _find_image(page: Page, folders: list[Path]) -> Path:
    """The folder where the page's file names start."""
    from ocrd_eval.imaging.load import image_folder

    for folder in folders if page.images else ():
        if (folder / page.images[-1].filename).is_file():
            return folder
    page.images = ()
    if found := image_folder(page, folders):
        return found
    raise InputError(f"the image {page.image_filename} was not found." if page.image_filename else "no image is named.")


def _image_beside(text_file: Path, line_id: str) -> dict[str, str]:
    stem = str(text_file.with_suffix("")).removesuffix(".gt")
    path = next(filter(os.path.isfile, possible_line_images(stem)), None)
    if not path:
        return {}

    from ocrd_eval.imaging.load import load_gray
    from ocrd_eval.imaging.view import View

    return {line_id: _data_url(View(load_gray(Path(path))))}


def _data_url(line: View) -> str:
    import cv2

    small = line.reduced(ceil(min(line.image.shape) / MAX_HEIGHT))
    _, encoded = cv2.imencode(".jpg", small.image, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])
    return "data:image/jpeg;base64," + b64encode(encoded.tobytes()).decode()
