"""OCR-D core is the reference: both must find the same things at the same coordinates."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from imaging.typeset import Sheet, plain_sheet
from ocrd import Resolver
from ocrd_models.ocrd_page import AlternativeImageType, parseString, to_xml
from ocrd_utils import initLogging, transform_coordinates
from PIL import ExifTags, Image, ImageDraw

from ocrd_eval.document import Box, Page, Region, format_points
from ocrd_eval.formats.page import to_document
from ocrd_eval.formats.xml import parse
from ocrd_eval.imaging.load import image_size, save_png
from ocrd_eval.imaging.marks import find_marks
from ocrd_eval.imaging.preprocess import preprocess
from ocrd_eval.imaging.view import page_view

DOT = (231, 172)
XML = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
<Page imageFilename="scan.png" imageWidth="{size[0]}" imageHeight="{size[1]}" {page}>{border}
<TextRegion id="r" {region}><Coords points="90,80 400,95 390,300 100,290"/>
<TextLine id="l"><Coords points="120,150 370,155 370,200 120,190"/></TextLine></TextRegion></Page></PcGts>"""


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    initLogging()
    monkeypatch.chdir(tmp_path)
    scan = Image.new("L", (500, 400), 220)
    ImageDraw.Draw(scan).rectangle((DOT[0] - 4, DOT[1] - 4, DOT[0] + 3, DOT[1] + 3), 0)
    scan.save("scan.png")
    return Resolver().workspace_from_nothing(str(tmp_path))


def core_page(page=None, region=None, border="30,20 470,40 460,380 20,360", size=(500, 400)):
    page, region = ("" if angle is None else f'orientation="{angle}"' for angle in (page, region))
    border = border and f'<Border><Coords points="{border}"/></Border>'
    return parseString(XML.format(page=page, region=region, border=border, size=size).encode(), silence=True)


def core_images(workspace, root):
    region = root.Page.TextRegion[0]
    page = workspace.image_from_page(root.Page, "p")[:2]
    below = workspace.image_from_segment(region, *page)
    return {
        "page": (root.Page, *page),
        "region": (region, *below),
        "line": (region.TextLine[0], *workspace.image_from_segment(region.TextLine[0], *below)),
    }


def derive(workspace, root, level, feature, change=lambda image: image.point(lambda gray: 255 * (gray > 110))):
    """Adds an image as another processor would."""
    element, image, coords = core_images(workspace, root)[level]
    change(image).save(f"{level}-{feature}.png")
    comments = f"{coords['features']},{feature}"
    element.add_AlternativeImage(AlternativeImageType(filename=f"{level}-{feature}.png", comments=comments))


def line_view(root, folder):
    (folder / "page.xml").write_text(to_xml(root))
    page = to_document(parse(folder / "page.xml"))
    return page_view(page, folder).of(page.regions[0]).of(page.lines[0])


def dot_on_page(view):
    return view.to_page(np.argwhere(view.image < 110)[:, ::-1].mean(axis=0) + 0.5)


@pytest.mark.parametrize("border", ["", "30,20 470,40 460,380 20,360"])
@pytest.mark.parametrize("angles", [(None, None), (3.5, None), (-90, None), (177, 180), (2, -88), (None, -4), (93, 0)])
@pytest.mark.parametrize("levels", ["", "page", "region", "line", "page region line"])
def test_a_line_is_seen_as_core_sees_it(workspace, tmp_path, border, angles, levels):
    root = core_page(*angles, border)
    for level in levels.split():
        derive(workspace, root, level, "binarized")
    view = line_view(root, tmp_path)
    assert dot_on_page(view) == pytest.approx(DOT, abs=2)
    assert view.transform[:2, :2] == pytest.approx(core_images(workspace, root)["line"][2]["transform"][:2, :2])
    assert view.image.max() == (255 if levels else 220)


def test_border_and_orientation_that_came_after_an_image_still_apply(workspace, tmp_path):
    root = core_page(border="")
    derive(workspace, root, "page", "binarized")
    later = core_page(page=-92)
    later.Page.AlternativeImage = root.Page.AlternativeImage
    view = line_view(later, tmp_path)
    assert dot_on_page(view) == pytest.approx(DOT, abs=1)
    assert view.box[2:] == pytest.approx(core_images(workspace, later)["page"][1].size, abs=1)


def test_the_image_with_most_features_wins_though_it_is_not_the_last(workspace, tmp_path):
    root = core_page()
    derive(workspace, root, "region", "binarized")
    root.Page.TextRegion[0].add_AlternativeImage(AlternativeImageType(filename="absent.png", comments=""))
    assert line_view(root, tmp_path).features == ("binarized",)


def test_a_line_fills_its_own_image_of_another_size(workspace, tmp_path):
    root = core_page()
    derive(workspace, root, "line", "dewarped", lambda image: image.resize((500, 75)))
    view = line_view(root, tmp_path)
    assert dot_on_page(view) == pytest.approx(DOT, abs=1)
    assert view.outline(view.owner).tolist() == [[0, 0], [500, 0], [500, 75], [0, 75]]


@pytest.mark.parametrize("turn", [0, 3, 92, 176, -90])
def test_core_derives_what_preprocessing_records(workspace, tmp_path, turn):
    scan = plain_sheet().image.rotate(turn, Image.Resampling.BILINEAR, expand=True, fillcolor=0)
    scan.save("scan.png")
    bare = Page(image_filename="scan.png", width=scan.width, height=scan.height)
    page, view, features = preprocess(bare, page_view(bare, tmp_path))
    root = core_page(page.orientation, border=page.border, size=scan.size)
    derived = np.asarray(workspace.image_from_page(root.Page, "p")[0])
    assert derived.shape == pytest.approx(view.image.shape, abs=2)
    assert np.argwhere(derived[50:-50, 50:-50] < 110).mean(axis=0) == pytest.approx(
        np.argwhere(view.image[50:-50, 50:-50] < 110).mean(axis=0), abs=2
    )

    save_png(view.image, tmp_path / "ours.png")
    root.Page.add_AlternativeImage(AlternativeImageType(filename="ours.png", comments=",".join(features)))
    image, coords, _ = workspace.image_from_page(root.Page, "p")
    assert np.array_equal(image, view.image)
    assert transform_coordinates(np.array([DOT]), coords["transform"]) == pytest.approx(view.from_page([DOT]), abs=1.5)


@pytest.mark.parametrize("name", ["photo.jpg", "photo.png", "photo.tif"])
@pytest.mark.parametrize(("tag", "stored"), [(3, 180), (6, 90), (8, 270)])
def test_exif_turns_the_view_and_leaves_the_coordinates_as_core_has_them(workspace, tmp_path, name, tag, stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = tag
    Image.open("scan.png").rotate(stored, expand=True).save(name, exif=exif, compression="tiff_lzw")
    width, height = image_size(tmp_path / name)
    view = page_view(Page(image_filename=name, width=width, height=height), tmp_path)
    assert view.from_page(dot_on_page(view)) == pytest.approx(DOT, abs=1)
    in_core = np.asarray(workspace._resolve_image_as_pil(name))
    assert dot_on_page(view) == pytest.approx(np.argwhere(in_core < 110)[:, ::-1].mean(axis=0), abs=1)


def test_regions_drawn_on_the_turned_photo_are_found(tmp_path):
    upright, exif = Sheet(300, 200).line(20, 20, "mill").image, Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    upright.rotate(90, expand=True).save(tmp_path / "photo.png", exif=exif)
    page = Page([Region("r", points=format_points(Box(0, 0, 99, 99).polygon))], "photo.png", 300, 200)
    assert np.array_equal(page_view(page, tmp_path).image, upright)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_marks_are_measured_as_opencv_measures_them(mask):
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    found, boxes, areas = find_marks(mask)
    assert found.tolist() == labels.tolist()
    assert np.column_stack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2], areas]).tolist() == stats[1:].tolist()
