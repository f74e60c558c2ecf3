from copy import deepcopy
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ocrd_validators import PageValidator

from ocrd_eval.document import Box, Glyph, Line, Page, Reading, Region, Word, format_points
from ocrd_eval.formats import page_text, read_text
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.normalization import load_profile, normalize_page
from ocrd_eval.normalization.files import normalize_file
from ocrd_eval.normalization.rules import build_rule

LEVELS = ["auto", "region", "line", "word", "glyph"]


def profile_of(*tables):
    return load_profile("default").with_rules(build_rule(table, "", "", "NFC") for table in tables)


PROFILES = {
    **{name: load_profile(name) for name in ["ocrd-level1", "dehyphenate", "punctuation", "no-blanks", "search"]},
    "splitting": profile_of({"replace": {"/": " / ", ",": ",\n", "ﬁ": "f i"}}),
    "by context": profile_of({"pattern": r"^a\n", "with": ""}, {"pattern": "b a", "with": "ab/"}),
    "blanks kept": replace(profile_of({"replace": {"/": "  "}}), blanks="keep"),
}


def outline(left, right, top, bottom):
    return format_points(Box(left * 10, top * 10, right * 10, bottom * 10).polygon)


def typeset(*regions):
    """Each character takes a square of 10 pixels."""
    page, row = Page(image_filename="a.png", width=999, height=999), 0
    for text in regions:
        region = Region(f"r{row}", text, outline(0, 99, 0, 99))
        for line_text in text.split("\n"):
            line, x = Line(f"l{row}", line_text, outline(0, 99, row, row + 1)), 0
            for word in line_text.split():
                glyphs = [Glyph(f"g{row}.{n}", c, outline(n, n + 1, row, row + 1)) for n, c in enumerate(word, x)]
                line.words.append(Word(f"w{row}.{x}", word, outline(x, x + len(word), row, row + 1), glyphs=glyphs))
                x += len(word) + 1
            region.lines.append(line)
            row += 1
        page.regions.append(region)
    return page


def faults(path):
    return [str(error) for error in PageValidator.validate(filename=str(path), check_coords=True).errors]


def words_of(page):
    return [(word.id, word.text, word.box.left, word.box.right) for line in page.lines for word in line.words]


def texts(separator, parts):
    return st.lists(parts, min_size=1, max_size=3).map(separator.join)


@pytest.mark.parametrize("name", PROFILES)
@given(st.lists(texts("\n", texts(" ", st.text("abſﬁ-,/\u0308", min_size=1, max_size=3))), min_size=1, max_size=2))
def test_all_levels_hold_the_normalized_text(name, regions):
    page, profile = typeset(*regions), PROFILES[name]
    before = deepcopy(page)
    result = normalize_page(page, profile)
    assert page == before
    expected = [line.strip() for line in profile.apply(page_text(page)).split("\n") if line.strip()]
    for level in LEVELS if profile.blanks == "collapse" else LEVELS[:-1]:
        assert page_text(result, level) == "\n".join(expected)
    names = [segment.id for segment in result.walk()]
    assert len(set(names)) == len(names) and {line.id for line in page.lines} <= set(names)
    assert all(segment.text == segment.joined_parts() for segment in result.walk() if segment.parts)


def test_a_broken_word_joins_on_its_first_line_and_lends_nothing_to_its_neighbour():
    result = normalize_page(typeset("a wind-", "mill mild"), load_profile("dehyphenate"))
    assert words_of(result) == [("w0.0", "a", 0, 10), ("w0.2", "windmill", 20, 70), ("w1.5", "mild", 50, 90)]


def test_split_and_joined_words_get_their_own_outlines():
    result = normalize_page(typeset("a/bc d e"), profile_of({"replace": {"/": " ", "d e": "de"}}))
    assert words_of(result) == [("w0.0", "a", 0, 10), ("w0.0_2", "bc", 20, 40), ("w0.5", "de", 50, 80)]


def test_a_ligature_stays_one_glyph_with_its_confidence_and_alternatives():
    page = typeset("ﬁn")
    glyph = page.lines[0].words[0].glyphs[0]
    glyph.confidence, glyph.alternatives = 0.7, [Reading("fi", 0.2), Reading("ﬂ", 0.1)]
    result = normalize_page(page, load_profile("ocrd-level2"))
    assert result.lines[0].words[0].glyphs[0] == replace(glyph, text="fi", alternatives=[Reading("fl", 0.1)])


def test_regions_without_lines_and_outer_regions():
    page = typeset("ſo")
    page.regions[0].parent = "outer"
    page.regions += [Region("outer", "ſo"), Region("bare", "daſ\niſt")]
    result = normalize_page(page, load_profile("long-s"))
    assert [region.text for region in result.regions] == ["so", "so", "das\nist"]


@pytest.mark.parametrize("name", PROFILES)
@pytest.mark.parametrize("right_to_left", [False, True])
def test_ocrd_finds_the_result_valid(tmp_path, name, right_to_left):
    page = typeset("a\nſo/ﬁn , b a wind-\nmill\n,\nturns, now-", "here a\u0308")
    for segment in page.walk():
        segment.right_to_left = right_to_left
    PageFile.new(page).save(tmp_path / "in.xml")
    normalize_file(tmp_path / "in.xml", tmp_path / "out.xml", PROFILES[name])
    assert faults(tmp_path / "out.xml") == []
    assert read_text(tmp_path / "out.xml", "word") == PROFILES[name].apply(page_text(page))


def test_a_real_page_stays_valid(book, tmp_path):
    source, profile = min((book("BrenBreu") / "OCR-D-GT-PAGE").iterdir()), load_profile("search-lines")
    normalize_file(source, tmp_path / "out.xml", profile)
    assert {read_text(tmp_path / "out.xml", level) for level in LEVELS} == {profile.apply(read_text(source))}
    assert len(faults(tmp_path / "out.xml")) <= len(faults(source))
