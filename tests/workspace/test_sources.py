import shutil

import pytest
from PIL import Image

from ocrd_eval.batch.notices import Topic
from ocrd_eval.batch.pages import Inputs
from ocrd_eval.batch.plan import plan_book
from ocrd_eval.batch.sources import Book, Search, find_books

METS = '<?xml version="1.0"?>\n<mets:mets xmlns:mets="http://www.loc.gov/METS/"/>'


@pytest.mark.parametrize(
    ("files", "books"),
    [
        (["a/1.png", "a/@eaDir/1.png/THUMB.jpg", "a/._1.png", "b/1.png/2.png"], {"a": "a", "1.png": "b/1.png"}),
        (["a/mets.xml", "a/IMG/1.png", "b/1.png"], {"a": "a/mets.xml", "b": "b"}),
        (["PPN1.xml", "PPN2.xml"], {"PPN1": "PPN1.xml", "PPN2": "PPN2.xml"}),
        (["PPN1.xml", "PPN2.xml", "scans/1.png"], {"PPN1": "PPN1.xml", "PPN2": "PPN2.xml", "scans": "scans"}),
        (["x/v1/1.png", "y/v1/1.png", "y/v2/1.png"], {"x/v1": "x/v1", "y/v1": "y/v1", "v2": "y/v2"}),
        (["a.pdf", "a/x/1.png", "b/x/1.png"], {"shelf/a": "a.pdf", "a/x": "a/x", "b/x": "b/x"}),
        (["a/x/1.png", "b/x/1.png", "b/a/1.png"], {"a/x": "a/x", "b/x": "b/x", "b/a": "b/a"}),
        (["a.pdf", "a/1.png"], {"a": "a.pdf", "a (2)": "a"}),
    ],
)
def test_the_books_of_a_tree_and_their_names(tmp_path, files, books):
    shelf = tmp_path / "shelf"
    for path in (shelf / name for name in files):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(METS)
    assert {book.name: str(book.path.relative_to(shelf)) for book in find_books([shelf], tmp_path / "out")} == books


def test_a_mets_stands_for_the_scans_that_it_lists_and_no_others(sample, tmp_path):
    mets = (sample / "mets.xml").rename(sample / "PPN1_mets.xml")
    others = shutil.copytree(sample / "OCR-D-IMG", sample / "other scans")
    (sample / "a.pdf").touch()
    assert [book.path for book in find_books([sample], tmp_path / "out")] == [mets, sample / "a.pdf", others]


def test_scans_stand_in_for_a_mets_whose_paths_lead_elsewhere(sample, tmp_path):
    mets = (sample / "mets.xml").rename(sample / "meta.xml")
    scans, search = (sample / "OCR-D-IMG").rename(sample / "images"), Search(tmp_path / "out")
    assert [book.path for book in search.books([sample])] == [scans]
    assert search.remarks == [(Topic.METS_UNREAD, str(mets))]


def test_an_archive_in_a_tree_is_named_and_a_bad_scan_is_blamed_on_the_source(scans, tmp_path, call):
    scan = shutil.copytree(scans, tmp_path / "shelf" / "scans") / "Scan 4.png"
    scan.write_text("not an image")
    (tmp_path / "shelf" / "delivery.zip").touch()
    done = call("ocrd-eval", "run", tmp_path / "shelf", "--model", "eng", "-o", tmp_path / "out", ok=False)
    assert f"not read (1 file): {tmp_path}/shelf/delivery.zip" in done.stdout
    assert f"scans/Scan_4 failed: {scan} cannot be read" in done.stderr


@pytest.mark.parametrize("name", ["page-3", "1754 p. 003 (corrected)", "p3_v2", "page-3 (1)", "scan (3)"])
def test_a_transcription_finds_its_page_in_a_pdf(tmp_path, name):
    (tmp_path / f"{name}.txt").write_text("Text")
    blank = Image.new("1", (9, 9))
    blank.save(tmp_path / "book.pdf", save_all=True, append_images=[blank] * 2)
    plan = plan_book(Book(tmp_path / "book.pdf"), tmp_path / "out", Inputs(str(tmp_path)))
    assert [bool(page.truth) for page in plan.pages] == [False, False, True]
