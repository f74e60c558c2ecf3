"""Image files of any mode to gray arrays, and back.

Pillow decodes them, as it does for OCR-D core, so both see the same pixels at the same coordinates.
"""

import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import TypeAlias

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ocrd_eval.errors import InputError
from ocrd_eval.files import write_atomically

Gray: TypeAlias = np.ndarray  # rows of uint8; OpenCV's own annotations allow nothing narrower

MAX_PIXELS = 600_000_000  # a broadsheet page at 600 dpi has 250 million
PNG_HEADER, METRES_PER_INCH = 33, 0.0254
EXIF_TURNS = {3: 180, 6: 90, 8: 270}

_limit_lock, _readers, _hosts_limit = Lock(), 0, Image.MAX_IMAGE_PIXELS


def too_large(path: Path | str) -> InputError:
    return InputError(f"{path} has more than {MAX_PIXELS:,} pixels on a page. Scale it down or split it.")


@contextmanager
def large_images() -> Iterator[None]:
    """Pillow's limit would refuse that broadsheet. It belongs to the host process, so it is raised only meanwhile."""
    global _readers, _hosts_limit
    with _limit_lock:
        if not _readers:
            _hosts_limit = Image.MAX_IMAGE_PIXELS
            Image.MAX_IMAGE_PIXELS = _hosts_limit and max(_hosts_limit, MAX_PIXELS)
        _readers += 1
    try:
        yield
    finally:
        with _limit_lock:
            _readers -= 1
            if not _readers:
                Image.MAX_IMAGE_PIXELS = _hosts_limit


@contextmanager
def opened(path: Path, frame: int = 0) -> Iterator[Image.Image]:
    """The file with only its header read. Whatever goes wrong in reading the rest names the file."""
    try:
        with large_images(), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about size, which is checked here, and about odd metadata
            # Given a name, Pillow maps an uncompressed TIFF into memory, and scrambles it if it is tagged as turned.
            with path.open("rb") as file, Image.open(file) as image:
                if frame:
                    image.seek(frame)
                if image.width * image.height > MAX_PIXELS:
                    raise too_large(path)
                yield image
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large(path) from None
    except FileNotFoundError:
        raise InputError(f"The image {path} is missing. Restore it, or correct its name.") from None
    except MemoryError:
        raise InputError(f"{path} does not fit into memory. Scale it down, or run fewer jobs at once.") from None
    except UnidentifiedImageError:
        raise InputError(f"{path} cannot be read as an image. Give a TIFF, PNG, JPEG or JPEG 2000 file.") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise InputError(f"{path} cannot be read as an image ({error}). Replace it with a whole copy.") from None


def load_gray(path: Path, frame: int = 0) -> Gray:
    with opened(path, frame) as image:
        return to_gray(image)


def gray_of(image: Image.Image | np.ndarray) -> Gray:
    """An image that a program holds, as a viewer shows it. An array has rows of gray, RGB or RGBA pixels."""
    if isinstance(image, np.ndarray):
        image = image[..., 0] if image.shape[2:] == (1,) else image
        if image.ndim < 2 or image.shape[2:] not in ((), (3,), (4,)) or image.dtype.kind not in "biuf":
            raise InputError(f"An array of {image.dtype} and the shape {image.shape} is no gray, RGB or RGBA image.")
        if image.size and image.dtype != np.uint8:
            image = _to_8_bits(np.nan_to_num(image))
        image = Image.fromarray(image.astype(np.uint8, copy=False))
    if not 0 < image.width * image.height <= MAX_PIXELS:
        raise too_large("The image") if image.width * image.height else InputError("The image has no pixels.")
    with large_images():
        return to_gray(ImageOps.exif_transpose(image))  # a copy, so the caller's image stays as it is


def image_size(path: Path) -> tuple[int, int]:
    with opened(path) as image:
        return image.size


def exif_turn(path: Path) -> int:
    """Degrees clockwise by which a viewer turns the pixels of `load_gray`. Pillow itself turns those of a TIFF."""
    with opened(path) as image:
        if image.format == "TIFF" or "exif" not in image.info:
            return 0
        return EXIF_TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1), 0)


def to_gray(image: Image.Image) -> Gray:
    if image.mode.startswith(("I", "F")):
        return _to_8_bits(np.asarray(image))
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if image.has_transparency_data:
        gray, alpha = image.convert("RGBA").convert("LA").split()
        return np.asarray(Image.composite(gray, Image.new("L", image.size, 255), alpha))
    image.draft("L", image.size)  # lets a JPEG skip its colour channels
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _to_8_bits(samples: np.ndarray) -> Gray:
    """Scanners put 10, 12 or 14 bits into 16, so the brightest sample says how many are in use."""
    brightest = float(samples.max())
    white = 1 if brightest <= 1 else 2 ** max(8, int(brightest).bit_length()) - 1
    scaled = samples * np.float32(255 / white)
    return np.clip(scaled.round(out=scaled), 0, 255, out=scaled).astype(np.uint8)


def save_png(image: Gray, path: Path, bilevel: bool = False, dpi: float | None = None) -> None:
    import cv2

    _, encoded = cv2.imencode(".png", image, [cv2.IMWRITE_PNG_BILEVEL, 1] if bilevel else [])
    content = encoded.tobytes()
    if dpi:  # OpenCV writes no resolution, and Pillow takes several times as long
        chunk = struct.pack(">4sIIB", b"pHYs", *[round(dpi / METRES_PER_INCH)] * 2, 1)
        chunk = struct.pack(">I13sI", len(chunk) - 4, chunk, zlib.crc32(chunk))
        content = content[:PNG_HEADER] + chunk + content[PNG_HEADER:]
    write_atomically(path, content)
