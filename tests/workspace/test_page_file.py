from pathlib import Path

import pytest
from export.pages import full_page
from ocrd_validators import PageValidator, XsdPageValidator
from workspaces import GT, replace_in

from ocrd_eval import normalize
from ocrd_eval.document import Box, Glyph, Line, Page, Reading, Region, Word, format_points
from ocrd_eval.formats import read_text
from ocrd_eval.formats.page_file import PageFile

CASES = Path(__file__).parents[1] / "assets" / "cases"
PAGE_CASES = [path for path in sorted(CASES.glob("page-*/*.xml")) if b"PcGts" in path.read_bytes()]


def box(left, right):
    return format_points(Box(left, 10, right, 40).polygon)


def assert_valid(path):
    assert XsdPageValidator.validate(path).errors == []
    assert PageValidator.validate(filename=str(path)).errors == []


@pytest.mark.parametrize("source", PAGE_CASES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_rewriting_keeps_the_text_and_gives_the_current_schema(source, tmp_path):
    file = PageFile.open(source)
    file.update(file.page)
    file.record("ocrd-eval-test", {"profile": "a<b"})
    file.save(tmp_path / "out.xml")
    assert read_text(tmp_path / "out.xml") == read_text(source)
    assert XsdPageValidator.validate(tmp_path / "out.xml").errors == []


def test_right_to_left_text_is_consistent_and_reads_back(tmp_path):
    glyphs = [Glyph("g1", "א", box(80, 90), right_to_left=True), Glyph("g2", "ב", box(70, 80), right_to_left=True)]
    words = [
        Word("w1", "אב", box(70, 90), 0.5, [Reading("אכ", 0.25)], right_to_left=True, glyphs=glyphs),
        Word("w2", "גד", box(10, 60), right_to_left=True),
    ]
    line = Line("l", "אב גד", box(10, 90), right_to_left=True, words=words, baseline="10,35 90,35")
    page = Page([Region("r", line.text, box(10, 90), right_to_left=True, lines=[line])], "a.png", 100, 50)
    PageFile.new(page).save(tmp_path / "out.xml")
    assert_valid(tmp_path / "out.xml")
    assert PageFile.open(tmp_path / "out.xml").page.regions == page.regions


def test_without_text_no_trace_of_it_remains(sample):
    path = sample / GT / f"{GT}_0001.xml"
    notes = 'comments="Ledger?" custom="readingOrder {index:0;} abbrev {offset:4; length:3; expansion:Ledger;}"'
    replace_in(path, '<TextLine id="r1_l1">', f'<TextLine id="r1_l1" {notes}><!-- Ledger -->')
    content = PageFile.open(path, text=False).to_bytes()
    assert b"Ledger" not in content
    assert b'custom="readingOrder {index:0;}"' in content


@pytest.mark.parametrize("profile", ["long-s", "case", "search", "dehyphenate", "no-blanks"])
def test_writing_only_the_differences_gives_the_same_page(profile, tmp_path):
    page = full_page()
    page.lines[1].words[0].alternatives = [Reading("Eſ", 0.1)]
    PageFile.new(page).save(tmp_path / "in.xml")
    assert XsdPageValidator.validate(tmp_path / "in.xml").errors == []
    results = []
    for is_copy in (False, True):
        file = PageFile.open(tmp_path / "in.xml")
        assert file.page.lines == page.lines
        file.update(normalize(file.page, profile), is_copy)
        results.append(PageFile(file.root).page)
    assert results[0] == results[1] and results[0].text != page.text
