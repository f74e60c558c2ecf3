"""A page's scan and layout in the form that `scan.js` shows, in the report and in `review`."""

from __future__ import annotations

import math
import os
import re
from base64 import b64encode
from bisect import bisect_right
from io import BytesIO
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from ocrd_eval.document import Box, Line, Page, Region, Word, parse_points
from ocrd_eval.formats import read_page
from ocrd_eval.formats.levels import best_text
from ocrd_eval.imaging.names import possible_line_images
from ocrd_eval.inputs.images import locate_images

DOUBTFUL = 0.8  # below this confidence, about every second word is wrong
LINE_HEIGHT = 60  # pixels; in a report, scans are reduced by a whole factor until their usual line is no higher
LONGEST_SIDE = 2000  # the same for a scan without lines
REPORT_QUALITY = 40  # of JPEG; at less, thin strokes blur
SIDEWAYS = 2  # a line this many times as high as wide is no initial, but lies on its side


class Scan(NamedTuple):
    path: Path
    extent: tuple[int, int]  # its width and height in the page's coordinates
    turn: int = 0  # degrees clockwise from its pixels to those coordinates

    @classmethod
    def of(cls, path: Path, page: Page) -> Scan:
        """Fitted to the page as `imaging.view` does it."""
        from PIL import TiffImagePlugin  # noqa: F401  (else the first TIFF makes Pillow load all its 40 formats)

        from ocrd_eval.imaging.load import exif_turn, image_size

        width, height = image_size(path)
        if width != height and (page.width, page.height) == (height, width) and (turn := exif_turn(path)) % 180:
            return cls(path, (height, width), turn)
        scaled = page.width and math.isclose(page.height / page.width, height / width, rel_tol=0.01)
        return cls(path, (page.width, page.height) if scaled else (width, height))

    def jpeg(self, longest_side: float, quality: int, colour: bool = False) -> bytes:
        """Reduced by a whole factor, which JPEG and Pillow do many times faster than any other."""
        from PIL import Image

        from ocrd_eval.imaging.load import opened, to_gray

        with opened(self.path) as file:
            side = max(file.size) / math.ceil(max(file.size) / longest_side)
            file.draft(None if colour else "L", (int(file.width * side / max(file.size)) or 1, 1))
            plain = file.mode in ("L", "RGB", "CMYK", "YCbCr", "P", "1") and not file.has_transparency_data
            mode = "RGB" if colour and file.mode not in ("L", "1") else "L"
            image = (file if file.mode == mode else file.convert(mode)) if plain else Image.fromarray(to_gray(file))
            if (step := round(max(image.size) / side)) > 1:
                image = image.reduce(step)
            encoded = BytesIO()
            (image.rotate(-self.turn, expand=True) if self.turn else image).save(encoded, "JPEG", quality=quality)
        return encoded.getvalue()


def layout_of(page: Page) -> dict[str, Any]:
    return {
        "orientation": page.orientation or 0,
        "regions": [{"kind": region.kind, "points": region.points} for region in page.regions if region.points],
        "zones": [{"kind": zone.kind, "points": zone.points} for zone in page.zones if zone.points],
        "lines": [
            {"id": line.id, "points": line.points, "turn": _turn(line, region, page)}
            for region in page.regions
            for line in region.lines
            if line.points
        ],
    }


def readings_of(page: Page) -> dict[str, Any]:
    """The layout, with the text and the doubtful words of each line."""
    layout = layout_of(page)
    for shown, line in zip(layout["lines"], [line for line in page.lines if line.points], strict=True):
        text = " ".join(best_text(line).split())
        shown |= {"text": text, "rtl": line.right_to_left, "doubts": doubts_of(line, text)}
    return layout


def is_doubtful(word: Word) -> bool:
    return word.confidence is not None and word.confidence < DOUBTFUL


def doubts_of(line: Line, text: str) -> list[dict[str, Any]]:
    """Each is a token between blanks, of which a word may be only a part."""
    tokens = list(re.finditer(r"\S+", text))
    starts, doubts, end = [token.start() for token in tokens], {}, 0
    for word in line.words:
        if not (own := best_text(word).strip()) or (start := text.find(own, end)) < 0:
            continue
        end = start + len(own)
        if is_doubtful(word):
            token = tokens[index := bisect_right(starts, start) - 1]
            around = [text[token.start() : start] + other + text[end : token.end()] for other in _alternatives(word)]
            doubts[index] = {"token": index, "text": token[0], "points": word.points, "alternatives": around}
    return list(doubts.values())


def _alternatives(word: Word) -> list[str]:
    """Its own, and those with one glyph changed. The likeliest comes first."""
    texts = [glyph.text for glyph in word.glyphs]
    changed = [
        (other.confidence or 0, "".join([*texts[:index], other.text, *texts[index + 1 :]]))
        for index, glyph in enumerate(word.glyphs)
        for other in glyph.alternatives
    ]
    return [*(other.text for other in word.alternatives), *(text for _, text in sorted(changed, reverse=True)[:4])]


def _turn(line: Line, region: Region, page: Page) -> float:
    """Degrees clockwise that make it run across."""
    turn = (page.orientation or 0) if region.orientation is None else region.orientation
    box = line.box or Box(0, 0, 0, 0)
    width, height = box.right - box.left, box.bottom - box.top
    if round(turn / 90) % 2 or height <= SIDEWAYS * width or len(best_text(line)) <= SIDEWAYS:
        return turn
    course = parse_points(line.baseline) or [word.polygon[0] for word in line.words if word.points]
    return turn + (-90 if course and course[0][1] < course[-1][1] else 90)


def embedded_scan(source: str, workspace: str = "", readings: bool = False) -> dict[str, Any]:
    """The layout in a file, with its scan as a data URL. Empty where there is none to expect; else InputError.

    `workspace` is the folder in which to look first, or the scan itself: then no other image is opened.
    """
    path, is_scan = Path(source), bool(workspace) and not os.path.isdir(workspace)
    page = read_page(path, words=True) if readings else read_page(path, encoding="latin-1")  # whose text is not used
    if not page.image_filename and not any(line.points for line in page.lines):
        return _line_image(path) if len(page.lines) == 1 and not is_scan else {}
    page.images = ()
    if not is_scan:
        locate_images(page, path.resolve(), Path(workspace) if workspace else None)
    scan = Scan.of(Path(workspace if is_scan else page.image_filename), page)
    layout = readings_of(page) if readings else layout_of(page)
    return layout | _embedded(scan, longest_side(page, scan, LINE_HEIGHT))


def longest_side(page: Page, scan: Scan, line_height: int) -> float:
    """Of the scan, when its usual line is so high."""
    heights = [min(box.right - box.left, box.bottom - box.top) for line in page.lines if (box := line.box)]
    return max(scan.extent) * line_height / max(1, median(heights)) if heights else LONGEST_SIDE


def _line_image(text_file: Path) -> dict[str, Any]:
    stem = str(text_file.with_suffix("")).removesuffix(".gt")
    path = next(filter(os.path.isfile, possible_line_images(stem)), None)
    if not path:
        return {}
    scan = Scan.of(Path(path), Page())
    line = {"points": Box(0, 0, *scan.extent).points, "turn": 0}
    return {"line": line, **_embedded(scan, max(scan.extent) * LINE_HEIGHT / min(scan.extent))}


def _embedded(scan: Scan, side: float) -> dict[str, Any]:
    encoded = b64encode(scan.jpeg(side, REPORT_QUALITY)).decode()
    return {"extent": scan.extent, "image": f"data:image/jpeg;base64,{encoded}"}
