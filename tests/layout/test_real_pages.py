"""Ceilings on the error rate of whole pages that no shipped weights learned from."""

import pytest

from ocrd_eval import cer, recognize
from ocrd_eval.formats import read_page, read_text

FOLDED = "ocrd-level1+dashes+quotes"


@pytest.mark.parametrize("name, ceiling", [("DasWeL", 0.03), ("goskeinf", 0.06)])
def test_early_books(book, name, ceiling):
    folder = book(name)
    truths = [read_page(path) for path in sorted(folder.glob("OCR-D-GT-PAGE/*.xml"))[:2]]
    texts = [recognize(folder / truth.image_filename, model="print").text for truth in truths]
    assert cer([truth.text for truth in truths], texts, FOLDED) < ceiling


def test_a_newspaper_with_a_feuilleton(shared):
    scan = shared / "data" / "columns" / "nzz-1877.jpg"
    page = recognize(scan, model="print")
    assert cer(read_text(scan.with_suffix(".xml")), page.text, FOLDED) < 0.05
    assert {"heading", "paragraph"} <= {region.kind for region in page.regions}
    assert sum(zone.kind == "Separator" for zone in page.zones) >= 5


def test_a_bitonal_magazine_whose_columns_run_around_a_picture(shared):
    folder = shared / "data" / "columns"
    page = recognize(folder / "magazine.tif", model="print")
    assert cer(read_text(folder / "magazine.gt.txt"), page.text, FOLDED) < 0.06
    assert [zone.kind for zone in page.zones].count("Image") == 1
