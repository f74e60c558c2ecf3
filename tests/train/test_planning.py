import json
from collections import Counter
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from ocrd_eval import cer
from ocrd_eval.document import Page
from ocrd_eval.training.curve import Split
from ocrd_eval.training.suggest import Survey, rank


def test_trials_grow_by_nested_pages_and_never_see_a_test_page(lines):
    book = [replace(line, page=f"p{page}") for page in range(24) for line in lines[: 8 if page else 2]]
    split = Split.of(book)
    trials = split.trials([1, 2, 3, 5, 10], singles=3, generated=True)
    assert (len(split.test), split.unit) == (6, "page")
    assert [len(trial.pages) for trial in trials] == [0, 1, 2, 3, 5, 10, 1, 2, 3, 5, 10, 1, 1]
    assert trials[5].pages[:5] == trials[4].pages == trials[9].pages
    assert not {page for trial in trials for page in trial.pages} & {*split.test, "p0"}


def test_a_curve_is_plotted_and_not_trained_twice(short_rounds, train, workspace, tmp_path):
    folder = tmp_path / "curve"
    command = ["curve", "OCR-D-GT-PAGE", "--mets", workspace / "mets.xml", "--start", "fra", "--rounds", 1, "-j", 1]
    command += ["--test-pages", "PHYS_0002", "-o", folder]
    assert "ends at 2 pages" in train(*command)
    curve = json.loads((folder / "curve.json").read_text())
    assert curve["test_pages"] == ["PHYS_0002"]
    shapes = [(point["images"], len(point["pages"])) for point in curve["points"]]
    assert shapes == [("source", 0), ("source", 1), ("source", 2), ("generated", 1), ("generated", 2), ("source", 1)]
    assert len({point["reference"] for point in curve["points"]}) == 1
    assert all(point["interval"][0] <= point["rate"] <= point["interval"][1] for point in curve["points"])
    assert (folder / "curve.html").read_text().count("<polyline") >= 3

    written = {model: model.stat().st_mtime_ns for model in (folder / "models").iterdir()}
    train(*command)
    assert {model: model.stat().st_mtime_ns for model in (folder / "models").iterdir()} == written


@pytest.mark.skipif(not find_spec("torch"), reason="needs the extra [train]")
def test_a_curve_fine_tunes_print_by_default(train, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("ocrd_eval.training.calamari.SHORTEST_EPOCH", 8)
    options = ["--sizes", 1, "--singles", 0, "--no-generated", "--rounds", 1, "-o", tmp_path / "curve"]
    assert "none (print)" in train("curve", workspace / "OCR-D-GT-PAGE", *options)
    _, trained = json.loads((tmp_path / "curve" / "curve.json").read_text())["points"]
    assert trained["rate"] < 0.05 and Path(trained["model"], "0.ckpt.json").is_file()


def test_pages_rank_by_unseen_characters_and_doubt_and_do_not_repeat_a_lesson():
    surveys = {
        "known": Survey(Page(), Counter("aaaaaaaa"), 0.1),
        "doubtful": Survey(Page(), Counter("aaaaaaaa"), 2),
        "new": Survey(Page(), Counter("aaaßßßßß"), 0.2),
        "new too": Survey(Page(), Counter("aaaßßßßß"), 0),
        "blank": Survey(Page(), Counter(), 0),
    }
    ranking = [(file, unseen) for file, _, unseen in rank(surveys, ["aaaaa"])]
    assert ranking == [("new", ["ß"]), ("doubtful", []), ("known", []), ("new too", [])]


def test_exported_lines_become_ground_truth_and_corrections_stay(train, workspace, lines, tmp_path):
    export = tmp_path / "next"
    options = ["--mets", workspace / "mets.xml", "--images", "OCR-D-IMG", "-j", 1, "-o", export]
    printed = train("suggest", "OCR-D-GT-PAGE", "--pages", "PHYS_0001,PHYS_0002", *options)
    assert printed.startswith("1. PHYS_0003")
    assert [path.name for path in export.iterdir()] == ["PHYS_0003"]
    text = export / "PHYS_0003" / "002.gt.txt"
    assert cer(lines[17].text, text.read_text()) < 0.1
    assert (export / "PHYS_0003" / "002.png").exists()

    text.write_bytes(text.read_bytes().replace(b"\n", b"\r\n"))  # only opened and saved
    assert "still the guesses" in train("tesseract", export, "-o", tmp_path / "model", ok=False)

    text.write_text("corrected")
    assert "left as it is" in train("suggest", "OCR-D-GT-PAGE", "--pages", "PHYS_0001,PHYS_0002", *options)
    assert text.read_text() == "corrected"
    assert "PHYS_0003" not in train("suggest", export, *options)


def test_lines_are_not_exported_among_the_scans(train, workspace):
    images = workspace / "OCR-D-IMG"
    assert "lies in the input" in train("suggest", "--images", images, "-o", images / "lines", ok=False)


def test_images_of_transcribed_pages_are_not_suggested(train, workspace):
    truth, images = workspace / "OCR-D-GT-PAGE", workspace / "OCR-D-IMG"
    assert "not transcribed yet" in train("suggest", truth, "--images", images, "--model", "eng", ok=False)
