from copy import deepcopy

import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st

from ocrd_eval.document import Box, Line, Page, Region, Word, format_points
from ocrd_eval.engines import recognize_page
from ocrd_eval.engines.base import Symbol
from ocrd_eval.engines.words import fill_line
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.imaging.lines import Cut, cut_line
from ocrd_eval.imaging.view import View, page_view

TEXT = "Every word has its box"


def page_of(image, orientation=None):
    points = format_points(View(image).box.polygon)
    return Page([Region("r", points=points, lines=[Line("l", points=points)], orientation=orientation)])


def assert_inside(parent):
    """By the rules of `ocrd validate page --check-coords`."""
    for part in parent.parts:
        shape = shapely.Polygon(part.polygon)
        assert len(part.polygon) >= 4 and shape.is_valid and min(shape.bounds) >= 0
        if shapely.Polygon(parent.polygon).is_valid:
            assert shape.within(shapely.Polygon(parent.polygon).buffer(1.5))
        assert_inside(part)


@pytest.mark.parametrize("runtime", ["onnx", "native"])
def test_words_lie_on_their_ink(printed, face, tesseract, runtime):
    image = printed(TEXT)
    [line] = recognize_page(page_of(image), View(image), tesseract("eng", runtime)).lines
    assert [word.text for word in line.words] == TEXT.split()
    for word in line.words:
        start = 20 + face().getlength(TEXT[: TEXT.index(word.text)])
        left, top, right, bottom = face().getbbox(word.text)
        assert word.box == pytest.approx((start + left, 9 + top, start + right, 9 + bottom), abs=4)
        assert 0.5 < word.confidence <= 1


def test_glyphs_lie_on_their_ink(printed, face, tesseract):
    image = printed(TEXT)
    [line] = recognize_page(page_of(image), View(image), tesseract(), "glyph").lines
    expected = [20 + face().getlength(TEXT[:index]) for index, letter in enumerate(TEXT) if letter != " "]
    assert [glyph.box.left for word in line.words for glyph in word.glyphs] == pytest.approx(expected, abs=4)


@pytest.mark.parametrize("runtime", ["onnx", "native"])
def test_right_to_left(printed, tesseract, runtime):
    image = printed("הספר נדפס בשנת 1850 בעיר", "DejaVu Sans")
    [region] = recognize_page(page_of(image), View(image), tesseract("heb", runtime), "glyph").regions
    words = region.lines[0].words
    assert region.right_to_left and [word.right_to_left for word in words] == [True, True, True, False, True]
    for parts, leftward in [(words, True), (words[0].glyphs, True), (words[3].glyphs, False)]:
        lefts = [part.box.left for part in parts]
        assert lefts == sorted(set(lefts), reverse=leftward)


def test_a_glyph_is_a_cluster(printed, tesseract):
    image = printed("यह किताब पुरानी है", "Noto Sans Devanagari")
    [line] = recognize_page(page_of(image), View(image), tesseract("hin"), "glyph").lines
    assert [glyph.text for glyph in line.words[1].glyphs] == ["कि", "ता", "ब"]


def test_turned_region(printed, tesseract):
    image = np.ascontiguousarray(np.rot90(printed(TEXT)))
    [region] = recognize_page(page_of(image, 90), View(image), tesseract(), "glyph").regions
    assert region.text == TEXT
    assert region.lines[0].words[0].box.top > region.lines[0].words[1].box.bottom
    assert_inside(region)


@pytest.mark.parametrize(("level", "kinds"), [("region", 1), ("line", 2), ("word", 3), ("glyph", 4)])
def test_levels(printed, tesseract, level, kinds):
    image = printed(TEXT)
    page = recognize_page(page_of(image), View(image), tesseract(), level)
    assert len({type(segment) for segment in page.walk() if segment.text}) == kinds


def test_input_text_plays_no_part(printed, tesseract):
    image = np.vstack([printed(TEXT), np.full_like(printed(TEXT), 225)])
    bare = page_of(image[:72])
    bare.regions[0].lines.append(Line("blank", points=format_points(Box(0, 80, 300, 140).polygon)))
    told = deepcopy(bare)
    for segment in told.walk():
        segment.text, segment.confidence = "secret", 0.5
    told.lines[1].words = [Word("w", "secret", told.lines[1].points)]
    result = recognize_page(told, View(image), tesseract())
    assert result == recognize_page(bare, View(image), tesseract())
    assert [(line.id, line.text) for line in result.lines] == [("l", TEXT), ("blank", "")]


@pytest.mark.parametrize("regions_given", [False, True])
def test_missing_lines_are_found(assets, tesseract, regions_given):
    truth = PageFile.open(min((assets / "book" / "OCR-D-GT-PAGE").iterdir())).page
    page = deepcopy(truth)
    page.regions = [Region(region.id, points=region.points) for region in page.regions if regions_given]
    found = recognize_page(page, page_view(page, assets / "book"), tesseract())
    assert len({line.text for line in found.lines} & {line.text for line in truth.lines}) >= 0.8 * len(truth.lines)


@given(
    st.lists(st.tuples(st.integers(0, 450), st.integers(0, 70)), min_size=3, max_size=12),
    st.lists(st.tuples(st.sampled_from("ab "), st.integers(-20, 500)), max_size=25),
    st.sampled_from([0, 3.7, 90]),
)
def test_polygons_are_valid_whatever_the_line_and_the_engine_give(printed, polygon, marks, angle):
    line = Line("l", points=format_points(polygon))
    view = cut_line(View(printed(TEXT)).turned(angle, polygon), line, Cut.BOX)
    assume(view.image.size)
    fill_line(line, [Symbol(text, x, x + 3, 0.9) for text, x in marks], view, "glyph")
    assert line.text == line.joined_parts()
    assert_inside(line)


def test_real_jagged_lines(book, tesseract):
    folder = book("herbdulc")
    page = PageFile.open(min((folder / "OCR-D-GT-PAGE").iterdir())).page
    result = recognize_page(page, page_view(page, folder), tesseract("Fraktur"), "glyph")
    assert sum(len(line.words) for line in result.lines) > 100
    for line in result.lines:
        assert_inside(line)
