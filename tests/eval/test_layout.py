import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from ocrd_eval import Page, compare, merge
from ocrd_eval.document import Box, Line, Region, Zone
from ocrd_eval.report.terminal import summary

KINDS = ["paragraph", "heading"]


def page(*regions, zones=()):
    """Each region, given by its type and box, is one line without text."""
    made = [Region(points=Box(*box).points, kind=kind, lines=[Line(points=Box(*box).points)]) for kind, box in regions]
    return Page(made, width=1000, height=1000, zones=[Zone(points=Box(*box).points, kind=kind) for kind, box in zones])


def row(number, left=0, right=800, rows=1):
    return "paragraph", (left, 50 * number, right, 50 * (number + rows) - 10)


def layout(gt, ocr):
    return compare(gt, ocr, details=True).systems[0].measures.layout


def test_splits_merges_types_and_order():
    gt = page(("heading", row(0)[1]), *map(row, range(1, 6)), zones=[("Image", (0, 600, 300, 900))])
    ocr = page(row(0), row(2, 0, 300), row(2, 320, 700), row(1), row(3, rows=2), row(19))
    found = layout(gt, ocr)
    assert found.lines == {
        "true": 6,
        "found": 6,
        "matched": 2,
        "precision": 1 / 3,
        "recall": 1 / 3,
        "f1": 1 / 3,
        "split": 1,
        "merged": 2,
    }
    assert {kind: (each.true, each.found, each.matched) for kind, each in found.by_type.items()} == {
        "paragraph": (5, 6, 1),
        "heading": (1, 0, 0),
        "Image": (1, 0, 0),
    }
    assert found.type_confusions == [{"gt": "heading", "ocr": "paragraph", "count": 1}]
    assert found.reading_order == 9 / 10


def coco_matches(truths, reads, by_type):
    def dataset(regions):
        coco = COCO()
        boxes = [(KINDS.index(kind), [x, y, right - x, bottom - y]) for kind, (x, y, right, bottom) in regions]
        annotations = [
            {"id": at, "image_id": 1, "category_id": kind * by_type, "bbox": box, "area": 1, "iscrowd": 0, "score": 1}
            for at, (kind, box) in enumerate(boxes, 1)
        ]
        coco.dataset = {"images": [{"id": 1}], "categories": [{"id": 0}, {"id": 1}], "annotations": annotations}
        coco.createIndex()
        return coco

    evaluation = COCOeval(dataset(truths), dataset(reads), "bbox")
    evaluation.params.iouThrs, evaluation.params.areaRng = np.array([0.5]), [[0, 1e9]]
    evaluation.evaluate()
    return sum(np.count_nonzero(image["dtMatches"]) for image in evaluation.evalImgs if image)


corners, sides = st.integers(0, 4), st.integers(2, 6)
boxes = st.builds(lambda x, y, width, height: (x, y, x + width, y + height), corners, corners, sides, sides)
regions = st.lists(st.tuples(st.sampled_from(KINDS), boxes), min_size=1, max_size=8)


@given(regions, regions)
def test_matches_are_those_of_pycocotools(truths, reads):
    found = layout(page(*truths), page(*reads))
    assert found.lines.matched == found.regions.matched == coco_matches(truths, reads, by_type=False)
    assert sum(each.matched for each in found.by_type.values()) == coco_matches(truths, reads, by_type=True)


def test_counts_add_up_and_a_page_without_ocr_is_missed():
    gt, ocr = {"a": page(row(0), row(1)), "b": page(row(0)), "c": page(row(0))}, {"a": page(row(1)), "b": page(row(0))}
    parts = [compare({name: gt[name] for name in part}, ocr, details=True) for part in ("a", "bc")]
    assert merge(*parts).systems[0].measures.layout == layout(gt, ocr)
    assert layout(gt, ocr).lines.recall == 2 / 4
    assert layout(gt, {"a": "plain text"}) is None


def test_a_truth_without_text_gets_its_layout_scored_unasked(write, page_xml):
    ocr = page_xml(("some text", (0, 0, 800, 40)), ("more", (0, 100, 800, 140)), size=2000)
    write({"gt.xml": page_xml(("x", (0, 0, 400, 20))).replace(">x<", "><"), "ocr.xml": ocr})
    result = compare("gt.xml", "ocr.xml")
    assert result.rows()[0]["lines_f1"] == pytest.approx(2 / 3)
    assert "The ground truth has no text" in summary(result) and "Layout of ocr" in summary(result)


def test_a_truth_of_regions_alone_says_nothing_of_lines():
    gt = page(row(0), row(1))
    for region in gt.regions:
        region.lines = []
    found = layout(gt, page(row(1), row(0)))
    assert (found.lines, found.regions.f1, found.reading_order) == (None, 1, 0)
