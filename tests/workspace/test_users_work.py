"""`run` replaces or deletes only what it wrote and nobody has changed, and reads nothing outside its sources."""

import os
import re
import shutil
from pathlib import Path

import pytest
from lxml import etree
from PIL import Image
from workspaces import (
    GT,
    assert_valid,
    files_of,
    named,
    proofread,
    replace_in,
    report,
    rewritten,
    snapshot,
    texts,
    versions,
)

import ocrd_eval
from ocrd_eval import InputError
from ocrd_eval.workspace.mets import read_groups


def results(folder):
    return {name: content for name, content in snapshot(folder).items() if name.parts[0] in ("OCR", "FULLTEXT", "TEXT")}


def test_edits_stay_and_are_named_and_the_other_formats_follow(small, out, run):
    run(small, gt=GT)
    replace_in(files_of(out, "OCR")["PHYS_0001"], "Lighthouse", "Beacon")
    files_of(out, "TEXT")["PHYS_0002"].write_text("Mine\n")
    files_of(out, "FULLTEXT")["PHYS_0002"].write_text("<alto")
    replace_in(files_of(out, GT)["PHYS_0003"], "Inspector", "Visitor")
    replace_in(out / "mets.xml", "urn:example:lighthouse-ledger", "urn:example:mine")
    (out / "report.html").write_text("My notes")
    for model in ("eng", "deu"):
        result = run(small, gt=GT, model=model)
        assert all("Beacon" in texts(out, group)["PHYS_0001"] for group in ("OCR", "FULLTEXT", "TEXT"))
        assert named(result, "Changed by hand") == [
            f"{GT}_0003.xml",
            "OCR_PHYS_0001.xml",
            "TEXT_PHYS_0002.txt",
            "mets.xml",
        ]
    assert (texts(out, "TEXT")["PHYS_0002"].strip(), texts(out, "FULLTEXT")["PHYS_0002"]) == ("Mine", "A Quiet Week")
    assert "Visitor" in texts(out, GT)["PHYS_0003"]
    assert "urn:example:mine" in (out / "mets.xml").read_text()
    assert {b"My notes", b"<alto"} == set(snapshot(out / ".ocrd-eval" / "set-aside").values())
    files_of(out, "OCR")["PHYS_0001"].unlink()
    run(small, gt=GT)
    assert "Lighthouse" in texts(out, "TEXT")["PHYS_0001"]


@pytest.mark.parametrize("levels", [["Word"], ["TextRegion"], ["Word", "TextLine", "TextRegion"]])
def test_a_correction_that_misses_the_line_is_named(small, out, run, levels):
    run(small)
    page = etree.parse(path := files_of(out, "OCR")["PHYS_0001"])
    for text in (text for level in levels for text in page.iterfind(f".//{{*}}{level}/{{*}}TextEquiv/{{*}}Unicode")):
        text.text = text.text.replace("Lighthouse", "Beacon")
    page.write(path)
    assert named(run(small), "Regions or words differ") == ([] if "TextLine" in levels else [path.name])


def test_repeating_changes_no_file(scans, out, run):
    run(scans)
    before = snapshot(out)
    result = run(scans)
    assert (result.reused, result.notices) == (3, [])
    assert (out / "mets.xml").read_text() == before[Path("mets.xml")].decode()
    assert snapshot(out) == before


def test_proofread_lines_outlast_a_new_model_and_are_delivered(scans, out, run, monkeypatch):
    monkeypatch.setattr("ocrd_eval.estimation.estimates.LEAST_PROOFREAD", 10)
    run(scans)
    proofread(out, "page_10", "A Stormy Week")
    (scans / "10.png").rename(scans / "11.png")
    run(scans, model="deu")
    assert [texts(out, group)["page_10"].strip() for group in ("PROOFREAD", "FULLTEXT", "TEXT")] == [
        "A Stormy Week"
    ] * 3
    assert texts(out, "OCR")["page_10"] == "A Quiet Week"
    assert report(out / "report.json")["estimate"]["calibrated_on"] == 1
    assert_valid(out)


@pytest.mark.parametrize("fault", ["deleted", "cut", "emptied"])
def test_a_lost_or_damaged_scan_costs_nothing(scans, out, run, fault):
    run(scans)
    before, scan = results(out), scans / "10.png"
    content = scan.read_bytes()
    scan.unlink()
    if fault != "deleted":
        scan.write_bytes(content[: 500 * (fault == "cut")])
    result = run(scans, ok=fault == "deleted")
    assert [*result.failed, *named(result, "No longer in the source")] == ["page_10"]
    assert (results(out), (out / "OCR-D-IMG" / "10.png").read_bytes()) == (before, content)
    assert list(texts(out, "OCR")) == ["page_2", "page_10", "Tafel_ü"]


def test_a_change_is_found_by_content_and_the_source_is_never_linked(scans, out, run):
    for path in list(scans.iterdir()):
        Image.open(path).save(path.with_suffix(".bmp"))
        path.unlink()
    run(scans)
    first, scan = versions(out, "OCR"), scans / "10.bmp"
    status = scan.stat()
    assert status.st_nlink == 1
    Image.new(Image.open(scan).mode, Image.open(scan).size, "white").save(scan)
    os.utime(scan, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert scan.stat().st_size == status.st_size
    run(scans)
    assert rewritten(first, versions(out, "OCR")) == ["page_10"]


@pytest.mark.parametrize("kind", ["folder", "pdf"])
def test_another_book_is_refused_but_a_moved_one_resumes(scans, tmp_path, out, run, kind):
    other = tmp_path / "other"
    other.mkdir()
    for path in scans.iterdir():
        Image.open(path).rotate(0.5, fillcolor="white").save(other / path.name)
    if kind == "pdf":
        for folder in (scans, other):
            first, *rest = map(Image.open, sorted(folder.iterdir()))
            first.save(folder / "book.pdf", save_all=True, append_images=rest, resolution=300)
        scans, other = scans / "book.pdf", other / "book.pdf"
    run(scans)
    before = snapshot(out)
    with pytest.raises(InputError, match="holds the results of other scans"):
        run(other)
    assert snapshot(out) == before
    moved = scans.rename(tmp_path / f"moved{scans.suffix}")
    assert run(moved).reused == 3
    shutil.rmtree(moved) if moved.is_dir() else moved.unlink()
    with pytest.raises(InputError, match="holds the results of other scans"):
        run(other.rename(moved))


@pytest.mark.parametrize("output", ["book", "book/OCR-D-IMG", "truth", "delivery", "link", "book/mets.xml"])
def test_an_output_among_inputs_or_other_files_is_refused(sample, tmp_path, run, output):
    truth = shutil.copytree(sample / GT, tmp_path / "truth" / "TEXT")
    shutil.copytree(sample / GT, tmp_path / "delivery" / "OCR")
    (tmp_path / "link").symlink_to(sample / "OCR-D-IMG")
    before = snapshot(tmp_path)
    with pytest.raises(InputError):
        run(sample / "mets.xml", gt=truth, output=tmp_path / output)
    assert snapshot(tmp_path) == before


def test_a_sources_own_results_stay_under_another_name(small, out, run):
    replace_in(small / "mets.xml", f'USE="{GT}"', 'USE="FULLTEXT"')
    result = run(small, gt="FULLTEXT")
    assert texts(out, "SOURCE-FULLTEXT") == texts(small, "FULLTEXT") != texts(out, "FULLTEXT")
    assert (named(result, "our names"), len(result.report.pages)) == (["SOURCE-FULLTEXT"], 3)


def test_images_outside_the_sources_need_to_be_allowed(small, tmp_path, out, run):
    storage = (small / "OCR-D-IMG").rename(tmp_path / "storage")
    (small / "OCR-D-IMG").symlink_to(storage)
    with pytest.raises(InputError, match=f"--allow '{storage}'"):
        run(small)
    assert not out.exists()
    assert run(small, allow=storage).pages == 3


@pytest.mark.parametrize("name", ["{}/private.png", "../private.png"])
def test_no_name_in_a_page_file_leads_outside(sample, tmp_path, out, run, name):
    private = Image.open(files_of(sample, "OCR-D-IMG")["PHYS_0002"]).convert("L")
    truth = files_of(sample, GT)["PHYS_0001"]
    replace_in(truth, "Lighthouse", "Wrong")
    replace_in(sample / "mets.xml", 'TYPE="page" ID="PHYS_0002"', 'TYPE="blank" ID="PHYS_0002"')
    replace_in(sample / "mets.xml", 'TYPE="page" ID="PHYS_0003"', 'TYPE="blank" ID="PHYS_0003"')
    run(sample, gt=GT, lines_from=GT)
    shown = pictures(out)
    private.save(tmp_path / "private.png")
    tree, name = etree.parse(truth), name.format(tmp_path)
    page = tree.find("{*}Page")
    page.set("imageFilename", name)
    page.insert(0, page.makeelement(page.tag.replace("}Page", "}AlternativeImage"), filename=name, comments=""))
    tree.write(truth)
    run(sample, gt=GT, lines_from=GT)
    assert texts(out, "OCR")["PHYS_0001"].startswith("The Lighthouse")
    assert pictures(out) == shown != []


def pictures(folder):
    return re.findall(r"data:image/jpeg;base64,[\w+/]+", (folder / "report.html").read_text())


def test_a_multi_page_tiff_in_a_mets_is_read_whole(scans, sample, out, run):
    first, *others = map(Image.open, sorted(scans.iterdir()))
    first.save(sample / "OCR-D-IMG" / "all.tif", save_all=True, append_images=others)
    replace_in(sample / "mets.xml", "OCR-D-IMG_0001.png", "all.tif")
    for number in "23":
        shutil.copy(scans / "2.png", sample / "OCR-D-IMG" / f"OCR-D-IMG_000{number}.png")
    assert named(run(sample), "On no page") == ["OCR-D-IMG_0001.png"]
    assert [text.split()[1] for text in texts(out, "OCR").values()][:3] == ["Quiet", "Lighthouse", "Inspector"]


def test_unknown_files_among_scans_are_named(scans, run):
    for name in ("3.heic", "4.CR2", "Thumbs.db", "notes.txt"):
        (scans / name).write_text("x")
    assert named(run(scans), "no known kind") == ["3.heic", "4.CR2"]


def test_what_pairs_in_run_pairs_in_compare(scans, tmp_path, out, run):
    (truth := tmp_path / "gt").mkdir()
    for name in ("2.gt.txt", "10.png.txt", "Tafel ü.txt"):
        (truth / name).write_text("A Quiet Week")
    ours = run(scans, gt=truth).report.systems[0]
    for group in ("OCR", "FULLTEXT", "TEXT"):
        [system] = ocrd_eval.compare(truth, out / group).systems
        assert (system.total, system.missing, system.unpaired) == (ours.total, [], [])


def test_the_output_of_the_first_release_keeps_its_edits_and_loses_its_links(assets, tmp_path, out, run):
    shutil.unpack_archive(assets / "run-format-1.tar.xz", tmp_path)
    scan = tmp_path / "shelf" / "scans" / "2.png"
    assert scan.samefile(out / "scans" / "OCR-D-IMG" / "2.png")
    for book, page in [("book", "PHYS_0001"), ("scans", "Tafel_ü")]:
        replace_in(files_of(out / book, "OCR")[page], "Lighthouse", "Beacon")
    for book, page in [("book", "PHYS_0002"), ("leaflet", "page_0001")]:
        files_of(out / book, "TEXT")[page].write_text("Mine")
    replace_in(files_of(out / "book", GT)["PHYS_0003"], "Inspector", "Visitor")
    replace_in(out / "scans" / "mets.xml", 'LABEL="2"', 'LABEL="Title page"')
    replace_in(out / "book" / "mets.xml", "</mods:identifier>", "</mods:identifier><mods:note>Mine</mods:note>")
    pages = {book: read_groups(out / book / "mets.xml").page_ids for book in ("book", "scans", "leaflet")}
    for reused in (2, 6):
        result = run(tmp_path / "shelf", gt=GT)
        assert result.reused == reused
        assert named(result, "Changed by hand") == [
            f"{GT}_0003.xml",
            *("OCR_PHYS_0001.xml", "OCR_Tafel_ü.xml", "TEXT_PHYS_0002.txt", "TEXT_page_0001.txt"),
            *["mets.xml"] * 2,
        ]
    assert {book: read_groups(out / book / "mets.xml").page_ids for book in pages} == pages
    assert "Beacon" in texts(out / "scans", "FULLTEXT")["Tafel_ü"]
    assert "Title page" in (out / "scans" / "mets.xml").read_text()
    assert "<mods:note>Mine" in (out / "book" / "mets.xml").read_text()
    assert scan.stat().st_nlink == 1
    assert_valid(out / "book")
