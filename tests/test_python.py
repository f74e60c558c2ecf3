"""The verbs, called as a script or a notebook calls them."""

import os
import re
import shutil
from pathlib import Path

import pytest

import ocrd_eval
from ocrd_eval import InputError
from ocrd_eval.align import clusters


@pytest.fixture
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, text in {"gt": "Das Hauſ iſt alt\n", "ocr": "Das Hanſ iſt alt\n"}.items():
        Path(folder).mkdir()
        for name in ("1.txt", "2.txt"):
            Path(folder, name).write_text(text, encoding="utf-8")


def test_the_package_shows_its_verbs_and_types_and_nothing_else():
    assert all(getattr(ocrd_eval, name) for name in dir(ocrd_eval))
    assert [name for name in dir(ocrd_eval) if name.islower() and not name.startswith("_")] == sorted(
        "run recognize normalize vote correct estimate compare merge export cer wer read_page".split()
    )
    assert re.fullmatch(r"\d+\.\d+\.\d+", ocrd_eval.__version__)


def test_texts_in_memory_score_as_files_do(texts):
    from_files = ocrd_eval.compare("gt", "ocr")
    listed = ocrd_eval.compare(["Das Hauſ iſt alt"] * 2, ["Das Hanſ iſt alt"] * 2)
    named = ocrd_eval.compare(dict.fromkeys("12", "Das Hauſ iſt alt"), dict.fromkeys("21", "Das Hanſ iſt alt"))
    assert from_files.systems[0].total.characters.rate == 2 / 32
    assert listed.systems[0].total == named.systems[0].total == from_files.systems[0].total


def test_a_string_gives_a_string_and_a_page_a_page(assets):
    assert ocrd_eval.normalize("Hauſ", profile="long-s") == "Haus"
    page = ocrd_eval.read_page(min((assets / "book" / "OCR-D-GT-PAGE").iterdir()))
    before = page.text
    assert ocrd_eval.normalize(page, profile="case").text == before.casefold() != before == page.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "lines"}, "must be one of"),
        ({"html": "gt/1.txt"}, "would overwrite an input"),
        ({"json": "ocr/../gt/2.txt"}, "would overwrite an input"),
        ({"json": "same.out", "csv": "same.out"}, "also another output"),
        ({"html": "gt/report.html"}, "would pass for a page"),
        ({"names": ["a", "b"]}, "one for each system"),
    ],
)
def test_compare_checks_and_guards_as_the_command_does(texts, options, message):
    with pytest.raises(InputError, match=message):
        ocrd_eval.compare("gt", "ocr", **options)
    assert [path.read_text() for path in Path("gt").iterdir()] == ["Das Hauſ iſt alt\n"] * 2


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_no_link_gets_past_the_guard(texts, link):
    link(Path("gt/1.txt").absolute(), "result.json")
    with pytest.raises(InputError, match="would overwrite an input"):
        ocrd_eval.compare("gt", "ocr", json="result.json")


def test_a_workspace_is_named_by_its_folder_or_its_mets(sample):
    for mets in (sample, str(sample / "mets.xml")):
        assert len(ocrd_eval.compare("OCR-D-GT-PAGE", "OCR-D-GT-PAGE", mets=mets).systems[0].pages) == 3


@pytest.mark.parametrize("has_attributes", [True, False])
def test_an_edited_output_stays(texts, monkeypatch, has_attributes):
    if not has_attributes:
        monkeypatch.delattr(os, "setxattr")
    ocrd_eval.normalize("ocr", "long-s", output="out")
    Path("out/1.txt").write_text("mended by hand")
    again = ocrd_eval.normalize("ocr", "case", output="out")
    assert list(again.failed) == ["ocr/1.txt"]
    assert [Path("out", name).read_text() for name in ("1.txt", "2.txt")] == ["mended by hand", "das hans ist alt\n"]
    assert not ocrd_eval.normalize("ocr", "case", output="out", overwrite=True).failed
    assert Path("out/1.txt").read_text() == "das hans ist alt\n"


def test_the_truth_is_no_output_folder(texts):
    assert len(ocrd_eval.normalize("ocr", "long-s", output="gt").failed) == 2
    shutil.copytree("ocr", "other")
    with pytest.raises(InputError, match="lies in the input gt"):
        ocrd_eval.vote("ocr", "other", gt="gt", output="gt", overwrite=True)
    assert Path("gt/1.txt").read_text() == "Das Hauſ iſt alt\n"


@pytest.mark.parametrize(
    "score", [ocrd_eval.cer, lambda *sides: ocrd_eval.compare(*sides).systems[0].total.characters.rate]
)
def test_a_long_lived_process_forgets_old_clusters(monkeypatch, score):
    monkeypatch.setattr(clusters, "MOST_KEPT", 150)
    for mark in range(0x300, 0x310):
        truth = "".join(chr(0x4E00 + number) + chr(mark) for number in range(100))
        assert score([truth], [truth[:-1]]) == 0.01
    assert len(clusters._codes) <= 250
