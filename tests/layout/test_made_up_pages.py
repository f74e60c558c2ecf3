from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from imaging.typeset import INK, PAPER, SCRIPTS, Sheet, font, page_of, plain_sheet
from ocrd_validators import PageValidator
from PIL import Image

from ocrd_eval import recognize
from ocrd_eval.document import Box, Page, Region, Zone, format_points
from ocrd_eval.engines import load_engine, recognize_page
from ocrd_eval.formats import read_page
from ocrd_eval.imaging.view import View
from ocrd_eval.layout import segment_page


def find_regions(view):
    return segment_page(Page(), view).regions


def find_lines(view, region, nested=()):
    return (
        segment_page(Page([region, *(replace(each, id="inner", parent=region.id) for each in nested)]), view)
        .regions[0]
        .lines
    )


def lines_of(regions):
    return [line for region in regions for line in region.lines]


def assert_found_in_order(sheet):
    regions = find_regions(sheet.view)
    assert sheet.order_of(lines_of(regions)) == sheet.each_once
    return regions


def newspaper():
    sheet = Sheet(2000, 2400).line(330, 40, "The Weekly Miller", 140)
    for column in range(4):
        sheet.line(80 + 470 * column, 260, "About the grain", 34).column(60 + 470 * column, 320, 440, 30, 20, 1.3)
    sheet.line(150, 1160, "Farmers talked about the weather by the quiet river", 64)
    for column in range(3):
        sheet.column(60 + 625 * column, 1280 + 7 * column, 595, 38 - 9 * column, 20, 1.3)
        sheet.draw.line((45 + 625 * column, 1280, 45 + 625 * column, 2300), INK, 2)
    return sheet


@pytest.mark.parametrize("script", SCRIPTS)
def test_each_line_is_found_once_with_all_its_ink(script):
    sheet = plain_sheet(script)
    covered = np.zeros_like(sheet.view.image)
    for line in lines_of(assert_found_in_order(sheet)):
        cv2.fillPoly(covered, [np.array(line.polygon, np.int32)], 1)
    assert cv2.dilate(covered, np.ones((3, 3)))[sheet.view.image < 110].mean() > 0.995


def test_a_newspaper_is_read_column_by_column_under_each_headline():
    assert_found_in_order(newspaper())


def test_head_columns_notes_and_catchword_come_in_order():
    sheet = Sheet().line(60, 50, "12").line(420, 50, "The old mill")
    sheet.column(60, 130, 470, 30, 20).column(570, 130, 470, 30, 20).column(60, 1040, 980, 4, 20)
    assert_found_in_order(sheet.line(970, 1165, "river", 20).line(500, 1165, "B 2", 20))


def test_footnotes_in_two_short_columns_are_read_one_after_the_other():
    assert_found_in_order(Sheet().column(60, 100, 980, 24).column(60, 1120, 475, 3, 18).column(565, 1120, 475, 3, 18))


def test_ragged_lines_and_lists_stay_whole():
    sheet = Sheet()
    for row in range(30):
        words = " ".join(sheet.random.choices(sheet.words, k=8))
        sheet.line(100 if row % 3 == 0 else 160, 100 + 40 * row, f"{row // 3})   {words}" if row % 3 == 0 else words)
    assert_found_in_order(sheet)


def test_a_table_of_contents_is_read_row_by_row():
    sheet = Sheet().line(420, 60, "Contents", 40)
    for row in range(18):
        sheet.line(130, 160 + 50 * row, " ".join(sheet.random.choices(sheet.words, k=3 + row % 4)))
        sheet.line(900, 160 + 50 * row, str(11 + 7 * row))
    found = sheet.order_of(lines_of(find_regions(sheet.view)))
    assert sum(found, []) == list(range(len(sheet.boxes)))


@pytest.mark.parametrize("left", [30, 890])
def test_a_marginal_note_follows_its_paragraph(left):
    sheet = Sheet().column(200, 100, 680, 12).column(left, 190, 160, 4, 18).column(200, 660, 680, 12)
    assert [region.kind for region in assert_found_in_order(sheet)] == ["paragraph", "marginalia", "paragraph"]


def test_small_print_on_a_title_page_is_found():
    sheet = Sheet().line(150, 150, "THE OLD", 170).line(250, 380, "MILL", 220).line(300, 800, "BY A FARMER", 64)
    assert_found_in_order(sheet.line(380, 1300, "printed in the year 1901", 24))


def test_a_screened_picture_gives_no_lines():
    sheet = Sheet().column(130, 100, 840, 6).column(130, 1100, 840, 6)
    y, x = np.indices((640, 832))
    dots = np.sin(0.8 * x) + np.sin(0.8 * y) > 0.9 + 0.3 * np.sin(x / 90)
    sheet.image.paste(Image.fromarray(np.where(dots, INK, PAPER).astype(np.uint8)), (128, 384))
    assert_found_in_order(sheet)


@pytest.mark.parametrize("tone", [lambda gray: 255 - gray, lambda gray: 170 + gray // 5], ids=["negative", "faint"])
def test_negative_and_faint_pages_give_the_same_lines(tone):
    sheet = plain_sheet()
    sheet.image = sheet.image.point(tone)
    assert_found_in_order(sheet)


def test_the_corner_of_the_page_hides_no_note():
    sheet = Sheet().column(200, 100, 680, 32).line(40, 1200, "old mill", 22)
    sheet.draw.line([(10, 1130), (10, 1450), (190, 1450)], INK, 8)
    assert [32] in sheet.order_of(lines_of(find_regions(sheet.view)))


def test_no_line_runs_out_to_dirt_in_the_gutter():
    sheet = plain_sheet()
    for box in sheet.boxes[::6]:
        sheet.draw.rectangle((1040, box.top + 4, 1047, box.top + 22), INK)
    assert not [line for line in lines_of(find_regions(sheet.view)) if line.box.left < 970 < 1000 < line.box.right]


def test_a_drop_capital_stands_before_its_lines():
    sheet = Sheet().line(125, 140, "B", 150).column(250, 160, 720, 3).column(130, 282, 840, 12)
    assert assert_found_in_order(sheet)[0].kind == "drop-capital"


@pytest.mark.parametrize("factor", [0.3, 3])
def test_the_resolution_does_not_matter(factor):
    sheet = plain_sheet()
    assert sheet.order_of(lines_of(find_regions(sheet.view.resized(factor)))) == sheet.each_once


def test_a_skewed_page_gives_regions_that_say_so():
    sheet = Sheet().column(60, 130, 470, 30, 20).column(570, 130, 470, 30, 20)
    turned = sheet.view.turned(-4, sheet.view.corners)
    regions = find_regions(View(turned.image))
    for line in lines_of(regions):
        line.points = format_points(turned.to_page(line.polygon))
    assert sheet.order_of(lines_of(regions)) == sheet.each_once
    assert [region.orientation for region in regions] == pytest.approx([4, 4], abs=0.15)


def test_lines_are_followed_into_the_bend_of_the_spine():
    sheet = Sheet().column(130, 160, 840, 28, leading=1.2)
    rows, columns = np.indices(sheet.view.image.shape, np.float32)
    lift = 60 * (columns / 1000) ** 4 * (rows / 700 - 1)
    bent = View(cv2.remap(sheet.view.image, columns, rows + lift, cv2.INTER_LINEAR, borderValue=PAPER))
    lines = lines_of(find_regions(bent))
    assert len(lines) == len(sheet.boxes)
    for line, box in zip(lines, sheet.boxes, strict=True):
        y = (box.top + box.bottom) // 2
        assert shapely.Polygon(line.polygon).contains(shapely.Point(950, y - lift[y, 950]))


def test_polygons_are_valid_and_inside_their_parents_also_at_the_edge():
    sheet = Sheet(900, 700).column(-5, -8, 920, 18)
    regions = find_regions(sheet.view)
    assert len(lines_of(regions)) >= 17
    for region in regions:
        outline = shapely.Polygon(region.polygon)
        assert outline.is_valid and shapely.box(0, 0, 900, 700).covers(outline)
        for line in region.lines:
            assert shapely.Polygon(line.polygon).is_valid and outline.buffer(1).covers(shapely.Polygon(line.polygon))


def test_right_to_left_columns_start_at_the_right():
    sheet = Sheet(script="hebrew").column(570, 130, 470, 20).column(60, 130, 470, 20)
    page = recognize_page(*page_of(sheet.image), load_engine("tesseract", "heb"))
    assert sheet.order_of(page.lines) == sheet.each_once
    ids = [segment.id for segment in page.walk()]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize("size", [(800, 1100), (1, 1), (3, 900)])
def test_blank_paper_has_no_regions(size):
    grain = np.random.default_rng(0).normal(PAPER, 5, size).astype(np.uint8)
    assert find_regions(View(grain)) == []


def read_as(sheet, readings):
    def read(page):
        for line in page.lines:
            for number in sheet.order_of([line])[0]:
                line.text, line.confidence = readings[number]

    return [line.text for line in segment_page(Page(), sheet.view, read).lines]


def test_a_page_number_stays_though_it_is_read_with_doubt():
    sheet = Sheet().line(130, 100, "12").column(130, 160, 840, 3)
    readings = [("12", 0.8)] + [("a line that is read well", 0.97)] * 3
    assert read_as(sheet, readings) == [text for text, _ in readings]


def test_a_model_of_the_wrong_script_loses_no_lines():
    assert len(read_as(Sheet().column(130, 160, 840, 4), [("q l ai w e r tt z u", 0.4)] * 3 + [("ai", 0.4)])) == 4


@pytest.mark.parametrize("turn", [0, 2, 90])
def test_lines_are_found_in_a_region_and_only_there(turn):
    sheet = Sheet().column(60, 130, 470, 9)
    wanted = sheet.each_once
    sheet.column(570, 130, 470, 9).line(60, 520, "below the region")
    turned = sheet.view.turned(-turn, sheet.view.corners)
    region = Region("r", points=format_points(Box(50, 120, 540, 505).polygon), orientation=turn)
    lines = find_lines(View(turned.image, turned.transform), region)
    assert sheet.order_of(lines) == wanted
    assert lines[0].id == "r_line0001"


def test_a_region_leaves_the_text_of_nested_ones_to_them():
    sheet = Sheet().column(60, 130, 470, 9)
    outer, inner = (Region("r", points=format_points(Box(50, top, 540, 505).polygon)) for top in (120, 372))
    assert sheet.order_of(find_lines(sheet.view, outer, [inner])) == sheet.each_once[:6]
    assert find_lines(sheet.view, outer, [outer]) == []


@pytest.mark.parametrize("text", ["7", "river", "12."])
def test_a_tight_region_of_one_word_gets_its_line(text):
    sheet = Sheet(300, 200).line(100, 80, text)
    assert sheet.order_of(find_lines(sheet.view, Region("r", points=format_points(sheet.boxes[0].polygon)))) == [[0]]


@pytest.mark.parametrize("points", ["5,5 50,5 50,50 5,50", "900,900 950,900 950,950 900,950", "5,5 9,9", "5,5 5,5 5,5"])
def test_a_blank_or_senseless_region_has_no_lines(points):
    assert find_lines(page_of(Image.new("L", (99, 99), PAPER))[1], Region("r", points=points)) == []


def table_sheet():
    sheet = Sheet().column(130, 100, 840, 4)
    for row in range(8):
        for column, text in enumerate([sheet.words[row + 1], str(120 + 37 * row), f"{3 + row}.25"]):
            sheet.line(150 + 290 * column, 320 + 50 * row, text)
    for x in (130, 410, 700, 970):
        sheet.draw.line((x, 305, x, 720), INK, 2)
    for y in (305, 362, 720):
        sheet.draw.line((130, y, 970, y), INK, 2)
    return sheet.column(130, 780, 840, 4)


def test_a_table_has_cells_and_is_read_by_row():
    cells = [region.cell[1:3] for region in assert_found_in_order(table_sheet()) if region.cell]
    assert cells == [(row, column) for row in range(8) for column in range(3)]


def test_a_given_table_gets_its_cells():
    sheet = table_sheet()
    page = segment_page(Page(zones=[Zone("t", points=Box(125, 300, 975, 725).points, kind="Table")]), sheet.view)
    assert sheet.order_of(page.lines) == sheet.each_once[4:-4]
    assert {region.cell.table for region in page.regions} == {"t"}


@pytest.mark.parametrize("outlined", [True, False])
@pytest.mark.parametrize("given", [8, 3])
def test_lines_that_are_given_outside_their_region_are_not_found_again(given, outlined):
    sheet = Sheet().column(130, 100, 840, 8)
    loose = lines_of(find_regions(sheet.view))[:given]
    loose = loose if outlined else [replace(line, points="") for line in loose]
    regions = [Region("empty", points=Box(100, 60, 1000, 700).points), Region("eSc_dummyblock_", lines=loose)]
    assert [len(region.lines) for region in segment_page(Page(regions), sheet.view).regions] == [8 - given, given]


def test_a_rule_across_the_columns_ends_them():
    sheet = Sheet().column(60, 100, 470, 16, 20).column(570, 100, 470, 16, 20)
    sheet.draw.line((60, 572, 1040, 572), INK, 3)
    assert_found_in_order(sheet.column(60, 585, 470, 12, 20).column(570, 585, 470, 12, 20))


@pytest.mark.parametrize("turn", [90, -90])
def test_a_sideways_line_is_read(turn):
    sheet, note = (
        Sheet().column(200, 100, 780, 22),
        Sheet(760, 60).line(10, 10, "farmers brought their grain by the river"),
    )
    sheet.image.paste(note.image.rotate(turn, expand=True), (70, 150))
    assert "farmers brought their grain by the river" in recognize(sheet.image, model="eng").text.splitlines()


def test_a_drop_capital_gives_its_letter():
    sheet = Sheet().line(125, 140, "B", 150).column(250, 160, 720, 3).column(130, 282, 840, 6)
    assert recognize(sheet.image, model="eng").regions[0].text == "B"


def test_noise_gives_no_page_of_lines():
    noise = np.where(np.random.default_rng(0).random((1500, 1100)) < 0.3, 0, 255).astype(np.uint8)
    assert len(lines_of(find_regions(View(noise)))) < 10


def test_the_processor_gives_valid_lines_with_baselines_and_no_text(call, sample):
    call("ocrd-eval-segment", "-I", "OCR-D-IMG", "-O", "SEG", cwd=sample)
    [first, *_] = sorted((sample / "SEG").glob("*.xml"))
    assert PageValidator.validate(filename=str(first), check_coords=True, check_baseline=True).is_valid
    page, truth = read_page(first), read_page(min((sample / "OCR-D-GT-PAGE").glob("*.xml")))
    assert len(page.lines) == len(truth.lines)
    assert all(line.baseline and not line.text for line in page.lines)


def test_a_title_takes_nothing_of_the_small_print_beside_it():
    sheet = Sheet(2000, 1500).column(60, 50, 260, 7, 16).line(370, 40, "The Weekly Miller", 140)
    sheet.column(1700, 50, 260, 7, 16)
    sheet.draw.line((60, 250, 1960, 250), INK, 3)
    for column in range(3):
        sheet.column(60 + 645 * column, 290, 610, 40, 20, 1.3)
    assert_found_in_order(sheet)


def test_a_notice_at_the_foot_comes_after_the_footnotes():
    sheet = Sheet().column(60, 100, 980, 22)
    sheet.draw.line((60, 1030, 300, 1030), INK, 2)
    assert_found_in_order(sheet.column(60, 1045, 980, 3, 19).line(400, 1420, "Scanned by the town library", 22))


def test_a_speaker_stays_with_the_verse():
    sheet, verses = Sheet(), ["the old mill stood", "by the quiet river and the bridge", "where the farmers came"]
    for row in range(24):
        sheet.line(205 if row % 2 else 330, 100 + 42 * row, verses[row % 3])
        if row % 2 == 0:
            sheet.draw.text((205, 100 + 42 * row), ["Edward.", "Martha."][row // 2 % 2], INK, font(sheet.font_name, 28))
    lines = lines_of(assert_found_in_order(sheet))
    assert all(line.box.left < 215 for line in lines[::2])


def test_signs_stay_with_their_numbers():
    sheet, cells = Sheet().column(130, 100, 840, 4), [f"{'+—'[n % 5 > 2]} {7 * n % 90 + 10}" for n in range(42)]
    for number, text in enumerate(cells):
        sheet.line(200 + 280 * (number % 3), 320 + 40 * (number // 3), text)
    read = "".join(recognize(sheet.image).text.replace("-", "—").split())
    assert "".join(cells).replace(" ", "") in read
