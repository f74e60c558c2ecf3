"""The model that ships with the package."""

import sys
from unicodedata import is_normalized

import cv2
import numpy as np
import pytest

from ocrd_eval import cer
from ocrd_eval.engines import load_engine, recognize_page
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.calamari.framing import framed
from ocrd_eval.engines.calamari.lookup import BUILT_IN_FOLDER
from ocrd_eval.formats import read_page
from ocrd_eval.imaging.lines import cut_image, cut_line, cut_page
from ocrd_eval.imaging.load import load_gray
from ocrd_eval.imaging.view import View
from ocrd_eval.normalization import load_profile
from ocrd_eval.voting.ensemble import Ensemble

FOLD = load_profile("ocrd-level1+dashes+quotes").apply
LINES = 30  # of a page, about


@pytest.fixture(scope="module")
def engine():
    return load_engine("auto", "print")


@pytest.fixture(scope="module")
def page(assets):
    truth = read_page(assets / "book" / "OCR-D-GT-PAGE" / "OCR-D-GT-PAGE_0001.xml")
    return truth, View(load_gray(assets / "book" / truth.image_filename))


def cut_lines(path, scan):
    lines, view = [line for line in read_page(path).lines if line.text], View(load_gray(scan))
    return [(line.text, cut_line(view, line).image) for line in lines[:: max(1, len(lines) // LINES)]]


def error_rate(engine, lines):
    return cer([FOLD(text) for text, _ in lines], [FOLD(text_of(engine.read(image))) for _, image in lines])


def test_it_is_small_and_has_its_card():
    assert sum(path.stat().st_size for path in BUILT_IN_FOLDER.iterdir()) < 15_000_000
    assert "CC BY-SA 4.0" in (BUILT_IN_FOLDER / "README.md").read_text("utf-8")


def test_it_reads_without_pytorch_whatever_else_is_called_print(call, page, tmp_path):
    line, view = next((line, view) for line, view in cut_page(*page) if len(line.text) > 30)
    cv2.imwrite(str(tmp_path / "line.png"), view.image)
    (tmp_path / "print").mkdir()
    program = (
        "import sys; sys.modules['torch'] = sys.modules['tensorflow'] = None; from ocrd_eval import api; "
        "print(api.recognize('.', 'print').model['model'])"
    )
    assert call(sys.executable, "-c", program, cwd=tmp_path).stdout == "print\n"
    assert cer([line.text], [(tmp_path / "line.print.txt").read_text("utf-8").strip()]) < 0.05


def test_words_and_glyphs_lie_in_order_on_their_line(engine, page):
    read = recognize_page(*page, engine, "glyph")
    assert cer([line.text for line in page[0].lines], [line.text for line in read.lines]) < 0.02
    for line in read.lines:
        glyphs = [glyph for word in line.words for glyph in word.glyphs]
        assert is_normalized("NFC", line.text)
        assert "".join(glyph.text for glyph in glyphs) == line.text.replace(" ", "")
        lefts = [glyph.box.left for glyph in glyphs]
        assert lefts == sorted(lefts) and line.box.left <= lefts[0] and glyphs[-1].box.right <= line.box.right


@pytest.mark.parametrize("ink", [0.6, 0.45])
def test_pale_words_beside_dark_ones_are_read(engine, page, ink):
    line, view = next((line, view) for line, view in cut_page(*page) if len(line.text) > 30)
    image, middle = view.image.copy(), view.image.shape[1] // 2
    image[:, middle:] = 255 - ink * (255 - image[:, middle:])
    assert error_rate(engine, [(line.text, image)]) < 0.05


def test_paper_gives_no_text(engine):
    grain = np.random.default_rng(0).normal(220, 4, (40, 600)).astype(np.uint8)
    assert [engine.read(image) for image in (grain, np.full((1, 1), 255, np.uint8))] == [[], []]


def test_a_box_that_has_caught_the_line_above_is_framed_at_its_own():
    line = np.zeros((60, 600), np.uint8)
    line[2:20, :300:6] = line[32:50, 300::6] = 255
    image = framed(line, 32)
    assert not image[:, : image.shape[1] // 2 - 2].any() and image.any()


@pytest.mark.parametrize(
    ("name", "ceiling"),
    [("brieetli", 0.012), ("goskeinf", 0.02), ("canitrac", 0.035), ("erobdefoa", 0.007)],
    ids=["Schwabacher", "early Fraktur", "Antiqua and italics", "later Fraktur"],
)
def test_error_rate_on_books_that_it_did_not_learn_from(engine, book, name, ceiling):
    folder = book(name)
    path = sorted(folder.glob("OCR-D-GT-PAGE/*.xml"))[1]
    assert error_rate(engine, cut_lines(path, folder / read_page(path).image_filename)) < ceiling


@pytest.mark.parametrize(("year", "ceiling"), [(1799, 0.01), (1865, 0.012), (1933, 0.005)])
def test_error_rate_on_newspapers(engine, shared, year, ceiling):
    path = shared / "data" / "columns" / f"nzz-{year}.xml"
    assert error_rate(engine, cut_lines(path, path.with_suffix(".jpg"))) < ceiling


def test_the_language_helps_and_confidences_foretell_the_errors(engine, shared):
    paths = [shared / "data" / "columns" / f"nzz-{year}.xml" for year in (1821, 1853, 1885)]
    lines = [line for path in paths for line in cut_lines(path, path.with_suffix(".jpg"))]
    lines = [
        (text, cut_image(cv2.resize(image, None, None, 16 / len(image), 16 / len(image), cv2.INTER_AREA)).image)
        for text, image in lines
        if image.size
    ]
    rate = error_rate(engine, lines)
    assert rate < 0.85 * error_rate(load_engine("auto", "print", dictionaries=False), lines)
    expected = np.mean([1 - symbol.confidence for _, image in lines for symbol in engine.read(image)])
    assert rate / 2 < expected < 2 * rate


def test_a_weaker_model_does_not_outvote_it(engine, page):
    truth, view = page
    voters = [engine, load_engine("auto", "frk")]
    alone, voted = (Ensemble(voters[:count]).recognize(truth, view, "line").text for count in (1, 2))
    assert cer(FOLD(truth.text), FOLD(voted)) <= cer(FOLD(truth.text), FOLD(alone)) + 0.001
