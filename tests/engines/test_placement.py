import cv2
import numpy as np
import pytest
from PIL import Image

from ocrd_eval.document import Box, Line, Page, Region, Word, format_points
from ocrd_eval.errors import InputError
from ocrd_eval.imaging.view import View, page_view
from ocrd_eval.steps.recognize import Recognize

TEXTS = ["The ferry left the harbour", "carrying flour and pears", "when the bridge was closed"]
SIDE = 800


@pytest.fixture(scope="module")
def sheet(printed):
    """An image, and the box and the baseline of each of its lines."""
    image, places = np.full((SIDE, SIDE), 225, np.uint8), []
    for top, text in zip((300, 356, 412), TEXTS, strict=True):
        line = printed(text)
        area = image[top : top + len(line), 130 : 130 + line.shape[1]]
        np.minimum(area, line, out=area)
        right = 115 + line.shape[1]
        places.append((Box(145, top + 8, right, top + 55).polygon, [(150, top + 43), (right, top + 43)]))
    return image, places


def page_of(lines):
    return Page([Region("r", lines=lines)], "scan.png", SIDE, SIDE)


@pytest.mark.parametrize("outlined", [True, False], ids=["outline", "baseline only"])
@pytest.mark.parametrize("angle, direction", [(0, 1), (0, -1), (35, 1), (90, 1), (90, -1), (180, 1), (270, 1)])
def test_a_baseline_tells_how_a_line_lies(sheet, tesseract, angle, direction, outlined):
    image, places = sheet
    turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), angle, 1)

    def turned(points):
        return format_points(np.array(points) @ turn[:, :2].T + turn[:, 2])

    lines = [Line(points=turned(box) if outlined else "", baseline=turned(base[::direction])) for box, base in places]
    view = View(cv2.warpAffine(image, turn, (SIDE, SIDE), borderValue=(225,)))
    page = Recognize(tesseract()).read(page_of(lines), view)
    assert page.text.split("\n") == TEXTS
    assert all(line.points and len(line.words) == len(line.text.split()) for line in page.lines)


def test_lines_without_a_place_are_placed_by_their_words_or_found(sheet, tesseract):
    image, places = sheet
    by_words = page_of([Line(words=[Word(points=format_points(box))]) for box, _ in places])
    for page in (by_words, page_of([Line("nowhere")])):
        assert Recognize(tesseract()).read(page, View(image)).text.split("\n") == TEXTS


@pytest.mark.parametrize(
    "copy",
    [
        lambda image: np.pad(cv2.resize(image, (600, 600)), ((0, 70), (0, 0)), constant_values=150),
        lambda image: np.pad(cv2.resize(image, (600, 600)), ((42, 0), (0, 0)), constant_values=150),
        lambda image: image[:700],
        lambda image: cv2.resize(image, (800, 1000)),
    ],
    ids=["footer", "header", "trimmed", "stretched"],
)
def test_lines_are_placed_on_a_copy_of_other_proportions(sheet, tesseract, tmp_path, copy):
    image, places = sheet
    Image.fromarray(copy(image)).save(tmp_path / "scan.png")
    page = page_of([Line(points=format_points(box)) for box, _ in places])
    assert Recognize(tesseract()).read(page, page_view(page, tmp_path)).text.split("\n") == TEXTS


@pytest.mark.parametrize("copy", [lambda image: image[250:, 100:], lambda image: np.rot90(image)[:, 30:]])
def test_an_image_that_the_lines_do_not_fit_is_refused(sheet, tmp_path, copy):
    image, places = sheet
    Image.fromarray(copy(image)).save(tmp_path / "scan.png")
    with pytest.raises(InputError, match="800 x 800 .* do not fit .*scan.png"):
        page_view(page_of([Line(points=format_points(box)) for box, _ in places]), tmp_path)


def test_an_outline_that_ends_at_the_baseline_keeps_its_descenders(sheet, tesseract):
    image, places = sheet
    lines = [Line(points=format_points([*box[:2], *base[::-1]]), baseline=format_points(base)) for box, base in places]
    assert Recognize(tesseract()).read(page_of(lines), View(image)).text.split("\n") == TEXTS
