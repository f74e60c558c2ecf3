import cv2
import numpy as np
import pytest

from ocrd_eval.document import Line
from ocrd_eval.imaging.lines import Cut, cut_image, cut_line
from ocrd_eval.imaging.view import View

TEXT = "Old paper bends, and the light falls unevenly on it"


def bent(image):
    image = np.pad(image, ((30, 30), (0, 0)), mode="edge")
    x, y = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in image.shape[::-1]))
    return cv2.remap(image, x, y + 50 * (x / x.max()) ** 2 - 20, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize(
    "spoil",
    [
        bent,
        lambda image: 255 - image,
        lambda image: image // 6 + 190,
        lambda image: (image * np.linspace(0.3, 1, image.shape[1])).astype(np.uint8),
        lambda image: np.pad(image, ((200, 100), (3000, 10)), mode="edge"),
    ],
    ids=["bent", "negative", "faint", "shadow", "wide margins"],
)
def test_spoiled_lines_are_read(printed, read, spoil):
    assert read(spoil(printed(TEXT))) == TEXT


def test_straightening_restores_the_height(printed):
    assert len(cut_image(bent(printed(TEXT))).image) <= 1.1 * len(cut_image(printed(TEXT)).image)


def test_grain_is_no_text():
    paper = np.random.default_rng(0).normal(190, 9, (60, 900)).astype(np.uint8)
    assert cut_image(paper).image.size == 0


def test_an_initial_does_not_shrink_the_line(printed, read):
    image = np.pad(printed(TEXT), ((0, 150), (60, 0)), mode="edge")
    image[15:210, 10:20] = 30
    assert TEXT in read(image)


def test_only_the_polygon_is_cut(printed):
    image = printed(TEXT)
    right = image.shape[1] - 1
    line = Line(points=f"0,0 {right},0 {right},71 400,71 400,55 0,55")
    blotted = image.copy()
    blotted[62:, 100:300] = 30
    assert np.array_equal(cut_line(View(blotted), line).image < 128, cut_line(View(image), line).image < 128)
    assert np.array_equal(cut_line(View(blotted), line, Cut.BOX).image, blotted)


@pytest.mark.parametrize("points", ["", "5,5", "5,5 300,5", "5000,0 6000,0 6000,50 5000,50", "-90,-90 -9,-90 -9,-9"])
def test_lines_without_area_give_no_image(printed, points):
    assert cut_line(View(printed(TEXT)), Line(points=points)).image.size == 0


def crowded(printed):
    """A line whose box has cut into the lines above and below."""
    image = np.pad(printed(TEXT), ((5, 0), (0, 0)), mode="edge")
    neighbour = printed(TEXT[::-1])[:, : image.shape[1]]
    image[:12, : neighbour.shape[1]], image[-14:, : neighbour.shape[1]] = neighbour[32:44], neighbour[14:28]
    return image


def test_pieces_of_neighbouring_lines_are_wiped_out(printed):
    assert np.array_equal(cut_image(crowded(printed)).image < 128, cut_image(printed(TEXT)).image < 128)


def test_accents_at_the_edge_of_a_tight_image_stay(printed, read):
    image = printed("Äpfel und Öl für Übersee")
    rows = np.flatnonzero(image.min(axis=1) < 128)
    assert read(image[rows[0] : rows[-1] + 1], "deu") == "Äpfel und Öl für Übersee"
