"""Image files of any mode to gray arrays, and back.

Pillow decodes them, as it does for OCR-D core, so both see the same pixels at the same coordinates.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.files import write_atomically
from ocrd_eval.imaging.names import image_places

Gray: TypeAlias = np.ndarray  # rows of uint8; OpenCV's own annotations allow nothing narrower

MAX_PIXELS = 600_000_000  # a broadsheet page at 600 dpi has 250 million
EXIF_TURNS = {3: 180, 6: 90, 8: 270}

if Image.MAX_IMAGE_PIXELS:  # Pillow's own limit would refuse that broadsheet
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def too_large(path: Path) -> InputError:
    return InputError(f"{path} has more than {MAX_PIXELS:,} pixels on a page. Scale it down or split it.")


@contextmanager
def opened(path: Path, frame: int = 0) -> Iterator[Image.Image]:
    """The file with only its header read. Whatever goes wrong in reading the rest names the file."""
    try:
        with warnings.catch_warnings():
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


def image_folder(page: Page, folders: Sequence[Path]) -> Path | None:
    """The folder that has the page's image, whose name is set to match."""
    folder, page.image_filename = next(image_places(page.image_filename, folders), (None, page.image_filename))
    return folder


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


def save_png(image: Gray, path: Path, bilevel: bool = False) -> None:
    import cv2

    _, encoded = cv2.imencode(".png", image, [cv2.IMWRITE_PNG_BILEVEL, 1] if bilevel else [])
    write_atomically(path, encoded.tobytes())
