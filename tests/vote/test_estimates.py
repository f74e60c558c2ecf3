import json
import random
from math import exp, log

import numpy as np
import pytest
from vote.ballots import TEXT, noisy, placed, write_folders

from ocrd_eval import cer
from ocrd_eval.estimation.clues import Clues, find_clues
from ocrd_eval.estimation.estimates import Observation, estimate
from ocrd_eval.formats import plain
from ocrd_eval.formats.page_file import PageFile

RATES = {"bad/10": 0.2, "bad/2": 0.1, "good/1": 0.005, "good/2": 0.03}


def estimated(page, *others, **options):
    return estimate([Observation("", find_clues(page, others, **options))]).pages[""].rate


def sure(level):
    chance = random.Random(0)
    return lambda word: level * chance.uniform(0.99, 1)


def test_each_kind_of_evidence_orders_pages():
    page = plain.to_document(TEXT)
    assert estimated(placed(TEXT, sure(0.99))) < 0.02 < estimated(placed(TEXT, sure(0.6)))
    assert estimated(page, plain.to_document(noisy(TEXT, 0.01, 0))) < estimated(
        page, plain.to_document(noisy(TEXT, 0.1, 0))
    )
    assert estimated(page, implausibility=lambda text: 1.8) < estimated(page, implausibility=lambda text: 2.8)
    assert estimated(plain.to_document(""), page) == 1


def test_an_unreadable_page_is_estimated_at_what_its_confidences_admit():
    assert estimated(placed("a un A R O HL ze b L E " * 4, sure(0.4))) > 0.4


def test_percentages_are_confidences_and_fillers_are_not():
    assert estimated(placed(TEXT, sure(80))) == pytest.approx(estimated(placed(TEXT, sure(0.8))))
    assert [find_clues(placed(TEXT, lambda word, filler=filler: filler)).evidence for filler in (0, 1)] == [{}, {}]


def test_calibration_finds_the_level_and_its_intervals_hold():
    """The engine's true rates are three times what the default expects of its confidences."""
    chance, inside, ratios = random.Random(0), [], []
    for _ in range(30):
        pages = [
            Observation(f"{n % 10}/{n}", Clues(2000, None, -3, {"confidence": [chance.uniform(-3, -1.5)]}))
            for n in range(40)
        ]
        shifts, default = [chance.gauss(log(3), 0.2) for _ in range(10)], estimate(pages).pages
        true = [default[page.id].rate * exp(chance.gauss(shifts[n % 10], 0.3)) for n, page in enumerate(pages)]
        known = [page._replace(truth=(round(2000 * rate), 2000)) for page, rate in zip(pages[:6], true, strict=False)]
        found = estimate(known + pages[6:]).pages.values()
        inside += [each.interval[0] <= rate <= each.interval[1] for each, rate in zip(found, true, strict=True)]
        ratios += [each.rate / rate for each, rate in zip(found, true, strict=True)]
    assert 0.85 < np.mean(inside) < 0.96
    assert 0.9 < np.median(ratios) < 1.1


def test_the_command_ranks_pages_and_books(call, tmp_path):
    read = {name: {f"{page}.txt": noisy(TEXT, rate, name) for page, rate in RATES.items()} for name in "ab"}
    write_folders(tmp_path, **read, gt={"good/2.txt": TEXT, "bad/2.txt": TEXT})
    saved = json.loads(call("ocrd-eval", "estimate", "a", "b", "--json", "-", cwd=tmp_path).stdout)
    assert [(page["id"], page["rank"]) for page in saved["pages"]] == [
        ("bad/2", 2),
        ("bad/10", 1),
        ("good/1", 4),
        ("good/2", 3),
    ]
    assert [(book["id"], book["rank"]) for book in saved["books"]] == [("bad", 1), ("good", 2)]
    assert "interval" not in saved["pages"][0]
    done = call("ocrd-eval", "estimate", "a", "b", "--gt", "gt", "--json", "e.json", "--html", "e.html", cwd=tmp_path)
    low, high = json.loads((tmp_path / "e.json").read_bytes())["pages"][1]["interval"]
    assert low < cer(TEXT, read["a"]["bad/10.txt"]) < high
    assert "estimates, not measurements" in done.stdout
    assert "estimates, not measurements" in (tmp_path / "e.html").read_text(encoding="utf-8")


def test_no_evidence_is_said_and_never_guessed(call, tmp_path):
    write_folders(tmp_path, ocr={"1.txt": TEXT, "2.txt": ""})
    assert "ocr offers no evidence" in call("ocrd-eval", "estimate", "ocr", cwd=tmp_path, ok=False).stderr
    PageFile.new(placed(TEXT, sure(0.9))).save(tmp_path / "ocr/3.xml")
    done = call("ocrd-eval", "estimate", "ocr", "--json", "e.json", cwd=tmp_path)
    assert [page["estimated_cer"] is None for page in json.loads((tmp_path / "e.json").read_bytes())["pages"]] == [
        True,
        True,
        False,
    ]
    assert "no text: 2" in done.stdout and "no other evidence: 1" in done.stdout
