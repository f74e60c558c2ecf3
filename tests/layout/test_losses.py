"""The estimate of pages that have lost text or order."""

from dataclasses import replace

import pytest
from imaging.typeset import Sheet

from ocrd_eval import estimate, recognize
from ocrd_eval.document import Line
from ocrd_eval.estimation.losses import misplaced_share
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.formats.proofread import Proofs, write_proofs


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("losses") / "scan.png"
    Sheet(1100, 800).column(60, 100, 470, 18, 22).column(570, 100, 470, 18, 22).image.save(path)
    return recognize(path, model="print")


def with_lines(page, lines):
    return replace(page, regions=[replace(page.regions[0], lines=lines, text="")] if lines else [])


def estimated(folder, pages, **options):
    folder.mkdir()
    for name, page in pages.items():
        PageFile.new(page).save(folder / f"{name}.xml")
    return {row["id"]: row for row in estimate(folder, **options).report().members["pages"]}


def test_lost_text_and_order_rank_worst(page, tmp_path):
    left, right = page.lines[:18], page.lines[18:]
    pages = {
        "whole": page,
        "fifth": with_lines(page, left + right[:11]),
        "empty": with_lines(page, []),
        "swapped": with_lines(page, right + left),
        "mixed": with_lines(page, [line for pair in zip(left, right, strict=True) for line in pair]),
    }
    rates = {name: row["estimated_cer"] for name, row in estimated(tmp_path / "ocr", pages).items()}
    assert rates["whole"] < 0.05
    assert 0.15 < rates["fifth"] < 0.3
    assert rates["empty"] == 1
    assert min(rates["swapped"], rates["mixed"]) > 0.5


def test_lines_that_cross_a_gutter_are_a_break_in_the_order(page):
    crossing = [
        Line(text=f"{a.text} {b.text}", points=a.box._replace(right=b.box.right).points, words=a.words + b.words)
        for a, b in zip(page.lines[:18], page.lines[18:], strict=True)
    ]
    assert misplaced_share(page) == 0
    assert misplaced_share(with_lines(page, crossing)) > 0.5


def test_a_blank_page_has_no_estimate(page, tmp_path):
    Sheet(1100, 800).image.save(tmp_path / "blank.png")
    blank = replace(with_lines(page, []), image_filename=str(tmp_path / "blank.png"))
    assert estimated(tmp_path / "ocr", {"whole": page, "blank": blank})["blank"]["estimated_cer"] is None


def test_proofread_lines_calibrate_and_the_others_are_no_errors(page, tmp_path):
    rates = []
    for name, change in {"right": str, "wrong": lambda text: text.replace("e", "x")}.items():
        (tmp_path / name).mkdir()
        proofs = Proofs([replace(line, text=change(line.text), words=[]) for line in page.lines[:28]])
        write_proofs(tmp_path / name / "1.xml", proofs, page)
        [row] = estimated(tmp_path / f"ocr-{name}", {"1": page}, gt=tmp_path / name).values()
        assert "interval" in row and "true_cer" not in row
        rates.append(row["estimated_cer"])
    assert rates[0] < 0.02 < rates[1] < 0.2
    trained = PageFile.new(page)
    trained.record_processor("recognize", {"model": "my-model"})
    trained.save(tmp_path / "ocr-right" / "1.xml")
    assert estimate(tmp_path / "ocr-right", gt=tmp_path / "right").estimates.calibrated_on == 0
