import json
import os

import pytest
from PIL import Image

from ocrd_eval.errors import InputError
from ocrd_eval.imaging.names import best_line_images
from ocrd_eval.steps.line_folders import LineFolder

TEXTS = {"a.png": "first line", "b.nrm.png": "second line", "deep/c.1.bin.png": "third line"}


@pytest.fixture
def folder(tmp_path, printed):
    (tmp_path / "deep").mkdir()
    for name, text in TEXTS.items():
        Image.fromarray(printed(text)).save(tmp_path / name)
    return tmp_path


def recognize(folder, engine, suffix=".x.txt", **options):
    outcome = LineFolder(folder).recognize(engine, suffix, **options)
    return outcome.read, outcome.kept


def test_command_writes_what_compare_pairs(folder, call):
    for stem, text in zip(["a", "b", "deep/c.1"], TEXTS.values(), strict=True):
        (folder / f"{stem}.gt.txt").write_text(text)
    (folder / "broken.png").write_bytes(b"\x89PNG")
    done = call("ocrd-eval", "recognize", folder, "--model", "eng", "--suffix", ".x.txt", "-j", 2, ok=False)
    assert "broken.png" in done.stderr and "3 lines read" in done.stdout
    [system] = json.loads(call("ocrd-eval", "compare", folder, folder, "--json", "-").stdout)["systems"]
    assert (system["total"]["characters"]["errors"], system["total"]["characters"]["reference"]) == (0, 31)


def test_resumes_by_content(folder, tesseract, printed):
    assert recognize(folder, tesseract()) == (3, 0)
    (folder / "a.x.txt").unlink()
    os.utime(folder / "deep/c.1.x.txt", (0, 0))
    Image.fromarray(printed("another line")).save(folder / "b.nrm.png")
    os.utime(folder / "b.nrm.png", (0, 0))
    assert recognize(folder, tesseract()) == (2, 1)
    assert recognize(folder, tesseract()) == (0, 3)
    assert recognize(folder, tesseract("deu")) == (3, 0)


def test_corrected_and_earlier_texts_stay(folder, tesseract):
    recognize(folder, tesseract())
    (folder / "a.x.txt").write_text("corrected")
    (folder / "b.nrm.png").write_bytes(b"broken")
    done = LineFolder(folder).recognize(tesseract("deu"), ".x.txt")
    assert done.read == 1 and "was edited" in done.failed[str(folder / "a.png")]
    assert [(folder / name).read_text() for name in ("a.x.txt", "b.x.txt")] == ["corrected", "second line\n"]


def test_texts_with_a_record_of_format_1_are_kept(folder, tesseract):
    (folder / ".ocrd-eval").mkdir()
    (folder / ".ocrd-eval" / "recognize.x.txt.json").write_text(json.dumps({"format": 1, **tesseract().provenance}))
    (folder / "a.x.txt").write_text("earlier")
    assert recognize(folder, tesseract()) == (2, 1)
    assert recognize(folder, tesseract()) == (0, 3)


def test_foreign_files_are_kept(folder, tesseract):
    (folder / "a.txt").write_text("mine")
    with pytest.raises(InputError, match="a.txt was not written by this command"):
        recognize(folder, tesseract(), ".txt")
    with pytest.raises(InputError, match="ground truth"):
        recognize(folder, tesseract(), ".gt.txt", overwrite=True)
    assert (folder / "a.txt").read_text() == "mine"
    recognize(folder, tesseract(), ".txt", overwrite=True)
    assert (folder / "a.txt").read_text() == "first line\n"


def test_newer_record_is_refused(folder, tesseract):
    (folder / ".ocrd-eval").mkdir()
    (folder / ".ocrd-eval" / "recognize.x.txt.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="newer"):
        recognize(folder, tesseract())


def test_least_processed_image_is_taken():
    names = ["x.bin.png", "x.nrm.png", "y.bin.png", "y.TIF", "y.gt.txt"]
    assert best_line_images(names) == {"x": "x.nrm.png", "y": "y.TIF"}


@pytest.mark.parametrize("name", ["x.jp2", "x.nrm.bmp", "x.WEBP", "x.ppm"])
def test_report_shows_every_image_that_is_read(tmp_path, printed, tesseract, call, name):
    Image.fromarray(printed("first line")).save(tmp_path / name)
    assert recognize(tmp_path, tesseract()) == (1, 0)
    assert (tmp_path / "x.x.txt").read_text() == "first line\n"
    (tmp_path / "x.gt.txt").write_text("first lime")
    call("ocrd-eval", "compare", tmp_path, tmp_path, "--html", tmp_path / "report.html")
    assert "data:image/jpeg" in (tmp_path / "report.html").read_text()
