"""The pages inside a multi-page TIFF or a PDF."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags

from ocrd_eval.errors import InputError
from ocrd_eval.imaging.load import MAX_PIXELS, Gray, exif_turn, load_gray, opened, save_png, too_large

TYPESET_DPI = 300  # for a PDF page that is not just a scan
POINTS_PER_INCH = 72
THUMBNAIL_OR_MASK = 0b101  # bits of a TIFF frame's NewSubfileType


def count_pages(path: Path) -> int:
    if _is_pdf(path):
        with _pdf(path) as pdf:
            return len(pdf)
    return len(_page_frames(path))


def extract_page(path: Path, index: int, target: Path) -> None:
    """Writes a page, counted from 0, as a gray PNG, turned as a viewer shows it."""
    if _is_pdf(path):
        save_png(_rendered(path, index), target)
    else:
        save_png(np.rot90(load_gray(path, _page_frames(path)[index]), -exif_turn(path) // 90), target)


def _page_frames(path: Path) -> list[int]:
    """Only a TIFF has pages, and of its frames not the thumbnails, pyramid levels and masks."""
    with opened(path):  # names a file that is missing
        status = path.stat()
    return _frames_of_version(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1024)  # else each page of a file would walk through all the others
def _frames_of_version(path: Path, changed: int, size: int) -> list[int]:
    with opened(path) as image:
        frames = []
        for frame in range(getattr(image, "n_frames", 1) if image.format == "TIFF" else 0):
            image.seek(frame)
            if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & THUMBNAIL_OR_MASK:
                frames.append(frame)
        return frames or [0]


def _is_pdf(path: Path) -> bool:
    return path.suffix.lower() == ".pdf"


@contextmanager
def _pdf(path: Path) -> Iterator[Any]:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(path)) as pdf:
            yield pdf
    except (pypdfium2.PdfiumError, FileNotFoundError) as error:
        raise InputError(f"{path} cannot be read as a PDF ({error}). Give a whole copy without a password.") from None


def _rendered(path: Path, index: int) -> Gray:
    with _pdf(path) as pdf:
        page = pdf[index]
        scale = _pixels_per_point(page)
        if page.get_width() * page.get_height() * scale**2 > MAX_PIXELS:
            raise too_large(path)
        # PDFium rounds the size up, and one pixel more would blur the whole scan.
        return np.array(page.render(scale * (1 - 1e-6), grayscale=True).to_pil().convert("L"))


def _pixels_per_point(page: Any) -> float:
    """The resolution of the sharpest large image, so that a scan keeps its own pixels."""
    from pypdfium2 import raw

    large = page.get_width() * page.get_height() / 20
    scans, typeset = [], False
    for item in page.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_TEXT:
            typeset |= raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE and (area := _area(item)) >= large:
            scans.append(math.sqrt(math.prod(item.get_px_size()) / area))
    return max([*scans, TYPESET_DPI / POINTS_PER_INCH] if typeset or not scans else scans)


def _area(item: Any) -> float:
    """In square points. An image is a unit square, stretched by its own matrix and those of the forms around it."""
    matrix = item.get_matrix()
    return abs(matrix.a * matrix.d - matrix.b * matrix.c) * (_area(item.container) if item.container else 1)
