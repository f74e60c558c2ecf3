"""Renders the sample workspace `book`: three made-up pages and their ground truth. Needs the DejaVu fonts."""

import textwrap
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from ocrd_eval.document import Box, Line, Page, Region, format_points
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile
from ocrd_eval.workspace.mets_file import MetsDocument

PAGES = [
    [
        "The Lighthouse Ledger",
        "On the first of March the keeper climbed the tower and found that the storm had cracked two panes of the "
        "lantern. He noted the damage in the ledger, trimmed the wick, and waited for the supply boat.",
        "The boat brought 40 gallons of oil, a box of candles and a letter from the harbour office. It brought no "
        "glass, so he closed the holes with canvas and tar.",
    ],
    [
        "A Quiet Week",
        "For six days the sea lay flat and grey. Eleven ships passed to the north, and one fishing smack came close "
        "enough to ask about the weather. The keeper painted the railing and mended his nets.",
        "Each evening he wound the clockwork that turns the lens; each morning he drew the curtains, because the "
        "sun would otherwise scorch the burner.",
    ],
    [
        "The Inspector Calls",
        "In April an inspector arrived with a crate of glass. He counted the stores, weighed the oil and read every "
        "line of the ledger. \u201cYour sums are right,\u201d he said, \u201cbut your writing is very small.\u201d",
        "They set the new panes before dusk. That night the light was seen 19 miles away, which was farther than "
        "anyone on the coast could remember.",
    ],
]
WIDTH, HEIGHT, MARGIN, LEADING = 1100, 1000, 100, 48


def outline(box, slack):
    return format_points(Box(box[0] - slack, box[1] - slack, box[2] + slack, box[3] + slack).polygon)


def render(paragraphs, image_filename):
    image = Image.new("L", (WIDTH, HEIGHT), 240)
    draw, top = ImageDraw.Draw(image), MARGIN
    page = Page(image_filename=image_filename, width=WIDTH, height=HEIGHT)
    for number, paragraph in enumerate(paragraphs, 1):
        font = ImageFont.truetype("DejaVuSerif.ttf", 30 if number > 1 else 38)
        region = Region(f"r{number}", kind="paragraph" if number > 1 else "heading")
        for text in textwrap.wrap(paragraph, 54):
            draw.text((MARGIN, top), text, fill=30, font=font)
            box = draw.textbbox((MARGIN, top), text, font=font)
            region.lines.append(Line(f"{region.id}_l{len(region.lines) + 1}", text, outline(box, 2)))
            top += LEADING
        region.points = outline(Box.around(point for line in region.lines for point in line.polygon), 4)
        region.text = region.joined_parts()
        page.regions.append(region)
        top += LEADING
    return image.filter(ImageFilter.GaussianBlur(0.7)).point(lambda value: value // 16 * 16), page


if __name__ == "__main__":
    folder = Path(__file__).with_name("book")
    (folder / "OCR-D-IMG").mkdir(parents=True, exist_ok=True)
    (folder / "mets.xml").unlink(missing_ok=True)
    mets = MetsDocument.new(folder / "mets.xml", "urn:example:lighthouse-ledger")
    for number, paragraphs in enumerate(PAGES, 1):
        mets.add_page(f"PHYS_{number:04}")
        scan, truth = (
            MetsFile(
                folder, group, f"{group}_{number:04}", f"PHYS_{number:04}", kind, f"{group}/{group}_{number:04}{end}"
            )
            for group, kind, end in [("OCR-D-IMG", "image/png", ".png"), ("OCR-D-GT-PAGE", PAGE_TYPE, ".xml")]
        )
        image, page = render(paragraphs, scan.filename)
        image.save(scan.path, dpi=(300, 300), optimize=True)
        PageFile.new(page).save(truth.path, truth.id)
        mets.add(scan)
        mets.add(truth)
    mets.save()
