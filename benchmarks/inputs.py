"""Seeded inputs of every size and shape, built on first use and kept: `inputs.py newspaper:20 alto:20` builds two.

Each is an OCR-D workspace with the truth in GT and three results in OCR1, OCR2 and OCR3. If it has scans, they are in
IMG, and the folders TEXT and LINES have the truth as plain pages and as pairs of line image and text.
"""

import os
import random
import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from evaluation import recognized
from harness import WORK, books, scratch
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from recognition_scripts import CASES, font_file, sentences
from writers import FORMATS

from ocrd_eval.document import Box, Glyph, Line, Page, Region, Word, format_points
from ocrd_eval.formats import page_text, read_page
from ocrd_eval.workspace.mets import MetsFile
from ocrd_eval.workspace.mets_file import MetsDocument

GROUPS = ("GT", "OCR1", "OCR2", "OCR3")
USUAL_NOISE, HEAVY_NOISE = 0.05, 0.55  # shares of characters that are garbled
PAPER, INK, MARGIN = 215, 40, 100
NEWSPAPER_COLUMNS, GUTTER = 5, 30
LINES_A_PAGE, TYPE_SIZE, LINE_HEIGHT = 28, 34, 66


class Sample(NamedTuple):
    pages: list[Page]  # one for each of GROUPS
    scan: Image.Image | None = None


class Kind(NamedTuple):
    format: str
    samples: Callable[[int, random.Random], Iterator[Sample]]


def spread(texts: list[str], within: Line | Word, gap: int) -> Iterator[tuple[str, str, str]]:
    """Id, text and points for each text, with the box of `within` shared out by their lengths."""
    left, top, right, bottom = within.box
    if within.right_to_left:
        left, right = right, left
    step = (right - left) / max(1, sum(len(text) + gap for text in texts) - gap)
    for number, text in enumerate(texts):
        start, end = sorted((left, left + step * len(text)))
        yield f"{within.id}_{number}", text, format_points(Box(start, top, end, bottom).polygon)
        left += step * (len(text) + gap)


def rewritten(page: Page, texts: list[str], chance: random.Random) -> Page:
    """The page with other text in its lines, in words of random confidence."""
    page = deepcopy(page)
    for line, text in zip(page.lines, texts, strict=True):
        line.words = [Word(*word, round(chance.uniform(0.6, 1), 2)) for word in spread(text.split(), line, gap=1)]
        line.text = line.joined_parts()
    for region in page.regions:
        region.text = region.joined_parts()
    return page


def garbled(page: Page, share: float, chance: random.Random) -> Page:
    """So many of the characters are replaced, lost or followed by another one of the page."""
    alphabet = "".join(line.text for line in page.lines)

    def misread(character: str) -> str:
        other = chance.choice(alphabet)
        return chance.choice([other, other, "", character + other]) if chance.random() < share else character

    return rewritten(page, ["".join(map(misread, line.text)) for line in page.lines], chance)


def printed(files: list[Path], chance: random.Random) -> Iterator[Sample]:
    """Real pages, read by Fraktur and by frk. The third result is the garbled truth."""
    for file in files:
        truth, *read = (
            read_page(path, words=True) for path in (file, *(recognized(m, file) for m in ("Fraktur", "frk")))
        )
        scan = Image.open(file.parents[1] / truth.image_filename)
        yield Sample([truth, *read, garbled(truth, USUAL_NOISE, chance)], scan)


def truths(folders: list[Path]) -> list[Path]:
    return [file for folder in folders for file in sorted((folder / "OCR-D-GT-PAGE").iterdir())]


def mixed(files: list[Path]) -> list[Path]:
    """In an order whose first 5, 10, 50 and 100 pages are about as full as all, so that work grows with the count."""
    return random.Random(4).sample(files, len(files))


def dense_pages(count: int, chance: random.Random) -> Iterator[Sample]:
    """Full pages of one book, with about 1,550 characters each."""
    return printed(truths([book for book in books() if book.name.startswith("glauanno")])[9 : 9 + count], chance)


def moved(page: Page, right: int, down: int, prefix: str) -> list[Region]:
    for segment in page.walk():
        segment.id = prefix + segment.id
        segment.points = format_points((x + right, y + down) for x, y in segment.polygon)
    for line in page.lines:
        line.baseline = ""
    return page.regions


def newspaper(count: int, chance: random.Random) -> Iterator[Sample]:
    """One sheet, with the type areas of so many pages set in columns."""
    samples = list(dense_pages(count, chance))
    areas = [Box.around(point for line in sample.pages[0].lines for point in line.polygon) for sample in samples]
    width = max(area.right - area.left for area in areas) + GUTTER
    height = max(area.bottom - area.top for area in areas) + GUTTER
    rows = -(-count // NEWSPAPER_COLUMNS)
    size = NEWSPAPER_COLUMNS * width + 2 * MARGIN, rows * height + 2 * MARGIN
    sheet = Image.new("L", size, int(np.median(samples[0].scan.crop(areas[0]))))
    pages = [Page([], "", *size) for _ in GROUPS]
    for number, (sample, area) in enumerate(zip(samples, areas, strict=True)):
        left, top = MARGIN + number // rows * width, MARGIN + number % rows * height
        sheet.paste(sample.scan.crop(area), (left, top))
        for whole, part in zip(pages, sample.pages, strict=True):
            whole.regions += moved(part, left - area.left, top - area.top, f"p{number}")
    yield Sample(pages, sheet)


def typeset(model: str, count: int, chance: random.Random) -> Iterator[Sample]:
    """Blurred and grainy pages of modern sentences in the model's script. All results are the garbled truth."""
    [(language, letters, fonts)] = [case[1:] for case in CASES if case[0] == model]
    supply, right_to_left = sentences(language, letters), model == "ara"
    face = ImageFont.truetype(font_file(fonts[0])[0], TYPE_SIZE)
    width, height = round(max(map(face.getlength, supply))) + 2 * MARGIN, LINES_A_PAGE * LINE_HEIGHT + 2 * MARGIN
    for _ in range(count):
        pen = ImageDraw.Draw(sheet := Image.new("L", (width, height), PAPER))
        texts, lines = chance.sample(supply, LINES_A_PAGE), []
        for number, text in enumerate(texts):
            start = width - MARGIN - face.getlength(text) if right_to_left else MARGIN, MARGIN + number * LINE_HEIGHT
            pen.text(start, text, INK, face)
            points = format_points(Box(*pen.textbbox(start, text, face)).polygon)
            lines.append(Line(f"l{number}", points=points, right_to_left=right_to_left))
        outline = format_points(Box.around(point for line in lines for point in line.polygon).polygon)
        region = Region("r", points=outline, right_to_left=right_to_left, lines=lines)
        truth = rewritten(Page([region], "", width, height), texts, chance)
        grain = np.random.default_rng(chance.getrandbits(32)).normal(0, 6, (height, width))
        scan = Image.fromarray((sheet.filter(ImageFilter.GaussianBlur(1)) + grain).clip(0, 255).astype(np.uint8))
        yield Sample([truth, *(garbled(truth, USUAL_NOISE, chance) for _ in GROUPS[1:])], scan)


def with_glyphs(count: int, chance: random.Random) -> Iterator[Sample]:
    for sample in dense_pages(count, chance):
        for word in (word for page in sample.pages for line in page.lines for word in line.words):
            word.glyphs = word.glyphs or [Glyph(*glyph, word.confidence) for glyph in spread([*word.text], word, gap=0)]
        yield Sample(sample.pages)


def ruined(samples: Iterator[Sample], chance: random.Random) -> Iterator[Sample]:
    """Each page has a result with half its characters wrong, one of pure garbage and one with shuffled lines."""
    for number, ([truth, read, *_], _) in enumerate(samples):
        texts = [line.text for line in read.lines]
        shuffled = rewritten(read, chance.sample(texts, len(texts)), chance)
        results = [garbled(truth, HEAVY_NOISE, chance), garbled(truth, 1, chance), shuffled]
        yield Sample([truth, *results[number % 3 :], *results[: number % 3]])


def scraps(count: int, chance: random.Random) -> Iterator[Sample]:
    """Pages of two words each."""
    for sample in printed(truths(books()), chance):
        words = page_text(sample.pages[0], "auto").split()
        for start in range(0, len(words), 2):
            line = Line("l", " ".join(words[start : start + 2]), "0,0 200,40")
            truth = Page([Region("r", lines=[line])])
            yield Sample([truth, *(garbled(truth, USUAL_NOISE, chance) for _ in GROUPS[1:])])


def textual(samples: Iterator[Sample]) -> Iterator[Sample]:
    return (Sample(sample.pages) for sample in samples)


KINDS = {
    "book": Kind("page", lambda count, chance: printed(mixed(truths(books())), chance)),
    "other-book": Kind("page", lambda count, chance: textual(printed(truths(books("tuning"))[-count:], chance))),
    "ordinary": Kind("page", dense_pages),
    "newspaper": Kind("page", newspaper),
    "newspaper-text": Kind("text", lambda count, chance: textual(newspaper(count, chance))),
    "glyphs": Kind("page", with_glyphs),
    "alto": Kind("alto", lambda count, chance: textual(dense_pages(count, chance))),
    "hocr": Kind("hocr", lambda count, chance: textual(dense_pages(count, chance))),
    "devanagari": Kind("page", lambda count, chance: typeset("hin", count, chance)),
    "arabic": Kind("page", lambda count, chance: typeset("ara", count, chance)),
    "bad": Kind("page", lambda count, chance: ruined(dense_pages(count, chance), chance)),
    "bad-newspaper": Kind("page", lambda count, chance: ruined(newspaper(count, chance), chance)),
    "tiny": Kind("text", scraps),
}


def write_sample(sample: Sample, folder: Path, number: int, form: str) -> dict[str, str]:
    """Gives the type of each file that it wrote, by its name with `{}` for the page's number."""
    suffix, mimetype, serialize = FORMATS[form]
    files = {}

    def place(name: str, mimetype: str = "") -> Path:
        files[name] = mimetype
        (path := folder / name.format(number)).parent.mkdir(parents=True, exist_ok=True)
        return path

    for group, page in zip(GROUPS, sample.pages, strict=True):
        page.image_filename, page.images = f"IMG/IMG_{number:05}.jpg", ()
        place(f"{group}/{group}_{{:05}}{suffix}", mimetype).write_bytes(serialize(page))
    if sample.scan:
        truth = sample.pages[0]
        sample.scan.save(place("IMG/IMG_{:05}.jpg", "image/jpeg"), quality=90, dpi=(300, 300))
        place("TEXT/IMG_{:05}.txt").write_text(page_text(truth, "auto"), encoding="utf-8")
        for row, line in enumerate(truth.lines):
            sample.scan.crop(line.box).save(place(f"LINES/{{:05}}_{row:03}.png"), compress_level=1)
            place(f"LINES/{{:05}}_{row:03}.gt.txt").write_text(line.text, encoding="utf-8")
    return files


def build(kind: str, count: int) -> Path:
    """The folder of an input made of `count` pages. Where the books run out, pages repeat as hard links."""
    target = WORK / "inputs" / f"{kind}-{count}"
    if target.exists():
        return target
    form, make = KINDS[kind]
    folder = scratch(target.name)
    samples = islice(make(count, random.Random(target.name)), count)
    written = [(number, write_sample(sample, folder, number, form)) for number, sample in enumerate(samples, 1)]
    repeated = () if "newspaper" in kind else cycle(written)
    mets = MetsDocument.new(folder / "mets.xml", target.name)
    for number, (first, files) in enumerate(islice(chain(written, repeated), count), 1):
        mets.add_page(page_id := f"PHYS_{number:05}")
        for pattern, mimetype in files.items():
            name = Path(pattern.format(number))
            if number != first:
                os.link(folder / pattern.format(first), folder / name)
            if mimetype:
                mets.add(
                    MetsFile(
                        id=name.stem,
                        group=name.parent.name,
                        page_id=page_id,
                        mimetype=mimetype,
                        filename=str(name),
                        url="",
                        folder=folder,
                    )
                )
    mets.save()
    target.parent.mkdir(exist_ok=True)
    return folder.rename(target)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        kind, _, count = argument.partition(":")
        print(build(kind, int(count)))
