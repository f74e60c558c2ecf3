import pytest
from ocrd_validators import PageValidator, XsdPageValidator

import ocrd_eval
from ocrd_eval.document import Box, Line, Page, Region, Word
from ocrd_eval.formats import page_text, read_page, read_text
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.formats.proofread import Proofs, is_proofread, line_pairs, read_proofs, with_proofs, write_proofs


def line(name, text, left, top):
    """Each character is 10 pixels wide."""
    words, start = [], left
    for token in text.split():
        words.append(Word(f"{name}_{start}", token, Box(start, top, start + 10 * len(token), top + 30).points, 0.5))
        start += 10 * len(token) + 10
    return Line(name, text, Box(left, top, start - 10, top + 30).points, 0.5, words=words)


def page(*lines):
    box = Box.around([corner for each in lines for corner in each.polygon])
    region = Region("r", "\n".join(each.text for each in lines), box.points, lines=list(lines))
    return Page([region], "scan.png", 1000, 1000)


def confirmed(text, like):
    return Line(text=text, points=like.points)


FIRST, SECOND, SPECK = (
    line("a", "Tbe quick fox", 100, 100),
    line("b", "jumps ouer it", 100, 140),
    line("c", ";", 100, 180),
)
OCR = page(FIRST, SECOND, SPECK)
DRAWN = Line(text="A head line", points=Box(100, 10, 300, 40).points)
PROOFS = Proofs([confirmed("The quick fox", FIRST), DRAWN], [Line(points=SPECK.points)])


def assert_valid(path):
    assert XsdPageValidator.validate(path.read_bytes()).errors == []
    assert PageValidator.validate(filename=str(path)).errors == []


def test_other_tools_see_only_the_confirmed_lines(tmp_path):
    write_proofs(path := tmp_path / "page.xml", PROOFS, OCR)
    assert read_text(path) == read_text(path, "region") == "A head line\nThe quick fox"
    assert is_proofread(path)
    assert [each.points for each in read_proofs(path).removed] == [SPECK.points]
    assert_valid(path)


def test_the_delivered_page_is_valid_and_no_partial_truth(tmp_path):
    PageFile.new(with_proofs(OCR, PROOFS)).save(path := tmp_path / "page.xml")
    assert read_text(path) == read_text(path, "word") == "A head line\nThe quick fox\njumps ouer it"
    assert [word.box for word in read_page(path, words=True).lines[1].words] == [word.box for word in FIRST.words]
    assert not is_proofread(path)
    assert page_text(OCR) == "Tbe quick fox\njumps ouer it\n;"
    assert_valid(path)


@pytest.mark.parametrize(
    ("anew", "read_there", "delivered"),
    [
        ([line("b", "Tbe quick fox", 103, 96), line("a", "jumps", 100, 136)], "Tbe quick fox", "The quick fox\njumps"),
        ([line("x", "Tbe", 100, 102), line("y", "quick fox", 140, 99)], "Tbe quick fox", "The quick fox"),
        ([line("x", "Tbe quick fox next column", 100, 101)], "Tbe quick fox", "The quick fox\nnext column"),
        ([line("x", "before Tbe quick fox", 30, 101)], "Tbe quick fox", "before\nThe quick fox"),
        ([line("a", "jumps", 100, 140)], "", "The quick fox\njumps"),
    ],
    ids=["shifted", "split", "merged with the next", "merged with the one before", "missed"],
)
def test_a_line_outlasts_a_new_segmentation(anew, read_there, delivered):
    proofs = Proofs([confirmed("The quick fox", FIRST)])
    assert [pair.reading.text for pair in line_pairs(page(*anew), proofs)] == [read_there]
    assert page_text(with_proofs(page(*anew), proofs)) == delivered


def test_a_drop_capital_within_a_confirmed_line_stays():
    capital = line("d", "W", 100, 100)
    proofs = Proofs([confirmed("The quick fox", FIRST)])
    assert page_text(with_proofs(page(capital, FIRST), proofs)) == "W\nThe quick fox"


def test_words_that_were_split_share_the_gap():
    words = with_proofs(OCR, Proofs([confirmed("Tbe qu ick fox", FIRST)])).lines[0].words
    edges = [edge for word in words for edge in word.box[::2]]
    assert edges == sorted(edges)
    assert (words[0].box, words[-1].box) == (FIRST.words[0].box, FIRST.words[-1].box)


def test_applying_twice_changes_nothing():
    once = with_proofs(OCR, PROOFS)
    assert with_proofs(once, PROOFS) == once


@pytest.mark.parametrize(
    "model, calibrates",
    [("print", True), ("german_print & print", True), ("deu+lat", True), ("my-model/0", False), ("eng & mine", False)],
)
def test_proofread_lines_calibrate_unless_the_model_may_have_learned_them(tmp_path, monkeypatch, model, calibrates):
    write_proofs(proofs := tmp_path / "proofs.xml", PROOFS, OCR)
    file = PageFile.new(OCR)
    file.record_processor("recognize", {"model": model})
    file.save(read := tmp_path / "ocr.xml")
    assert not ocrd_eval.estimate(read, gt=proofs).estimates.calibrated_on  # one line says too little
    monkeypatch.setattr("ocrd_eval.estimation.estimates.LEAST_PROOFREAD", 10)
    assert ocrd_eval.estimate(read, gt=proofs).estimates.calibrated_on == calibrates
