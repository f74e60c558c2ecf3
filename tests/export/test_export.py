import shutil
from pathlib import Path
from urllib.parse import unquote

import ocrd_validators
import pytest
from export.books import library_book, poppler_text, text_page
from export.pages import alto_schema, region
from lxml import etree
from PIL import Image

from ocrd_eval import InputError, export, read_page
from ocrd_eval.document import Line, Page
from ocrd_eval.formats.proofread import Proofs, write_proofs
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile, parse_mets, read_groups
from ocrd_eval.workspace.mets_file import MetsDocument

PREFIX = "https://example.org/full text/42"
SPACES = {"m": "http://www.loc.gov/METS/", "x": "http://www.w3.org/1999/xlink"}


@pytest.fixture
def library(tmp_path):
    return library_book(tmp_path / "book")


def test_alto_is_named_like_the_scans_and_numbered_like_the_pages(library, tmp_path, call, shared):
    done = call("ocrd-eval", "export", library, "--to", "alto", "--alto-version", "2.0", "-o", tmp_path / "alto")
    assert "Exported 3 pages of OCR" in done.stdout
    root = etree.parse(tmp_path / "alto/0002.xml")
    alto_schema(shared, "2.0").assertValid(root)
    assert [root.find(".//{*}Page").get(name) for name in ("PHYSICAL_IMG_NR", "PRINTED_IMG_NR")] == ["2", "II"]


def test_text_by_page_and_as_a_book(library, tmp_path):
    export(library / "mets.xml", "text", output=tmp_path / "text")
    assert (tmp_path / "text/0001.txt").read_text() == "Es muß ſein, daß Waſ⸗\nſer fließt (1799).\n"
    export(library, "text", profile="search", output=tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text().split("\n\n\f")[0] == "es muss sein dass wasser fliesst 1799"
    assert (tmp_path / "a.txt").read_text().endswith("\n\n\fdritte seite\n")


def test_paragraphs(tmp_path):
    parts = [("heading", "Titel"), ("drop-capital", "D"), ("paragraph", "as Waſ-"), ("", "ſer"), ("", "Neu")]
    page = Page([region(f"r{at}", [text], 50 * at, kind=kind) for at, (kind, text) in enumerate(parts)])
    export(page, "text", profile="long-s+dehyphenate", output=tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text() == "Titel\n\nDas Wasser\n\nNeu\n"


def proofread(library):
    ocr = read_page(library / "OCR/OCR_2.xml", words=True)
    write_proofs(library / "PROOFREAD/2.xml", Proofs([Line("l", "Andere Seite", ocr.lines[0].points)]), ocr)
    mets = MetsDocument(library / "mets.xml", parse_mets(library / "mets.xml"))
    mets.add(MetsFile(library, "PROOFREAD", "PROOF2", "P2", PAGE_TYPE, "PROOFREAD/2.xml"))
    mets.save()


@pytest.mark.parametrize("source", ["", "OCR", "OCR/OCR_2.xml"])
@pytest.mark.parametrize("to", ["alto", "hocr", "text", "pdf"])
def test_confirmed_lines_are_delivered(library, tmp_path, to, source):
    proofread(library)
    result = export(library / source, to, output=tmp_path / "out")
    text = "".join(poppler_text(path) if to == "pdf" else read_page(path).text for path in result.written)
    assert "Andere Seite" in text and "Zweite" not in text and result.proofread == 1


def test_no_input_is_replaced_and_no_edit_lost(library, tmp_path):
    shutil.copytree(library / "OCR", tmp_path / "pages")
    for source, output in (library, library / "mets.xml"), (tmp_path / "pages/OCR_1.xml", tmp_path / "pages"):
        to, prefix = ("mets", PREFIX) if source == library else ("alto", None)
        with pytest.raises(InputError, match="would overwrite an input"):
            export(source, to, url_prefix=prefix, output=output, overwrite=True)
    with pytest.raises(InputError, match="would pass for a page"):
        export(tmp_path / "pages", output=tmp_path / "pages/alto")
    with pytest.raises(InputError, match="would pass for a page"):
        export(library, output=library / "OCR")
    export(library, "text", output=tmp_path / "text")
    export(library, "text", output=tmp_path / "a.txt")
    for edited in tmp_path / "text/0002.txt", tmp_path / "a.txt":
        edited.write_text("mine")
    assert list(export(library, "text", output=tmp_path / "text").failed) == ["P2"]
    with pytest.raises(InputError, match="was edited"):
        export(library, "text", output=tmp_path / "a.txt")
    assert (tmp_path / "text/0002.txt").read_text() == (tmp_path / "a.txt").read_text() == "mine"
    assert not export(library, "text", output=tmp_path / "text", overwrite=True).failed


@pytest.mark.parametrize(("to", "name"), [("text", "a.txt"), ("pdf", "a.pdf")])
def test_a_failed_page_does_not_cost_an_earlier_book(library, tmp_path, to, name):
    whole = export(library, to, output=tmp_path / name).written[0].read_bytes()
    (library / "OCR/OCR_2.xml").unlink()
    result = export(library, to, output=tmp_path / name)
    assert "stays" in result.failed["P2"] and not result.written and (tmp_path / name).read_bytes() == whole
    assert export(library, to, output=tmp_path / name, overwrite=True).written[0].read_bytes() != whole


@pytest.mark.parametrize("name", ["book.pdf", "book.tif"])
def test_a_book_in_one_file_is_published_in_colour(tmp_path, name):
    first, second = (Image.new("RGB", (800, 600), colour) for colour in ("red", "blue"))
    first.save(tmp_path / name, save_all=True, append_images=[second])
    pages = [text_page(["eins"]), text_page(["zwei"])]
    export(pages, "mets", original=tmp_path / name, url_prefix=PREFIX, output=(out := tmp_path / "out"))
    book, _, page = as_a_viewer(out / "mets.xml")
    image = Image.open(served(page["DEFAULT"], out))
    assert image.size == (800, 600) and image.getpixel((9, 9)) == pytest.approx((0, 0, 255), abs=5)
    assert poppler_text(served(book["DOWNLOAD"], out)).split() == ["eins", "zwei"]


def test_several_books_and_a_broken_one(tmp_path):
    for name in "abc":
        library_book(tmp_path / "shelf" / name)
    (tmp_path / "shelf/b/mets.xml").write_text("<mets")
    result = export(tmp_path / "shelf", "mets", url_prefix=PREFIX, pdf=False, output=tmp_path / "out")
    assert (result.pages, list(result.failed)) == (6, [str(tmp_path / "shelf/b")])
    assert "/42/c/FULLTEXT/0001.xml" in (tmp_path / "out/c/mets.xml").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "docx"}, "must be one of"),
        ({"to": "mets"}, "--url-prefix"),
        ({"to": "mets", "url_prefix": "example.org/a"}, "no public address"),
        ({"group": "DEFAULT"}, "has no text"),
        ({"group": "NONE"}, "no file group NONE"),
        ({"alto_version": "5"}, "cannot be written"),
        ({"output": "a.xml"}, "Name a folder"),
        ({"output": "a.pdf"}, "must be a folder"),
    ],
)
def test_refusals(library, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        export(library, **options | {"output": tmp_path / options.get("output", "out")})
    assert list(tmp_path.iterdir()) == [library]


def as_a_viewer(path):
    """Checks the DFG Viewer's profile. Gives the URLs by group, of the book and of each page, as Kitodo finds them."""
    root = etree.parse(path)
    etree.XMLSchema(file=str(Path(ocrd_validators.__file__).with_name("mets.xsd"))).assertValid(root)

    def find(xpath, within=root):
        return within.xpath(xpath, namespaces=SPACES)

    files = {}
    for file in find("m:fileSec/m:fileGrp/m:file"):
        [place] = file
        assert place.get("LOCTYPE") == "URL" and file.get("MIMETYPE") in ("image/jpeg", "text/xml", "application/pdf")
        files[file.get("ID")] = file.getparent().get("USE"), find("string(@x:href)", place)
    uses = find("m:fileSec/m:fileGrp/@USE")
    assert "DEFAULT" in uses and len(set(uses)) == len(uses)
    [sequence] = find("m:structMap[@TYPE='PHYSICAL']/m:div[@TYPE='physSequence']")
    pages = find("m:div[@TYPE='page'][@ID][@ORDER > 0]", sequence)
    links = set(find("m:structLink/m:smLink/@x:from")), set(find("m:structLink/m:smLink/@x:to"))
    assert links[0] and links[0] <= set(find("m:structMap[@TYPE='LOGICAL']//m:div[@TYPE]/@ID"))
    assert links[1] <= {each.get("ID") for each in [sequence, *pages]}
    assert find("m:structMap[@TYPE='LOGICAL']//m:div[@DMDID = /*/m:dmdSec/@ID]")
    return [dict(files[name] for name in find("m:fptr/@FILEID", part)) for part in [sequence, *pages]]


def served(url, folder):
    return folder / unquote(url.removeprefix("https://example.org/full%20text/42/"))


def test_the_published_mets_is_the_source_with_full_text(library, tmp_path):
    before = (library / "mets.xml").read_bytes()
    export(library, "mets", url_prefix=PREFIX, output=(out := tmp_path / "out"))
    book, first, second, _ = as_a_viewer(out / "mets.xml")
    assert first["SOURCE-FULLTEXT"] == "https://example.org/old/1.xml"
    assert second.keys() == {"DEFAULT", "FULLTEXT"} and second["DEFAULT"].endswith("/scan%20s/0002.jpg?v=1&w=2")
    assert "Dritte" in poppler_text(served(book["DOWNLOAD"], out))
    alto = etree.parse(served(first["FULLTEXT"], out))
    strings = alto.iterfind("{*}Layout/{*}Page/{*}PrintSpace//{*}TextBlock/{*}TextLine/{*}String")
    indexed = [word.get("SUBS_CONTENT", word.get("CONTENT")) for word in strings if word.get("SUBS_TYPE") != "HypPart2"]
    assert indexed == "Es muß ſein, daß Waſſer fließt (1799).".split()
    published = (out / "mets.xml").read_text()
    assert "Kitodo" in published and "series.xml" in published and "/home/me" not in published
    assert (library / "mets.xml").read_bytes() == before


@pytest.mark.parametrize("source", ["workspace", "folder"])
def test_scans_without_an_address_are_published_too(sample, tmp_path, source):
    if source == "folder":
        (sample / "mets.xml").unlink()
    group = next(path for path in sample.iterdir() if "GT" in path.name)
    result = export(group, "mets", url_prefix=PREFIX, output=tmp_path / "out/book.xml")
    book, *pages = as_a_viewer(tmp_path / "out/book.xml")
    assert len(pages) == result.pages > 1 and not result.failed
    for page in pages:
        alto = read_page(served(page["FULLTEXT"], tmp_path / "out"))
        assert Image.open(served(page["DEFAULT"], tmp_path / "out"), formats=["JPEG"]).size == (alto.width, alto.height)


def test_a_dropped_page_is_no_longer_served_unless_it_was_edited(sample, tmp_path):
    (sample / "mets.xml").unlink()
    group, out = next(path for path in sample.iterdir() if "GT" in path.name), tmp_path / "out"
    export(group, "mets", url_prefix=PREFIX, pdf=False, output=out)
    _, *pages = as_a_viewer(out / "mets.xml")
    (edited := served(pages[2]["FULLTEXT"], out)).write_text("mine")
    for path in sorted(group.glob("*.xml"))[1:]:
        path.unlink()
    export(group, "mets", url_prefix=PREFIX, pdf=False, output=out)
    assert set(out.glob("*/*.*")) == {edited, *(served(pages[0][use], out) for use in ("DEFAULT", "FULLTEXT"))}


def test_a_workspace_that_was_copied_can_be_published_again(sample, tmp_path):
    group = next(path.name for path in sample.iterdir() if "GT" in path.name)
    mets = sample / "mets.xml"
    mets.write_text(mets.read_text().replace(f'USE="{group}"', 'USE="OCR"'))
    export(sample, "mets", url_prefix=PREFIX, pdf=False, output=sample)
    copy = shutil.copytree(sample, tmp_path / "copy", copy_function=shutil.copyfile)
    (copy / "published.mets.xml").unlink()
    result = export(copy, "mets", url_prefix=PREFIX, pdf=False, output=copy)
    assert result.pages == 3 and not result.failed and any(copy.glob("viewer/*.jpg"))


def test_the_pages_of_a_pdf_are_named_by_their_place(tmp_path):
    mets = MetsDocument.new(tmp_path / "mets.xml", "book")
    mets.add_page("page_0001")
    mets.add(MetsFile(tmp_path, "OCR-D-IMG", "i", "page_0001", "image/png", "OCR-D-IMG/OCR-D-IMG_page_0001.png"))
    mets.add(text := MetsFile(tmp_path, "OCR", "t", "page_0001", "application/alto+xml", "OCR/t.xml"))
    mets.save()
    export(text_page(["eins"]), output=text.path)
    assert export(tmp_path, "text", output=tmp_path / "text").written == [tmp_path / "text/page_0001.txt"]


def test_a_file_of_several_pages_in_tenths_of_a_millimetre(tmp_path):
    [path] = export(text_page(["eins"]), output=tmp_path / "a.xml").written
    root = etree.parse(path)
    root.find(".//{*}MeasurementUnit").text = "mm10"
    root.write(path)
    Image.new("L", (1600, 1200)).save(tmp_path / "scan.jpg")
    export(path, "hocr", output=tmp_path / "a.hocr")
    assert read_page(tmp_path / "a.hocr").lines[0].box == (100, 200, 260, 280)
    root.find("{*}Layout").append(etree.fromstring(etree.tostring(root.find(".//{*}Page")).replace(b"eins", b"zwei")))
    root.write(path)
    assert [each.read_text() for each in export(path, "text", output=tmp_path / "t").written] == ["eins\n", "zwei\n"]


@pytest.mark.parametrize(
    ("form", "pages", "expected"),
    [
        ("alto", ["-g", "P2"], {"P2": "application/alto+xml"}),
        ("pdf", [], {"": "application/pdf"}),
        ("pdf", ["-g", "P2"], {"P2": "application/pdf"}),
        ("mets", ["-P", "url_prefix", PREFIX], {"": "application/mets+xml"}),
    ],
)
def test_the_processor(library, call, form, pages, expected):
    proofread(library)
    for again in [[], ["--overwrite"]][: 1 + (form == "pdf")]:
        call("ocrd-eval-export", "-I", "OCR", "-O", "OUT", "-P", "format", form, *pages, *again, cwd=library)
    [file] = [file for file in read_groups(library / "mets.xml").by_id.values() if file.group == "OUT"]
    assert {file.page_id: file.mimetype} == expected
    if form == "mets":
        file = file._replace(filename=served(as_a_viewer(file.path)[2]["FULLTEXT"], Path("OUT")))
    assert "Andere" in (poppler_text(file.path) if form == "pdf" else read_page(file.path).text)
    assert form == "pdf" or b'PHYSICAL_IMG_NR="2"' in file.path.read_bytes()
