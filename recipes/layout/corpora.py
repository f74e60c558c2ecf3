"""Real pages as sheets. The corpora draw lines in many ways, so each line is measured again on its ink."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from lxml import etree
from PIL import Image
from sheets import ANY_KIND, KINDS, KNOTS, RIBBON, STORED_HEIGHT, Face, Sheet, kinds

from ocrd_eval.shapes import largest_part, valid_shape

NEWSPAPERS = "tboenig+German-Brazilian-Newspapers-Dataset_2"
# Folder, commit, and how many of its pages are taken at most.
CORPORA = {
    "Gallicorpora+HTR-incunable-15e-siecle": ("6e050f9", 70),
    "Gallicorpora+HTR-imprime-16e-siecle": ("fb99875", 90),
    "Gallicorpora+HTR-imprime-17e-siecle": ("e03cc1b", 120),
    "Gallicorpora+HTR-imprime-18e-siecle": ("f22104f", 70),
    "HTR-United+cremma-16-17-print": ("72df865", 88),
    "SETAFDH+HTR-SETAF-LesFaictzJCH": ("c6c38e3", 40),
    "SETAFDH+SETAF-autres-gothique": ("67c2f2f", 15),
    "LaurieHoeben+Verard-corpus": ("0834fb3", 24),
    "PSL-Chartes-HTR-Students+HN2021-Boccace": ("79e0793", 20),
    "PSL-Chartes-HTR-Students+HN2021-OCR-Poesie-Corse": ("a87cc12", 17),
    "PSL-Chartes-HTR-Students+TNAH-2021-ArgusDesBrevets": ("37a35e2", 17),
    "FoNDUE-HTR+FONDUE-MLT-ART": ("08d6e83", 60),
    "FoNDUE-HTR+FONDUE-IT-PRINT-20": ("3f8b19e", 13),
    "OCR-D+gt_structure_text": ("379f597", 40),
    NEWSPAPERS: ("4840ce5", 34),
}
HELD_OUT = "ruempler"  # as are the Expositions Universelles, FONDUE-EN-PRINT-20, and every fifth of our books
ZONE_KINDS = {
    "Main|Colonne": kinds("paragraph", "heading", "footnote", "caption"),
    "RunningTitle": kinds("header"),
    "Title|Titre|SousTitre": kinds("heading", "paragraph", "header"),
    "Numbering|NumPage": kinds("page-number"),
    "Margin": kinds("marginalia", "footnote"),
    "QuireMarks|Signature": kinds("catch-word", "signature-mark"),
}
ZONE_AREAS = {
    "DropCapital|drop-capital": "drop-capital",
    "Stamp|Seal|.*handwritten|stamp": "annotation",
    "Graphic|Figure|Decoration|Illustration|Music|Image|LineDrawing": "picture",
}
UNKNOWN_ZONES = "Table|Damage|Digitization|Maths|Custom"  # their lines are missing, or run across cells
Image.MAX_IMAGE_PIXELS = None


class Zone(NamedTuple):
    label: str
    polygon: np.ndarray
    lines: list[tuple[str, np.ndarray, np.ndarray]]  # label, polygon and baseline


def truth_files(corpora: Path, books: Path) -> Iterator[tuple[str, Path, Path]]:
    """Source, truth and image of the pages to learn from."""
    folders = [book for book in sorted(books.iterdir()) if not book.name.startswith("humbphys")]
    for book in folders:
        if book not in folders[2::5]:
            for path in sorted(book.glob("OCR-D-GT-PAGE/*.xml"))[:12]:
                yield "books", path, book / etree.parse(path).find("{*}Page").get("imageFilename")
    for name, (_, most) in CORPORA.items():
        pairs = [(path, image) for path in sorted((corpora / name).rglob("*.xml")) if (image := image_of(path))]
        pairs = [pair for pair in pairs if HELD_OUT not in pair[0].name]
        for index in np.unique(np.linspace(0, len(pairs) - 1, most).round().astype(int)):
            yield name, *pairs[index]


def image_of(truth: Path) -> Path | None:
    images = (truth.with_suffix(suffix) for suffix in (".jpg", ".png", ".jpeg", ".tif", ".tif.jpeg"))
    return next((image for image in images if image.exists()), None)


def read_sheet(source: str, truth: Path, image: Path) -> Sheet | None:
    root = etree.parse(truth).getroot()
    page = root.find(".//{*}Page")
    zones = list(_alto_zones(root) if root.tag.endswith("alto") else _page_zones(root))
    size = np.array(
        [float(page.get(a) or page.get(b)) for a, b in (("WIDTH", "imageWidth"), ("HEIGHT", "imageHeight"))]
    )
    outlines = [polygon for zone in zones for _, polygon, _ in zone.lines if len(polygon) > 2]
    heights = [cv2.contourArea(polygon) / max(1, np.ptp(polygon[:, 0])) for polygon in outlines]
    scale = 1.1 * STORED_HEIGHT / np.median(heights) if len(heights) > 5 else 1300 / size[1]
    scale = 3000 / size[1] if source == NEWSPAPERS else min(scale, 2600 / size[1])
    with Image.open(image) as scan:
        if abs(scan.width / scan.height * size[1] / size[0] - 1) > 0.02:
            return None
        scan.draft("L", tuple((size * scale).astype(int)))
        gray = cv2.resize(
            np.asarray(scan.convert("L")), (size * scale).round().astype(int), interpolation=cv2.INTER_AREA
        )
    sheet = Sheet(gray, source, knows_areas=any(zone.label for zone in zones) and "Argus" not in source)
    sheet.knows_rules = source in ("books", NEWSPAPERS, "OCR-D+gt_structure_text")
    words: list[np.ndarray] = []
    initials = [zone.polygon for zone in zones if zone.label == "drop-capital"]
    for zone in zones:
        _add_zone(sheet, _without_initials(zone, initials), scale, words)
    if sheet.measures:
        up, down, base = np.median(sheet.measures, axis=0)
        sheet.height = up + down
        sheet.face = Face(words[:200], up, down, base) if len(words) > 60 and abs(up + down - 23) < 7 else None
    return sheet


def _add_zone(sheet: Sheet, zone: Zone, scale: float, words: list[np.ndarray]) -> None:
    polygon = zone.polygon * scale
    area = next((name for labels, name in ZONE_AREAS.items() if re.match(labels, zone.label)), None)
    if len(polygon) > 2:
        if zone.label == "Separator":
            sheet.rules.append(_spine(polygon))
        elif area:
            sheet.areas.append((area, polygon))
        elif re.match(UNKNOWN_ZONES, zone.label) or (zone.label in KINDS and not zone.lines):
            sheet.unknown.append(polygon)
    if area in ("drop-capital", "annotation") or re.match(UNKNOWN_ZONES, zone.label):
        return
    allowed = next((bits for labels, bits in ZONE_KINDS.items() if re.match(labels, zone.label)), ANY_KIND)
    allowed = kinds(zone.label) if zone.label in KINDS else allowed
    for label, outline, baseline in zone.lines:
        if len(outline) < 3 or label.startswith("DropCapital"):
            continue
        measured = _measure(sheet.image, outline * scale, baseline * scale)
        if measured is None or re.match("Interlinear|.*(handwritten|manuscrit)", label):
            sheet.unknown.append(outline * scale)
            continue
        curve, measures, strip = measured
        is_heading = label == "HeadingLine" and allowed & kinds("heading")
        sheet.add(curve, measures, kinds("heading", "paragraph") if is_heading else allowed)
        if allowed & kinds("paragraph") and not is_heading and strip.shape[1] > 8 * STORED_HEIGHT:
            words.extend(_words(strip))


def _without_initials(zone: Zone, initials: list[np.ndarray]) -> Zone:
    """In our books a first line holds its drop capital, which would make all of the line as high as that."""

    def trimmed(outline: np.ndarray) -> np.ndarray:
        for initial in initials if len(outline) > 2 else ():
            if cv2.pointPolygonTest(outline, initial.mean(axis=0).tolist(), False) > 0:
                beyond = shapely.box(initial[:, 0].max() + 3, 0, *outline.max(axis=0) + 9)
                return shapely.get_coordinates(largest_part(valid_shape(outline.tolist()) & beyond)).astype(np.float32)
        return outline

    return zone._replace(lines=[(label, trimmed(outline), baseline) for label, outline, baseline in zone.lines])


def _measure(
    image: np.ndarray, polygon: np.ndarray, baseline: np.ndarray
) -> tuple[np.ndarray, tuple[float, float, float], np.ndarray] | None:
    """A line's centre curve, its measures, and its ink on a straight strip."""
    left, top = np.maximum(0, polygon.min(axis=0)).astype(int)
    right, bottom = polygon.max(axis=0).astype(int) + 2
    cut = image[top:bottom, left:right]
    if min(cut.shape) < 4 or (cut.shape[0] > 3 * cut.shape[1] and cut.shape[0] > 3 * STORED_HEIGHT):
        return None
    inside = cv2.fillPoly(np.zeros_like(cut), [(polygon - (left, top)).round().astype(np.int32)], 1)
    level = cv2.threshold(cut, 0, 255, cv2.THRESH_OTSU)[0]
    ys, xs = np.nonzero((cut <= level) & (inside > 0))
    if len(ys) < 10 or cut.max() <= level:
        return None
    columns = np.arange(cut.shape[1])
    length = np.ptp(xs) / max(4.0, inside.sum() / cut.shape[1])
    if len(baseline) > 1 and length > 3:
        baseline = baseline[baseline[:, 0].argsort()]
        guide = np.interp(columns + left, *baseline.T) - top
    else:
        degree = 0 if length < 5 else 1 if length < 12 else 2
        fit = np.polyfit(xs[::2], ys[::2], degree)
        off = np.abs(ys - np.polyval(fit, xs))
        near = off <= np.percentile(off, 88)  # ascenders would tilt it
        guide = np.polyval(np.polyfit(xs[near], ys[near], degree), columns)
    rows = ys - guide[xs]
    highest, lowest = np.percentile(rows, [0.3, 99.7]) + (-0.5, 0.5)
    profile = np.convolve(np.bincount((rows - rows.min()).round().astype(int)), [1, 2, 1], "same")
    band = np.flatnonzero(profile > 0.5 * profile.max())[[0, -1]] + rows.min() + (-0.5, 0.5)
    if length < 2.2 or np.ptp(band) < 0.3 * (lowest - highest):
        band = np.array([highest, lowest])
    centre = band.mean()
    knots = np.linspace(xs.min(), xs.max() + 1, KNOTS)
    curve = np.column_stack([knots + left, np.interp(knots, columns, guide) + centre + top + 0.5])
    paper, dark = np.median(cut[cut > level]), np.percentile(cut[ys, xs], 20)
    ink = (np.clip((paper - cut - 8) / max(20, paper - dark), 0, 1) * 255).astype(np.uint8) * inside
    across, down = np.meshgrid(columns, np.arange(RIBBON * STORED_HEIGHT) - RIBBON * STORED_HEIGHT / 2 + 0.5)
    strip = cv2.remap(ink, across.astype(np.float32), (down + guide + centre).astype(np.float32), cv2.INTER_LINEAR)
    return curve, (max(2, centre - highest), max(2, lowest - centre), max(1.5, band[1] - centre)), strip


def _words(strip: np.ndarray) -> list[np.ndarray]:
    inked = np.flatnonzero(strip[STORED_HEIGHT - 7 : STORED_HEIGHT + 7].max(axis=0) > 110)
    pieces = np.split(inked, np.flatnonzero(np.diff(inked) > 4) + 1)
    return [strip[:, piece[0] : piece[-1] + 2].copy() for piece in pieces if 8 < len(piece) < 7 * STORED_HEIGHT]


def _spine(polygon: np.ndarray) -> np.ndarray:
    corners = cv2.boxPoints(cv2.minAreaRect(polygon.astype(np.float32)))
    middles = (corners + np.roll(corners, 1, axis=0)) / 2
    return max(middles[::2], middles[1::2], key=lambda ends: np.hypot(*(ends[1] - ends[0])))


def _points(element: etree._Element | None, name: str) -> np.ndarray:
    numbers = ((element is not None and element.get(name)) or "").replace(",", " ").split()
    return np.array(numbers[: len(numbers) // 2 * 2], np.float32).reshape(-1, 2)


def _alto_zones(root: etree._Element) -> Iterator[Zone]:
    labels = {tag.get("ID"): tag.get("LABEL") for tag in root.iter("{*}OtherTag")}
    shape = "{*}Shape/{*}Polygon"
    for block in root.iter("{*}TextBlock"):
        lines = [
            (labels.get(line.get("TAGREFS"), ""), _points(line.find(shape), "POINTS"), _points(line, "BASELINE"))
            for line in block.iter("{*}TextLine")
        ]
        yield Zone(labels.get(block.get("TAGREFS"), ""), _points(block.find(shape), "POINTS"), lines)


def _page_zones(root: etree._Element) -> Iterator[Zone]:
    for region in root.iter("{*}*"):
        name = etree.QName(region).localname
        if name.endswith("Region"):
            zone = re.search(r"type:(\w+Zone)", region.get("custom", ""))
            label = region.get("type", "").removesuffix("-continued") or (zone[1] if zone else "")
            if name != "TextRegion" and not re.match("handwritten|stamp", label):
                label = name.removesuffix("Region")
            lines = [
                ("", _points(line.find("{*}Coords"), "points"), _points(line.find("{*}Baseline"), "points"))
                for line in region.iterfind("{*}TextLine")
            ]
            yield Zone(label, _points(region.find("{*}Coords"), "points"), lines)
