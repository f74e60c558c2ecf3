"""Truth for a part of a page, and truth that contradicts itself."""

from pathlib import Path

import pytest

from ocrd_eval import compare, read_page
from ocrd_eval.document import Box, Line, Page, Region
from ocrd_eval.formats.proofread import Proofs, write_proofs
from ocrd_eval.inputs.line_pairs import UNCORRECTED, guess_mark
from ocrd_eval.report.terminal import summary

TRUE = [
    "The ferry left the harbour at seven,",
    "while gulls quarrelled over the catch.",
    "Nobody expected fog before midnight,",
    "yet it rolled in thick from Jutland.",
    "12",
    "Our captain dropped anchor and slept.",
]
READ = [
    TRUE[0],
    "| while gulls quarrelled over the catch",
    TRUE[2],
    "yet it rolled in thiek from Jutland.",
    "I2",
    TRUE[5],
]
BOXES = [(0, 50 * row, 800, 50 * row + 40) for row in range(6)]


def counted(result):
    total = result.systems[0].total.characters
    return total.errors, total.reference


@pytest.mark.parametrize("scale", [1, 2])
def test_lines_are_found_by_their_place(write, page_xml, scale):
    read = [(text, [scale * edge for edge in box]) for text, box in zip(READ, BOXES, strict=True)]
    write(
        {
            "gt.xml": page_xml((TRUE[3], BOXES[3]), ("quite other", BOXES[4])),
            "ocr.xml": page_xml(*read, size=1000 * scale),
        }
    )
    result = compare("gt.xml", "ocr.xml", partial=True, details=True)
    assert counted(result) == (1 + 11, 48)
    assert result.systems[0].counts.partial == (48, len("\n".join(READ)) - 39)
    assert result.systems[0].measures.causes.recognition == 12
    assert "covers 24.0% of their text" in summary(result)


def test_a_region_without_lines_takes_the_lines_in_it(write, page_xml):
    write({"ocr.xml": page_xml(*zip(READ, BOXES, strict=True))})
    gt = Page([Region(text="\n".join(TRUE[2:4]), points=Box(0, 95, 800, 195).points)])
    assert counted(compare(gt, "ocr.xml", partial=True)) == (1, 73)


@pytest.mark.parametrize(
    ("truth", "joint", "errors"),
    [
        ([TRUE[3], TRUE[1]], "\n", 4),
        (TRUE[3:5], "\n", 2),
        ([TRUE[0], "Words that the OCR has lost"], "\n", 28),
        ([TRUE[2], TRUE[3]], " ", 1),
        ([" ".join(TRUE[2:4])], "\n", 2),
    ],
)
def test_or_else_by_their_text(truth, joint, errors):
    assert counted(compare(["\n".join(truth)], [joint.join(READ)], partial=True)) == (errors, len("\n".join(truth)))


def test_without_the_option_a_short_truth_is_pointed_out():
    assert "add --partial" in summary(compare([TRUE[0]], ["\n".join(READ)]))
    assert "--partial" not in summary(compare(["\n".join(TRUE)], ["\n".join(READ)]))


def test_proofread_lines_are_partial_truth_unasked(write, page_xml):
    write({f"ocr/{name}.xml": page_xml(*zip(READ, BOXES, strict=True)) for name in "ab"})
    proofs = Proofs([Line("l", TRUE[3], Box(*BOXES[3]).points)], removed=[Line(points=Box(*BOXES[4]).points)])
    write_proofs(Path("PROOFREAD/a.xml"), proofs, read_page("ocr/a.xml"))
    result = compare("PROOFREAD", "ocr")
    assert counted(result) == (1 + len("\nI2"), 36)
    assert "No ground truth" not in summary(result)


def test_line_pairs_are_partial_truth_unless_nobody_has_corrected_them(write):
    write({f"ocr/{page}.txt": "\n".join(READ) for page in ("p1", "p2", "p3")})
    write({"lines/p1/001.gt.txt": TRUE[2], "lines/p1/002.gt.txt": TRUE[3], "lines/p2/001.gt.txt": READ[1]})
    write({f"lines/p2/{UNCORRECTED}": guess_mark("001.gt.txt", READ[1])})
    result = compare("lines", "ocr")
    assert counted(result) == (1, 73) and "still the guesses" in result.failed["p2"]
    assert counted(compare("lines/p1", "ocr")) == counted(compare("lines/p1", "ocr/p1.txt")) == (1, 73)


@pytest.mark.parametrize(("own", "named"), [(TRUE[1::-1], True), ([" ".join(TRUE[1::-1])], True), (["stale"], False)])
def test_a_region_whose_text_contradicts_its_lines_is_named(write, own, named):
    equiv = "<TextEquiv><Unicode>{}</Unicode></TextEquiv>".format
    lines = "".join(f"<TextLine>{equiv(text)}</TextLine>" for text in TRUE[:2])
    write({"gt.xml": f"<PcGts><Page><TextRegion>{lines}{equiv(chr(10).join(own))}</TextRegion></Page></PcGts>"})
    for details in (False, True):
        assert ("contradicts" in summary(compare("gt.xml", "gt.xml", details=details))) == named
