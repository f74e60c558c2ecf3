import sys

import numpy as np
import pikepdf
import pypdfium2
import pytest
from export.books import TEXTS, ink_under_hits, inked, library_book, poppler_text, text_page, tool
from PIL import Image, ImageFilter

from ocrd_eval import InputError, export
from ocrd_eval.document import Box, Line, Page, Region, format_points, parse_points


def pdf_of(page, image, tmp_path, name="scan.png", **settings):
    page.image_filename = str(tmp_path / name)
    image.save(page.image_filename, **settings)
    assert not export(page, "pdf", output=tmp_path / "a.pdf").failed
    return tmp_path / "a.pdf"


def test_a_book_is_searchable_as_one_types(tmp_path):
    export(library_book(tmp_path / "book"), "pdf", output=(pdf := tmp_path / "a.pdf"))
    pages = [page.strip() for page in poppler_text(pdf, "-raw").split("\f")]
    assert pages == ["Es muß sein, daß Was-\nser fließt (1799).", "Zweite Seite <&>", "Dritte Seite", ""]
    assert "Wasser" in poppler_text(pdf)
    for query in ("sein", "fließt"):
        assert min(ink_under_hits(pdf, query)) > 0.9
    document = pypdfium2.PdfDocument(pdf)
    assert "Was\ufffeser" in document[0].get_textpage().get_text_range()  # the mark that Chrome's search passes over
    assert document[0].get_size() == (288, 216)
    assert [document.get_metadata_value(key) for key in ("Title", "Author")] == ["Das Waſſer (& Wein)", "Muster, Anna"]
    bookmarks = [(each.level, each.get_title(), each.get_dest().get_index()) for each in document.get_toc()]
    assert bookmarks == [(0, "Title page", 0), (0, "Vom Wein", 1), (1, "Roth", 2)]
    assert list(map(document.get_page_label, range(3))) == ["[1]", "II", "3"]


def test_the_text_follows_the_reading_order_and_holds_any_character(tmp_path):
    page = text_page([r"a)\ <b> 𝔄𝔟 漢字"])
    page.regions.insert(0, Region("first", lines=[Line("l", "unten zuerst", Box(50, 400, 300, 440).points)]))
    pdf = pdf_of(page, inked(page), tmp_path)
    assert pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_bounded().split() == page.text.split()
    assert poppler_text(pdf, "-raw").split() == page.text.split()


@pytest.mark.parametrize("text", ["שלום עולם 1948 טוב", "كتاب جميل جدا"])
def test_right_to_left(tmp_path, text):
    page = moved(text_page([text]), lambda x, y: (800 - x, y))
    pdf = pdf_of(page, inked(page), tmp_path)
    assert pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_bounded() == text
    assert " ".join(text.split()[:2]) in poppler_text(pdf)
    assert all(min(ink_under_hits(pdf, word)) > 0.9 for word in text.split())


def test_words_that_touch_stay_apart(tmp_path):
    page = text_page(["ist / ja so"])
    for word in page.lines[0].words:
        word.points = word.box._replace(right=word.box.right + 22).points
    assert poppler_text(pdf_of(page, inked(page), tmp_path), "-raw").split() == page.text.split()


def moved(page, to):
    for segment in page.walk():
        segment.points = format_points(to(*point) for point in segment.polygon)
    for line in page.lines:
        line.baseline = ""
    return page


TURNS = {90: lambda x, y: (y, 800 - x), 180: lambda x, y: (800 - x, 600 - y), 270: lambda x, y: (600 - y, x)}


@pytest.mark.parametrize("told_by", ["orientation", "baseline", "words"])
@pytest.mark.parametrize("turn", TURNS)
def test_turned_pages_are_shown_upright(tmp_path, turn, told_by):
    upright = text_page(TEXTS[0])
    page = moved(text_page(TEXTS[0]), TURNS[turn])
    page.width, page.height = (600, 800) if turn % 180 else (800, 600)
    page.orientation = turn if told_by == "orientation" or (turn, told_by) == (180, "words") else None
    for line, old in zip(page.lines, upright.lines, strict=True) if told_by == "baseline" else ():
        line.baseline = format_points(TURNS[turn](*point) for point in parse_points(old.baseline))
    pdf = pdf_of(page, inked(page), tmp_path)
    assert pypdfium2.PdfDocument(pdf)[0].get_rotation() == turn
    assert min(ink_under_hits(pdf, "sein")) > 0.9 and "Es muß sein, daß" in poppler_text(pdf)


def test_words_follow_a_skewed_line_and_an_image_turned_by_exif(tmp_path):
    page = moved(text_page(TEXTS[0]), lambda x, y: (x, y + x / 25))
    exif = Image.Exif()
    exif[0x0112] = 6
    pdf = pdf_of(page, inked(page).rotate(90, expand=True), tmp_path, "scan.jpg", exif=exif)
    assert min(ink_under_hits(pdf, "Es") + ink_under_hits(pdf, "daß")) > 0.85
    assert "Es muß sein, daß" in poppler_text(pdf)


def scan(mode):
    noise = np.random.default_rng(1).integers(0, 256, (675, 900, 3), np.uint8)
    image = Image.fromarray(noise).filter(ImageFilter.GaussianBlur(2)).point(lambda value: 128 + 12 * (value - 128))
    if mode == "two shades":
        return image.convert("1", dither=Image.Dither.NONE).convert("L")
    return image.convert(mode, dither=Image.Dither.NONE)


SCANS = [
    ("L", "jpg", {}),
    ("RGB", "jpg", {"progressive": True}),
    ("CMYK", "jpg", {}),
    ("RGB", "jp2", {"quality_layers": [40], "irreversible": True}),
    ("L", "tif", {"compression": "jpeg"}),
    ("RGB", "tif", {"compression": "jpeg"}),
    ("YCbCr", "tif", {"compression": "jpeg"}),
    ("1", "tif", {"compression": "group4", "strip_size": 10**7}),
    ("1", "tif", {"compression": "group4", "strip_size": 10**7, "tiffinfo": {262: 0, 266: 2}}),
    ("1", "tif", {"compression": "group4"}),
    ("1", "png", {}),
    ("two shades", "png", {}),
]


def shown(pdf, size):
    page = pypdfium2.PdfDocument(pdf)[0]
    return page.render(size[0] / page.get_width() * (1 - 1e-5)).to_pil().convert("RGB")


def difference(first, second):
    return np.abs(np.asarray(first.convert("RGB"), int) - np.asarray(second.convert("RGB"))).mean()


@pytest.mark.parametrize(("mode", "suffix", "settings"), SCANS, ids=str)
def test_scans_are_neither_worse_nor_larger(tmp_path, mode, suffix, settings):
    pdf = pdf_of(text_page(TEXTS[0]), scan(mode), tmp_path, f"scan.{suffix}", **settings)
    source = Image.open(tmp_path / f"scan.{suffix}")
    assert "sein" in poppler_text(pdf)
    assert pdf.stat().st_size < 1.15 * (tmp_path / f"scan.{suffix}").stat().st_size
    assert difference(shown(pdf, source.size), source) < {"CMYK": 40, "YCbCr": 1, "RGB": 1}.get(mode, 0.01)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "I;16"])
def test_uncompressed_masters_become_jpeg(tmp_path, mode):
    image = Image.fromarray(np.asarray(scan("L")).astype(np.uint16) * 257) if mode == "I;16" else scan(mode)
    pdf = pdf_of(text_page(TEXTS[0]), image, tmp_path, "scan.tif")
    assert pdf.stat().st_size < (tmp_path / "scan.tif").stat().st_size
    assert difference(shown(pdf, image.size), scan("L") if mode == "I;16" else image) < 16


def test_memory_does_not_grow_with_the_scans(tmp_path, call):
    scan("RGB").save(tmp_path / "scan.jpg", quality=98)
    script = """if True:
        import ocrd_eval, re
        for count in 4, 200:
            ocrd_eval.export([ocrd_eval.Page(image_filename="scan.jpg")] * count, "pdf", output="a.pdf")
            print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])"""
    few, many = map(int, call(sys.executable, "-c", script, cwd=tmp_path).stdout.split())
    assert 1024 * (many - few) < (tmp_path / "a.pdf").stat().st_size / 5


def test_a_page_that_fails_is_named_and_the_others_are_finished(tmp_path, call):
    book = library_book(tmp_path / "book")
    (book / "OCR/OCR_1.xml").write_text("<PcGts")
    (book / "DEFAULT/0002.jpg").write_bytes((book / "DEFAULT/0002.jpg").read_bytes()[:2000])
    errors = call("ocrd-eval", "export", book, "--to", "pdf", "-o", tmp_path / "a.pdf", ok=False).stderr
    assert "page P1: " in errors and "OCR_1.xml" in errors and "0002.jpg" in errors
    assert [page.strip() for page in poppler_text(tmp_path / "a.pdf").split("\f")] == ["", "Dritte Seite", ""]


OLD_WORD = b"BT /F 9 Tf 20 20 Td (old) Tj [(gar) 3 (bage)] TJ ET "
STAMP = b" BT 0 Tr /F 5 Tf 1 0 0 1 30 30 Tm (stamp) Tj ET"
EARLIER_LAYERS = {
    "invisible": b"SCAN q 3 Tr " + OLD_WORD + b"Q",
    "in a form": b"SCAN q 3 Tr /Form Do Q",
    "transparent": b"SCAN q /Clear gs " + OLD_WORD + b"Q",
    "under the scan": OLD_WORD + b"SCAN",
}


def source_pdf(path, content, turn=0):
    """One page with a bookmark, a crop box off the origin, and the scan stored so that `turn` shows it upright."""
    image, pdf, name = inked(text_page(TEXTS[0])).rotate(turn, expand=True), pikepdf.new(), pikepdf.Name
    page, (width, height) = pdf.add_blank_page(page_size=(500, 500)), (side // 2 for side in image.size)
    font = {"/F": {"/Type": name.Font, "/Subtype": name.Type1, "/BaseFont": name.Helvetica}}
    scan = pdf.make_stream(image.tobytes(), Subtype=name.Image, ColorSpace=name.DeviceGray, BitsPerComponent=8)
    scan.Width, scan.Height = image.size
    form = pdf.make_stream(OLD_WORD, Subtype=name.Form, BBox=[0, 0, 500, 500], Resources={"/Font": font})
    page.Resources = {"/Font": font, "/XObject": {"/Scan": scan, "/Form": form}, "/ExtGState": {"/Clear": {"/ca": 0}}}
    page.Contents = pdf.make_stream(content.replace(b"SCAN", b"q %d 0 0 %d 10 15 cm /Scan Do Q" % (width, height)))
    page.CropBox, page.Rotate = [10, 15, 10 + width, 15 + height], turn
    with pdf.open_outline() as outline:
        outline.root.append(pikepdf.OutlineItem("Own", 0))
    pdf.save(path)
    return path


@pytest.mark.parametrize(("layer", "turn"), list(zip(EARLIER_LAYERS, (0, 90, 180, 270), strict=True)))
def test_a_source_pdf_keeps_its_pages_and_loses_its_ocr(tmp_path, layer, turn):
    source, pdf = source_pdf(tmp_path / "in.pdf", EARLIER_LAYERS[layer] + STAMP, turn), tmp_path / "a.pdf"
    assert "old" in tool("pdftotext", "-raw", source, "-")
    for _ in range(2):  # our own layer is replaced like any other
        export(text_page(TEXTS[0]), "pdf", original=source, output=pdf)
        assert poppler_text(pdf, "-raw").split() == "Es muß sein, daß Was- ser fließt (1799). stamp".split()
        assert difference(shown(pdf, (800, 600)), shown(source, (800, 600))) == 0
        assert min(ink_under_hits(pdf, "sein")) > 0.9
        assert [each.get_title() for each in pypdfium2.PdfDocument(pdf).get_toc()] == ["Own"]
        source = pdf.replace(tmp_path / "again.pdf")


def test_typeset_pages_keep_their_own_text_and_another_pdf_is_refused(tmp_path):
    source = source_pdf(tmp_path / "in.pdf", OLD_WORD + b"q 200 200 9 9 re W n SCAN Q")
    export(text_page(["oldgarbage"]), "pdf", original=source, output=tmp_path / "a.pdf")
    assert poppler_text(tmp_path / "a.pdf").split() == ["oldgarbage"]
    assert difference(shown(tmp_path / "a.pdf", (800, 600)), shown(source, (800, 600))) == 0
    with pytest.raises(InputError, match="has 1 pages, but the text has 2"):
        export([Page(), Page()], "pdf", original=source, output=tmp_path / "b.pdf")
    with pytest.raises(InputError, match="would overwrite an input"):
        export(Page(), "pdf", original=source, output=source, overwrite=True)
