import shutil

import pytest
from correct.chronicle import pages
from ocrd_validators import PageValidator
from workspaces import files_of

from ocrd_eval.correction import correct_page
from ocrd_eval.correction.findings import Finding
from ocrd_eval.correction.pages import laid_out, with_corrections, with_doubts
from ocrd_eval.document import Box, Glyph, Line, Page, Reading, Region, Word, format_points
from ocrd_eval.formats import read_page
from ocrd_eval.formats.page_file import PageFile


def outline(start, end, top, bottom):
    return format_points(Box(10 * start, 20 * top, 10 * end, 20 * bottom).polygon)


def typed(text):
    """A page with every level, in which each character is 10 pixels wide."""
    page, row = Page(image_filename="page.png", width=1000, height=1000), 0
    for block in text.split("\n\n"):
        region = Region(f"r{row}", block, outline(0, 90, row, row + block.count("\n") + 1))
        for content in block.split("\n"):
            line, start = Line(f"l{row}", content, outline(0, 90, row, row + 1)), 0
            for token in content.split():
                word = Word(f"w{row}x{start}", token, outline(start, start + len(token), row, row + 1), 0.8)
                for at, letter in enumerate(token, start):
                    word.glyphs.append(Glyph(f"g{row}x{at}", letter, outline(at, at + 1, row, row + 1)))
                line.words.append(word)
                start += len(token) + 1
            region.lines.append(line)
            row += 1
        page.regions.append(region)
    return page


TEXT = "12 HEAD\n\nthegarden wa ll of tbe mea-\ndow | cnds"
CHANGES = {"12 HEAD": "", "thegarden": "the garden", "wa ll": "wall", "tbe": "the", "mea-\ndow": "meadow", "|": ""}
FINDINGS = [
    Finding(TEXT.index(old), TEXT.index(old) + len(old), old, 0.75, [Reading(new, 0.75)])
    for old, new in (CHANGES | {"cnds": "ends"}).items()
]


def test_words_join_and_split_with_their_boxes_and_keep_the_original():
    head, first, second = with_corrections(typed(TEXT), FINDINGS).lines
    assert [(line.text, line.alternatives[0].text) for line in (head, first, second)] == [
        ("", "12 HEAD"),
        ("the garden wall of the meadow", "thegarden wa ll of tbe mea-"),
        ("ends", "dow | cnds"),
    ]
    assert [
        (word.text, word.box.left, word.box.right, word.confidence, *(other.text for other in word.alternatives))
        for word in first.words + second.words
    ] == [
        ("the", 0, 30, 0.75, "thegarden"),
        ("garden", 30, 90, 0.75),
        ("wall", 100, 150, 0.75, "wa ll"),
        ("of", 160, 180, 0.8),
        ("the", 190, 220, 0.75, "tbe"),
        ("meadow", 230, 270, 0.75, "mea-"),
        ("ends", 60, 100, 0.75, "cnds"),
    ]


def test_a_region_without_lines_keeps_its_original():
    page = Page([Region("r", "of tbe\nwall")])
    [region] = with_corrections(page, [Finding(3, 6, "tbe", 0.9, [Reading("the")])]).regions
    assert (region.text, region.alternatives) == ("of the\nwall", [Reading("of tbe\nwall")])


def test_doubts_change_no_text():
    page = typed(TEXT)
    result = with_doubts(page, FINDINGS)
    assert page == typed(TEXT) and [part.text for part in result.walk()] == [part.text for part in page.walk()]
    word = result.lines[1].words[4]
    assert (word.text, word.confidence, word.alternatives) == ("tbe", 0.25, [Reading("the", 0.75)])
    for line in page.lines:
        line.words = []
    assert with_doubts(page, FINDINGS).lines[2].alternatives[0].text == "dow | ends"


@pytest.mark.parametrize("options", [[], ["--detect"]])
def test_the_command_writes_page_that_ocrd_accepts(call, model, corrector, sample, tmp_path, options):
    text, expected = sample
    PageFile.new(typed(text)).save(tmp_path / "in.xml")
    call("ocrd-eval", "correct", tmp_path / "in.xml", "--model", model, "-o", tmp_path / "out.xml", *options)
    assert PageValidator.validate(filename=str(tmp_path / "out.xml"), page_textequiv_consistency="strict").is_valid
    written = laid_out(read_page(tmp_path / "out.xml"))
    assert written.split() == (text.split() if options else expected)
    assert written == laid_out(correct_page(typed(text), corrector, detect=bool(options)))


def test_the_processor_corrects_a_workspace(call, model, sample, assets, tmp_path):
    text, expected = sample
    folder = shutil.copytree(assets / "book", tmp_path / "book")
    source = files_of(folder, "OCR-D-GT-PAGE")["PHYS_0001"]
    page = typed(text)
    page.image_filename = read_page(source).image_filename
    PageFile.new(page).save(source)
    call("ocrd-eval-correct", "-I", "OCR-D-GT-PAGE", "-O", "FIXED", "-g", "PHYS_0001", "-P", "model", model, cwd=folder)
    result = PageFile.open(files_of(folder, "FIXED")["PHYS_0001"]).page
    assert [word.text for line in result.lines for word in line.words] == expected
    assert [line.id for line in result.lines] == [line.id for line in page.lines]
    assert (result.lines[0].text, result.lines[0].alternatives[0].text) == ("", "11 CHRONICLE")


@pytest.mark.parametrize("broken", [None, "PHYS_0002"])
def test_pages_that_the_processor_reviews_together_get_their_own_results(
    call, model, corrector, assets, tmp_path, broken
):
    folder = shutil.copytree(assets / "book", tmp_path / "book")
    expected = {}
    for (page_id, source), (_, text) in zip(files_of(folder, "OCR-D-GT-PAGE").items(), pages(9, 15), strict=False):
        if page_id == broken:
            source.write_text("<PcGts>")
        else:
            PageFile.new(typed(text)).save(source)
            expected[page_id] = laid_out(correct_page(typed(text), corrector))
    done = call(
        "ocrd-eval-correct", "-I", "OCR-D-GT-PAGE", "-O", "FIXED", "-P", "model", model, cwd=folder, ok=not broken
    )
    assert {page_id: laid_out(read_page(path)) for page_id, path in files_of(folder, "FIXED").items()} == expected
    assert expected and ("Page PHYS_0002 failed" in done.stderr) == bool(broken)
