"""Whole pages with their true text, by kind of material. The layout model learned from none of them."""

from pathlib import Path
from typing import NamedTuple

import cv2
from harness import CLONES, DATA, WORK, books
from PIL import Image

from ocrd_eval.evaluation.rates import count_errors
from ocrd_eval.formats import read_page, read_text
from ocrd_eval.imaging.load import load_gray
from ocrd_eval.normalization import load_profile

GERMAN_PRINT = DATA / "tesseract-models" / "german_print.traineddata"
FOLDED = "ocrd-level1+dashes+quotes"


class Scan(NamedTuple):
    image: Path
    truth: Path

    def errors(self, text: str) -> tuple[int, int]:
        """The errors of a reading, and the length of the truth."""
        return count_errors(read_text(self.truth), text, load_profile(FOLDED))


def book_scans(part: str) -> list[Scan]:
    truths = [(book, path) for book in books(part) for path in sorted(book.glob("OCR-D-GT-PAGE/*.xml"))[:4]]
    return [Scan(book / read_page(path).image_filename, path) for book, path in truths]


def bitonal(scan: Scan) -> Scan:
    """As a scanner with one threshold for the whole page gives it."""
    path = WORK / "bitonal" / f"{scan.image.parents[1].name}.tif"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        gray = load_gray(scan.image)
        middle = gray[len(gray) // 4 : -len(gray) // 4, gray.shape[1] // 4 : -gray.shape[1] // 4]
        Image.fromarray(gray > cv2.threshold(middle, 0, 255, cv2.THRESH_OTSU)[0]).save(path, compression="group4")
    return scan._replace(image=path)


def materials(part: str = "held-out") -> dict[str, list[Scan]]:
    """Settings were chosen on the part `tuning`, which has every other page outside of the early books."""

    def half(folder: Path, pattern: str) -> list[Scan]:
        scans = [Scan(path, path.with_suffix(".xml")) for path in sorted(folder.rglob(pattern))]
        scans = [scan for scan in scans if scan.truth.exists()][part == "held-out" :: 2]
        return [scan for scan in scans if read_text(scan.truth).strip()]  # some were never transcribed

    columns = DATA / "columns"
    magazine = [Scan(columns / "magazine.tif", columns / "magazine.gt.txt")] if part == "held-out" else []
    return {
        "early books": book_scans(part),
        "newspapers": half(columns, "*.jpg"),
        "French books": half(CLONES / "PSL-Chartes-HTR-Students+TNAH-2021-Expositions_Universelles", "*.png"),
        "English books": half(CLONES / "FoNDUE-HTR+FONDUE-EN-PRINT-20", "*.png"),
        "bitonal scans": magazine + [bitonal(scan) for scan in book_scans(part)[1:36:4]],
    }
