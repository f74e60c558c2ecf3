import codecs
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_page
from ocrd_eval.formats.proofread import Proofs, write_proofs
from ocrd_eval.imaging.load import save_png
from ocrd_eval.training.judging import hold_out
from ocrd_eval.training.lines import load_ground_truth
from ocrd_eval.training.transcriptions import find_transcriptions

TITLE = "The Lighthouse Ledger"


def load(*sources, **options):
    return load_ground_truth(find_transcriptions(list(map(str, sources)), **options))


def test_a_group_and_its_folder_give_the_same_lines(workspace, lines):
    from_group = load("OCR-D-GT-PAGE", mets=workspace / "mets.xml")
    assert len(lines) == 24
    assert lines[0].text == TITLE
    assert [line.text for line in from_group.lines] == [line.text for line in lines]
    assert from_group.skipped == []


def test_pages_are_chosen_by_id_or_file_name(workspace):
    truth = load("OCR-D-GT-PAGE", mets=workspace / "mets.xml", pages=["PHYS_0003", "OCR-D-GT-PAGE_0001"])
    assert {line.page for line in truth.lines} == {"PHYS_0001", "PHYS_0003"}
    with pytest.raises(InputError, match="no page PHYS_9; there are PHYS_0001"):
        load("OCR-D-GT-PAGE", mets=workspace / "mets.xml", pages=["PHYS_9"])


def test_a_whole_workspace_is_refused_as_it_may_hold_ocr(workspace):
    with pytest.raises(InputError, match="whole workspace"):
        load(workspace)


def test_an_image_named_on_another_machine_is_found_beside_the_page(workspace, tmp_path):
    page = (workspace / "OCR-D-GT-PAGE" / "OCR-D-GT-PAGE_0001.xml").read_text()
    (tmp_path / "export").mkdir()
    (tmp_path / "export" / "1.xml").write_text(page.replace("OCR-D-IMG/OCR-D-IMG_0001", r"C:\scans\first"))
    [(_, reason)] = load(tmp_path / "export").skipped
    assert "1.xml names the image" in reason
    shutil.copy(workspace / "OCR-D-IMG" / "OCR-D-IMG_0001.png", tmp_path / "export" / "first.png")
    assert len(load(tmp_path / "export").lines) == 8


def test_an_export_of_transkribus_gives_each_line_once(workspace, lines, tmp_path):
    document = tmp_path / "export" / "123" / "Ledger"
    shutil.copytree(workspace / "OCR-D-IMG", document)
    for folder in ("page", "alto"):
        shutil.copytree(workspace / "OCR-D-GT-PAGE", document / folder)
    for name in ("mets.xml", "metadata.xml", "Ledger_tei.xml"):
        (document / name).write_text("<TEI/>")
    truth = load(tmp_path / "export")
    assert [line.text for line in truth.lines] == [line.text for line in lines]
    assert truth.skipped == [("123/Ledger/Ledger_tei", "no text")]


def test_all_broken_files_are_named_before_any_training(workspace):
    for page in sorted((workspace / "OCR-D-GT-PAGE").iterdir())[1:]:
        page.write_bytes(page.read_bytes()[:900])
    with pytest.raises(InputError, match="(?s)0002.xml.*0003.xml"):
        load(workspace / "OCR-D-GT-PAGE")


def test_only_the_confirmed_lines_of_proofread_pages_are_truth(workspace, lines):
    for number, count in [(1, 2), (2, 0)]:
        page = read_page(workspace / "OCR-D-GT-PAGE" / f"OCR-D-GT-PAGE_000{number}.xml")
        proofs = Proofs(page.lines[:count], removed=page.lines[5 : 5 + count])
        write_proofs(workspace / "PROOFREAD" / f"PROOFREAD_000{number}.xml", proofs, page)
    mets = workspace / "mets.xml"
    mets.write_text(mets.read_text().replace("OCR-D-GT-PAGE", "PROOFREAD"))
    shutil.copy(workspace / "PROOFREAD" / "PROOFREAD_0002.xml", workspace / "PROOFREAD" / "PROOFREAD_0003.xml")
    for truth in [load(workspace / "PROOFREAD"), load("PROOFREAD", mets=mets), load(workspace), load(workspace.parent)]:
        assert ([line.text for line in truth.lines], truth.skipped) == ([line.text for line in lines[:2]], [])


def test_a_line_without_text_is_named(workspace):
    page = workspace / "OCR-D-GT-PAGE" / "OCR-D-GT-PAGE_0001.xml"
    page.write_text(re.sub(r"<Unicode>found that.*?<", "<Unicode><", page.read_text()))
    truth = load(page)
    assert len(truth.lines) == 7
    assert [reason for _, reason in truth.skipped] == ["no text"]


def test_every_pair_is_used_or_named(lines, tmp_path):
    texts = {
        "windows": " Ka\u0308se  „so“\r\n",
        "two": "one\ntwo",
        "empty": "\n",
        "bell": "a\ab",
        "blank": "x",
        "lost": "x",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.gt.txt").write_bytes(codecs.BOM_UTF8 + text.encode())
    for name in ["windows.bin", "two", "empty", "bell", "untranscribed"]:
        save_png(lines[0].image, tmp_path / f"{name}.png")
    save_png(np.full((40, 200), 255, np.uint8), tmp_path / "blank.png")
    truth = load(tmp_path)
    assert [line.text for line in truth.lines] == ["Käse „so“"]
    assert {name.rpartition("/")[2]: reason for name, reason in truth.skipped} == {
        "two.gt.txt": "more than one line of text",
        "empty.gt.txt": "no text",
        "bell.gt.txt": "the control character U+0007",
        "blank.gt.txt": "no ink at its place in the image",
        "lost.gt.txt": "no image of the same name",
        "untranscribed.png": "no .gt.txt file of the same name",
    }


def test_held_out_lines_leave_every_character_a_teacher(lines):
    training, held_out = hold_out(lines)
    assert (len(training), len(held_out)) == (22, 2)
    assert not set(training) & set(held_out)
    assert set("".join(line.text for line in held_out)) <= set("".join(line.text for line in training))
    with pytest.raises(InputError, match="at least two"):
        hold_out(lines[:1])


def test_real_lines_are_held_out_before_generated_ones(lines):
    generated = [replace(line, id="1.generated.gt.txt") for line in lines * 10]
    _, held_out = hold_out(generated + lines)
    assert len(held_out) == 2
    assert set(held_out) <= set(lines)
