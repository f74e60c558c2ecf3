from dataclasses import replace

import numpy as np
import pytest
import shapely
from imaging.typeset import INK, PAPER, SCRIPTS, Sheet, page_of, plain_sheet
from PIL import Image, ImageOps

from ocrd_eval.document import Box, DerivedImage, Region, format_points, parse_points
from ocrd_eval.imaging.preprocess import preprocess


def border_of(image):
    return Box.around(parse_points(preprocess(*page_of(image)).page.border))


def off_by(image, turn):
    turned = image.rotate(turn, Image.Resampling.BILINEAR, expand=True, fillcolor=0)
    return abs((preprocess(*page_of(turned)).page.orientation - turn + 180) % 360 - 180)


@pytest.mark.parametrize("turn", [0, 0.6, -5, 12, 90, 183, 268])
def test_skew_and_quarter_turns_are_undone(turn):
    assert off_by(plain_sheet().image, turn) <= 0.15


@pytest.mark.parametrize("script", sorted(set(SCRIPTS) - {"latin", "capitals"}))
@pytest.mark.parametrize("turn", [0, 90, 180])
def test_other_scripts_end_upright_too(script, turn):
    assert off_by(plain_sheet(script).image, turn) <= 0.2


def test_doubtful_pages_are_not_turned():
    figures, vertical = Sheet(), Sheet(script="chinese")
    for row in range(30):
        for column in range(10):
            figures.line(100 + 90 * column, 100 + 30 * row, str((row * 7 + column * 3) % 10))
            vertical.line(100 + 60 * column, 100 + 30 * row, vertical.random.choice("".join(vertical.words)))
    for sheet in (figures, vertical, plain_sheet("capitals"), Sheet().line(400, 600, "996 009")):
        assert off_by(sheet.image, 0) <= 0.2


def test_columns_on_different_baselines_are_not_taken_for_skew():
    assert off_by(Sheet().column(60, 100, 470, 40, 20).column(570, 112, 470, 40, 20).image, 0) == 0


def test_black_edges_and_a_labelled_colour_bar_are_cut_off():
    scan = ImageOps.expand(plain_sheet().image, (70, 50, 40, 260), 15)
    scan.paste(Sheet(900, 130).line(20, 5, "Colour patches 1 2 3 4").image, (150, 1620))
    for number, level in enumerate((40, 150, 90, 240, 60, 180)):
        scan.paste(level, (150 + 150 * number, 1670, 300 + 150 * number, 1750))
    assert border_of(scan) == pytest.approx((70, 50, 1170, 1550), abs=8)


def test_a_strip_of_the_facing_page_is_cut_off():
    sheet = Sheet(1400).column(-600, 160, 780, 28).column(450, 160, 840, 28)
    sheet.draw.rectangle((300, 0, 315, 1500), 140)
    assert 185 < border_of(sheet.image).left < 440


@pytest.mark.parametrize("margin", [0, 8])
def test_a_tight_clipping_keeps_its_outer_columns(margin):
    sheet = Sheet(1340 + 2 * margin, 900)
    for column in range(3):
        sheet.column(margin + 460 * column, 10, 420, 30, 20)
        sheet.draw.line((margin + 440 + 460 * column, 0, margin + 440 + 460 * column, 900), INK, 2)
    assert border_of(sheet.image) == sheet.view.box


def test_both_halves_of_a_double_page_stay():
    sheet = Sheet(2200).column(130, 160, 840, 28).column(1230, 160, 840, 5)
    sheet.draw.rectangle((1060, 0, 1140, 1500), 20)
    assert border_of(sheet.image) == pytest.approx((0, 0, 2200, 1500), abs=4)


def test_notes_behind_a_rule_and_a_head_above_a_picture_stay():
    sheet = Sheet().column(300, 600, 700, 20).column(60, 700, 170, 3, 20).line(500, 40, "12")
    sheet.draw.line((265, 100, 265, 1450), INK, 3)
    sheet.draw.rectangle((280, 110, 1000, 560), 30)
    assert border_of(sheet.image) == pytest.approx((0, 0, 1100, 1500), abs=4)


@pytest.mark.parametrize("size", [(800, 1100), (1, 1), (3, 900), (5000, 2)])
@pytest.mark.parametrize("level", [0, PAPER, 255])
def test_a_blank_page_stays_whole(size, level):
    page, view, _ = preprocess(*page_of(Image.new("L", size, level)), binarize=True)
    assert (page.orientation, view.box[2:]) == (0, size)
    assert view.image.min() == 255 or level == 0


def test_binarizing_keeps_the_text_in_a_shadow():
    image = plain_sheet().view.image
    shaded = Image.fromarray((image * np.linspace(0.45, 1, image.shape[1])).astype(np.uint8))
    _, view, features = preprocess(*page_of(shaded), crop=False, deskew=False, binarize=True)
    assert features == ("binarized",)
    assert set(np.unique(view.image)) == {0, 255}
    assert view.image[image < 80].max() == 0
    assert view.image[image == PAPER].min() == 255


def test_each_step_can_be_left_out():
    page, view = page_of(plain_sheet().image.rotate(3, expand=True))
    cropped, turned = preprocess(page, view, deskew=False), preprocess(page, view, crop=False)
    assert (cropped.page.orientation, cropped.features) == (None, ("cropped",))
    assert (turned.page.border, turned.features) == ("", ("deskewed",))


def test_given_regions_stay_inside_and_images_that_no_longer_fit_go():
    page, view = page_of(ImageOps.expand(plain_sheet().image, 100, 15))
    region = Region("r", points=format_points(Box(20, 300, 600, 500).polygon))
    images = [DerivedImage("a.png", ("binarized",)), DerivedImage("b.png", ("cropped",))]
    page = preprocess(replace(page, regions=[region], images=images), view).page
    assert shapely.Polygon(parse_points(page.border)).covers(shapely.Polygon(region.polygon))
    assert page.images == images[:1]
