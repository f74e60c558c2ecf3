from pathlib import Path

import numpy as np
import pytest

from ocrd_eval.formats import read_text
from ocrd_eval.training.lines import load_ground_truth
from ocrd_eval.training.matching import FoundLine, match_lines
from ocrd_eval.training.transcriptions import Transcription, find_transcriptions

BLANK = np.full((30, 300), 255, np.uint8)


def matched(readings, transcription):
    return match_lines([FoundLine(reading, BLANK) for reading in readings], transcription).texts


@pytest.fixture(scope="module")
def pages(assets):
    files = find_transcriptions([str(assets / "book" / "OCR-D-GT-PAGE")])
    return [load_ground_truth([file]).lines for file in files]


def test_lines_pair_in_any_order_and_keep_the_transcriptions_spelling():
    readings = ["Randnotiz", "17", "Die Gröfe des Hauses", "ist nicht bekannt."]
    rows = ["Die Groͤße des Hauſes", "iſt ni\uf502t bekannt.", "Randnotiz"]
    assert matched(readings, "\n".join(rows)) == [rows[2], "", rows[0], rows[1]]


def test_running_text_is_cut_at_the_lines_and_its_words_are_broken_as_in_print():
    readings = [
        "The keeper c1imbed the",
        "tower and found the lan-",
        "tern cracked in two places",
        "by the storrn of March.",
    ]
    text = "The keeper climbed the tower and found the lantern cracked in two places by the storm of March."
    assert matched(readings, text) == ["The keeper climbed the", *readings[1:3], "by the storm of March."]


@pytest.mark.parametrize(
    ("upper", "lower", "expected"),
    [
        ("zur Grö⸗", "ße des", ["zur Groͤ⸗", "ße des"]),
        ("zur Grö-", "ßc des", ["zur Groͤ-", "ße des"]),
        ("zur Gr-", "ße des", ["", ""]),  # either line may have lost the letter
    ],
)
def test_a_word_is_broken_only_where_the_place_is_clear(upper, lower, expected):
    text = "Groͤße iſt nicht alles, und zur Groͤße des Hauſes gehoͤrt ein Garten"
    texts = matched([f"ist nicht alles, und {upper}", f"{lower} Hauses gehört ein Garten"], text)
    assert [" ".join(words) for words in (texts[0].split()[-2:], texts[1].split()[:2])] == expected


def test_a_line_with_more_ink_than_text_is_left_out():
    assert matched(["and found that the storm had cracked two Ps.23"], "and found that the storm had cracked two") == [
        ""
    ]


def test_a_row_serves_one_line_only():
    assert matched(["Holy, holy, holy", "Holy, holy, holy"], "Holy, holy, holy").count("") == 1


@pytest.mark.parametrize("right_to_left", [False, True])
def test_an_unreadable_script_pairs_by_word_lengths_despite_a_lost_and_a_spurious_line(pages, right_to_left):
    lines = [line for page in pages for line in page]
    rows = [line.text for line in lines]
    images = [line.image for line in lines]
    if right_to_left:
        rows = ["".join(chr(0x5D0 + ord(c) % 27) if c != " " else c for c in row) for row in rows]
        images = [image[:, ::-1] for image in images]
    texts, by_shape = match_lines(
        [FoundLine("#", image) for image in [*images[:9], *images[10:], BLANK]], "\n".join(rows)
    )
    assert by_shape
    assert sum(map(bool, texts)) >= 15
    assert all(text in ("", row) for text, row in zip(texts, [*rows[:9], *rows[10:], ""], strict=True))


def test_a_long_paragraph_in_an_unreadable_script_pairs_with_nothing(pages):
    found = [FoundLine("#", line.image) for line in pages[0]]
    assert not any(match_lines(found, "word " * 100_000).texts)


def test_the_text_of_another_page_pairs_with_nothing(pages):
    found = [FoundLine(line.text, line.image) for line in pages[0]]
    assert not any(match_lines(found, "\n".join(line.text for line in pages[1])).texts)


def test_command_names_wrong_pages_finishes_the_others_and_keeps_corrections(call, sample, monkeypatch):
    monkeypatch.chdir(sample)
    text = read_text("OCR-D-GT-PAGE/OCR-D-GT-PAGE_0001.xml")
    Path("my texts").mkdir()
    for name in ("0001", "0002", "0009"):
        Path("my texts", f"OCR-D-IMG_{name}.txt").write_text(text, "utf-16")
    command = ["ocrd-eval", "train", "align", "mets.xml", "--gt", "my texts", "--model", "eng", "-j1", "-o", "pairs"]
    done = call(*command, ok=False)
    assert "PHYS_0001: paired 8 of 8 lines" in done.stdout
    assert "PHYS_0002: None of the page's 8 lines" in done.stderr
    assert "No page image goes with" in done.stderr
    corrected = Path("pairs/PHYS_0001/001.gt.txt")
    assert corrected.read_text() == "The Lighthouse Ledger\n"
    corrected.write_text("mine")
    Path("my texts", "OCR-D-IMG_0002.txt").write_text(read_text("OCR-D-GT-PAGE/OCR-D-GT-PAGE_0002.xml"))
    again = call(*command, ok=False).stdout
    assert "PHYS_0001 is left as it is" in again and "PHYS_0002: paired 8 of 8" in again
    assert corrected.read_text() == "mine"


def test_texts_that_belong_to_no_page_are_refused_with_the_naming_rule(call, sample):
    (sample / "texts").mkdir()
    (sample / "texts" / "first.txt").write_text("words")
    command = ["ocrd-eval", "train", "align", "OCR-D-IMG", "--gt", "texts", "--model", "eng", "-o", "pairs"]
    assert "Name each like its image" in call(*command, ok=False, cwd=sample).stderr


def test_training_on_plain_pages_leads_here(call, tmp_path):
    page = tmp_path / "page-1.txt"
    page.write_text("one line\nand another")
    assert "train align" in call("ocrd-eval", "train", "tesseract", tmp_path, "-o", tmp_path / "m", ok=False).stderr
    [(_, reason)] = load_ground_truth([Transcription("1", page)]).skipped
    assert "no lines with coordinates" in reason
