"""Small books to export: a library's METS with scans that have ink where the words are."""

import shutil
import subprocess

import pypdfium2
import pytest
from export.pages import region
from PIL import Image, ImageDraw

from ocrd_eval.document import Page
from ocrd_eval.formats.page_file import PageFile

TEXTS = [["Es muß ſein, daß Waſ⸗", "ſer fließt (1799)."], ["Zweite Seite <&>"], ["Dritte Seite"]]

METS = """<mets:mets xmlns:mets="http://www.loc.gov/METS/" xmlns:mods="http://www.loc.gov/mods/v3"
 xmlns:xlink="http://www.w3.org/1999/xlink">
<mets:metsHdr><mets:agent ROLE="CREATOR"><mets:name>Kitodo</mets:name></mets:agent>
<mets:agent ROLE="OTHER"><mets:name>ocrd-eval run</mets:name>
<mets:note xmlns:ocrd="https://ocr-d.de" ocrd:option="parameter">/home/me/model</mets:note></mets:agent></mets:metsHdr>
<mets:dmdSec ID="DMD"><mets:mdWrap MDTYPE="MODS"><mets:xmlData><mods:mods>
<mods:titleInfo><mods:nonSort>Das</mods:nonSort><mods:title>Waſſer (&amp; Wein)</mods:title></mods:titleInfo>
<mods:name><mods:displayForm>Muster, Anna</mods:displayForm></mods:name>
</mods:mods></mets:xmlData></mets:mdWrap></mets:dmdSec>
<mets:fileSec><mets:fileGrp USE="DEFAULT">{scans}</mets:fileGrp><mets:fileGrp USE="OCR">{texts}</mets:fileGrp>
<mets:fileGrp USE="FULLTEXT"><mets:file ID="FULLTEXT_P1" MIMETYPE="text/xml">
<mets:FLocat LOCTYPE="URL" xlink:href="https://example.org/old/1.xml"/></mets:file></mets:fileGrp></mets:fileSec>
<mets:structMap TYPE="LOGICAL"><mets:div ID="SERIES" TYPE="multivolume_work" LABEL="Werke">
<mets:mptr LOCTYPE="URL" xlink:href="https://example.org/series.xml"/><mets:div ID="LOG" TYPE="volume" DMDID="DMD">
<mets:div ID="L1" TYPE="title_page"/><mets:div ID="L2" TYPE="chapter" LABEL="Vom Wein">
<mets:div ID="L3" TYPE="section" LABEL="Roth"/></mets:div></mets:div></mets:div></mets:structMap>
<mets:structMap TYPE="PHYSICAL"><mets:div ID="SEQ" TYPE="physSequence">{pages}</mets:div></mets:structMap>
<mets:structLink>{links}</mets:structLink></mets:mets>"""
SCAN = """<mets:file ID="IMG{0}" MIMETYPE="image/jpeg">
<mets:FLocat LOCTYPE="URL" xlink:href="https://example.org/scan%20s/{0:04}.jpg?v=1&amp;w=2"/>
<mets:FLocat LOCTYPE="OTHER" OTHERLOCTYPE="FILE" xlink:href="DEFAULT/{0:04}.jpg"/></mets:file>"""
TEXT = """<mets:file ID="OCR{0}" MIMETYPE="application/vnd.prima.page+xml">
<mets:FLocat LOCTYPE="OTHER" OTHERLOCTYPE="FILE" xlink:href="OCR/OCR_{0}.xml"/></mets:file>"""
PAGE = """<mets:div ID="P{0}" TYPE="page" ORDER="{0}" ORDERLABEL="{1}">
<mets:fptr FILEID="IMG{0}"/><mets:fptr FILEID="OCR{0}"/>{2}</mets:div>"""
LINKS = [("LOG", "SEQ"), ("L1", "P1"), ("L2", "P3"), ("L2", "P2"), ("L3", "P3")]


def text_page(texts, image="scan.jpg"):
    return Page([region("r", texts, 100, kind="paragraph")], image, 800, 600)


def inked(page):
    """White paper with a black bar for each word."""
    image = Image.new("L", (page.width, page.height), 255)
    for word in (word for line in page.lines for word in line.words):
        ImageDraw.Draw(image).polygon(word.polygon, fill=0)
    return image


def library_book(folder):
    (folder / "DEFAULT").mkdir(parents=True)
    for number, texts in enumerate(TEXTS, 1):
        page = text_page(texts, f"DEFAULT/{number:04}.jpg")
        inked(page).save(folder / page.image_filename, dpi=(200, 200))
        PageFile.new(page).save(folder / "OCR" / f"OCR_{number}.xml")
    old = '<mets:fptr FILEID="FULLTEXT_P1"/>'
    parts = {
        "scans": map(SCAN.format, (1, 2, 3)),
        "texts": map(TEXT.format, (1, 2, 3)),
        "pages": map(PAGE.format, (1, 2, 3), (" - ", "II", "3"), (old, "", "")),
        "links": (f'<mets:smLink xlink:from="{part}" xlink:to="{page}"/>' for part, page in LINKS),
    }
    (folder / "mets.xml").write_text(METS.format(**{name: "".join(each) for name, each in parts.items()}))
    return folder


def tool(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def poppler_text(path, *options):
    tool("qpdf", "--check", path)
    return tool("pdftotext", *options, path, "-").translate(dict.fromkeys(range(0x202A, 0x202F)))


def ink_under_hits(path, query, number=0):
    """For each box that PDFium highlights, the share of it that is ink on the page as a viewer shows it."""
    page = pypdfium2.PdfDocument(path)[number]
    text, bitmap = page.get_textpage(), page.render(3, grayscale=True)
    hit = text.search(query).get_next()
    assert hit, text.get_text_range()
    shares = []
    for box in map(text.get_rect, range(text.count_rects(*hit))):
        xs, ys = zip(*(bitmap.get_posconv(page).to_bitmap(*corner) for corner in (box[:2], box[2:])), strict=True)
        shares.append(1 - bitmap.to_numpy()[min(ys) : max(ys), min(xs) : max(xs)].mean() / 255)
    return shares
