"""The pages inside a multi-page TIFF or a PDF."""

import math
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from itertools import accumulate, count
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags

from ocrd_eval.errors import InputError
from ocrd_eval.imaging.load import MAX_PIXELS, Gray, exif_turn, opened, save_png, to_gray, too_large

TYPESET_DPI = 300  # for a PDF page that is not just a scan
POINTS_PER_INCH = 72
MOST_DPI = 100_000  # a file that claims more is wrong
LARGE_SHARE = 1 / 20  # of a page; a sharper picture that covers less is a logo or a stamp
CUT_DIRECTORY = "Corrupt EXIF data|Truncated File Read"  # Pillow only warns where a TIFF's list of pages breaks off
THUMBNAIL_OR_MASK = 0b101  # bits of a TIFF frame's NewSubfileType


def count_pages(path: Path) -> int:
    if _is_pdf(path):
        with _pdf(path) as pdf:
            return len(pdf)
    return len(page_frames(path))


def extract_page(path: Path, index: int, target: Path) -> None:
    """Writes a page, counted from 0, as a gray PNG with its resolution, turned as a viewer shows it."""
    image, dpi = load_page(path, index)
    save_png(image, target, dpi=dpi)


def load_page(path: Path, index: int) -> tuple[Gray, float | None]:
    """The pixels, and how many of them go to an inch."""
    if _is_pdf(path):
        return _rendered(path, index)
    with opened(path, page_frame(path, index)) as image:
        dpi = float(image.info.get("dpi", [0])[0])
        gray = to_gray(image)
    return np.rot90(gray, -exif_turn(path) // 90), dpi if 1 < dpi < MOST_DPI else None


def page_frame(path: Path, index: int) -> int:
    if (frame := page_frames(path)[index]) is None:
        raise InputError(f"{path} breaks off at page {index + 1}. Replace it with a whole copy.")
    return frame


def page_frames(path: Path) -> list[int | None]:
    """Only a TIFF has pages, and of its frames not the thumbnails, pyramid levels and masks. None is a cut end."""
    with opened(path):  # names a file that is missing
        status = path.stat()
    return _frames_of_version(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1024)  # else each page of a file would walk through all the others
def _frames_of_version(path: Path, changed: int, size: int) -> list[int | None]:
    frames: list[int | None] = []
    with opened(path) as image:
        for frame in count() if image.format == "TIFF" else ():
            try:
                with warnings.catch_warnings():
                    warnings.filterwarnings("error", CUT_DIRECTORY)
                    image.seek(frame)
            except EOFError:
                break
            except (UserWarning, OSError, ValueError, SyntaxError, TypeError, KeyError):
                return [*frames, None]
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


def _rendered(path: Path, index: int) -> tuple[Gray, float]:
    with _pdf(path) as pdf:
        page = pdf[index]
        scale = _pixels_per_point(page, _mask_pixels(path, path.stat().st_mtime_ns))
        if page.get_width() * page.get_height() * scale**2 > MAX_PIXELS:
            raise too_large(path)
        # PDFium rounds the size up, and one pixel more would blur the whole scan.
        image = page.render(scale * (1 - 1e-6), grayscale=True).to_pil().convert("L")
        return np.array(image), scale * POINTS_PER_INCH


@lru_cache(maxsize=1)
def _mask_pixels(path: Path, changed: int) -> dict[tuple[int, int], int]:
    """By the size of an image, the pixels of its mask, which PDFium does not tell.

    With mixed raster content (MRC), the letters are in a sharp mask over coarse layers of colour.
    """
    import pikepdf

    pixels: dict[tuple[int, int], int] = {}
    with suppress(pikepdf.PdfError), pikepdf.open(path) as pdf:  # PDFium reads some files that are beyond repair
        for image in (item for item in pdf.objects if isinstance(item, pikepdf.Stream)):
            for mask in (image.get("/Mask"), image.get("/SMask")):
                if isinstance(mask, pikepdf.Stream):
                    size, own = ((int(it.get("/Width", 0)), int(it.get("/Height", 0))) for it in (image, mask))
                    pixels[size] = max(pixels.get(size, 0), math.prod(own))
    return pixels


def _pixels_per_point(page: Any, mask_pixels: dict[tuple[int, int], int]) -> float:
    """The highest resolution that much of the page has, so that a scan keeps its own pixels, also if cut in pieces."""
    from pypdfium2 import raw

    images, typeset = [], False
    for item in page.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_TEXT:
            typeset |= raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE and (area := _area(item)):
            size = item.get_px_size()
            images.append((math.sqrt(max(math.prod(size), mask_pixels.get(size, 0)) / area), area))
    images.sort(reverse=True)
    covered, large = accumulate(area for _, area in images), LARGE_SHARE * page.get_width() * page.get_height()
    scan = next((scale for (scale, _), area in zip(images, covered, strict=True) if area >= large), 0)
    return max(scan, TYPESET_DPI / POINTS_PER_INCH) if typeset or not scan else scan


def _area(item: Any) -> float:
    """In square points. An image is a unit square, stretched by its own matrix and those of the forms around it."""
    matrix = item.get_matrix()
    return abs(matrix.a * matrix.d - matrix.b * matrix.c) * (_area(item.container) if item.container else 1)
