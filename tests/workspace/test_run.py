import csv
import shutil

import pytest
from PIL import Image
from workspaces import GT, assert_valid, cer, files_of, replace_in, report, rewritten, snapshot, texts, versions

from ocrd_eval.batch.pages import Inputs
from ocrd_eval.batch.plan import plan_book
from ocrd_eval.batch.sources import Book
from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_text
from ocrd_eval.workspace.mets import read_groups

RUN = ["ocrd-eval", "run", "--model", "eng"]


@pytest.fixture
def scans(sample, tmp_path):
    """Images whose names sort wrongly as plain strings."""
    folder = tmp_path / "Bücher & scans"
    folder.mkdir()
    for source, name in zip(files_of(sample, "OCR-D-IMG").values(), ["2", "10", "Tafel ü"], strict=True):
        shutil.copy(source, folder / f"{name}.png")
    return folder


def test_a_workspace_gets_page_alto_text_and_reports_and_stays_unchanged(sample, tmp_path, call):
    before, out = snapshot(sample), tmp_path / "out"
    done = call(*RUN, sample / "mets.xml", "--gt", GT, "-o", out)
    assert (snapshot(sample), done.stderr) == (before, "")
    assert_valid(out)
    assert cer(out / "report.json") < 0.02
    assert "lines_from" not in report(out / "report.json")["about"]
    assert (
        texts(out, "FULLTEXT") == texts(out, "OCR") == {page: text.strip() for page, text in texts(out, "TEXT").items()}
    )
    assert ' WC="0.' in files_of(out, "FULLTEXT")["PHYS_0001"].read_text()
    assert "PHYS_0003" in (out / "report.html").read_text()


def test_again_it_does_only_what_has_changed(sample, tmp_path, call):
    out = tmp_path / "out"
    command = [*RUN, sample, "--gt", GT, "-o", out]
    call(*command)
    first, first_rate = versions(out, "OCR"), cer(out / "report.json")
    call("ocrd-eval-normalize", "-I", "OCR", "-O", "MINE", cwd=out)
    replace_in(files_of(sample, GT)["PHYS_0001"], "Lighthouse", "xxxxxxxxxx")
    call(*command)
    assert rewritten(first, versions(out, "OCR")) == []
    assert cer(out / "report.json") > first_rate
    assert len(files_of(out, "MINE")) == 3
    images = files_of(sample, "OCR-D-IMG")
    images["PHYS_0002"].unlink()
    shutil.copy(images["PHYS_0003"], images["PHYS_0002"])
    call(*command)
    assert rewritten(first, versions(out, "OCR")) == ["PHYS_0002"]
    call("ocrd-eval", "run", "--model", "deu", sample, "-o", out)
    assert len(rewritten(first, versions(out, "OCR"))) == 3
    assert "EVAL" not in read_groups(out / "mets.xml").groups


def test_given_lines_keep_their_ids_and_the_result_says_so(sample, tmp_path, call):
    music = '<MusicRegion id="m"><Coords points="1,1 9,1 9,9 1,9"/></MusicRegion>'
    replace_in(files_of(sample, GT)["PHYS_0001"], "</Page>", f"{music}</Page>")
    call(*RUN, sample, "--gt", GT, "--lines-from", GT, "-o", tmp_path / "out")
    assert report(tmp_path / "out" / "report.json")["about"]["lines_from"] == GT
    assert '<TextLine ID="r2_l4"' in files_of(tmp_path / "out", "FULLTEXT")["PHYS_0001"].read_text()


def test_a_folder_of_images_with_a_folder_of_ground_truth(sample, scans, tmp_path, call):
    (tmp_path / "gt").mkdir()
    (tmp_path / "gt" / "10.gt.txt").write_text(texts(sample, GT)["PHYS_0002"])
    (tmp_path / "gt" / "lost.gt.txt").write_text("A page without a scan")
    call(*RUN, scans, "--gt", tmp_path / "gt", "-o", tmp_path / "out")
    assert_valid(tmp_path / "out")
    assert [text.split()[1] for text in texts(tmp_path / "out", "OCR").values()] == ["Lighthouse", "Quiet", "Inspector"]
    [system] = report(tmp_path / "out" / "report.json")["systems"]
    assert [(page["id"], page["characters"]["rate"] < 0.02) for page in system["pages"]] == [
        ("page_10", True),
        ("lost", False),
    ]
    assert system["missing"] == ["lost"]


@pytest.mark.parametrize("name", ["book.pdf", "book.tif"])
def test_a_pdf_or_multi_page_tiff(sample, tmp_path, call, name):
    first, *others = map(Image.open, files_of(sample, "OCR-D-IMG").values())
    first.save(tmp_path / name, save_all=True, append_images=others, resolution=300)
    (tmp_path / "gt").mkdir()
    (tmp_path / "gt" / "page-3.txt").write_text(texts(sample, GT)["PHYS_0003"], encoding="utf-8")
    call(*RUN, tmp_path / name, "--gt", tmp_path / "gt", "-o", tmp_path / "out")
    assert_valid(tmp_path / "out")
    assert list(texts(tmp_path / "out", "OCR")) == ["page_0001", "page_0002", "page_0003"]
    assert cer(tmp_path / "out" / "report.json") < 0.03


def test_a_tree_of_books_with_a_broken_one(sample, scans, tmp_path, call):
    shutil.copytree(sample, tmp_path / "shelf" / "second")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "mets.xml").write_text("<mets")
    out = tmp_path / "out"
    for _ in range(2):  # the second time, the output lies in the tree
        done = call(*RUN, tmp_path, "--gt", GT, "-o", out, ok=False)
    assert "broken/mets.xml" in done.stderr
    assert sorted(path.parent.name for path in out.glob("*/mets.xml")) == sorted(["book", "second", scans.name])
    overall = report(out / "report.json")
    assert [page["id"] for page in overall["failed"]] == ["broken"]
    assert [page["id"] for page in overall["systems"][0]["pages"]][2:4] == ["book/PHYS_0003", "second/PHYS_0001"]
    rows = {row["book"]: row for row in csv.DictReader((out / "books.csv").read_text("utf-8").splitlines())}
    assert [rows[book]["recognized"] for book in ("book", "broken", scans.name)] == ["3", "0", "3"]
    assert (float(rows["second"]["cer"]), rows[scans.name]["cer"]) == (cer(out / "second" / "report.json"), "")
    assert 0 < float(rows[scans.name]["estimated_cer"]) < 0.1
    assert "not well-formed" in rows["broken"]["first_failure"]
    assert cer(out / "second" / "report.json") == cer(out / "report.json")


def test_an_ocrd_zip_goes_in_and_comes_out(sample, tmp_path, call):
    call("ocrd", "zip", "bag", "-d", sample, "-i", "sample", tmp_path / "in.zip")
    call("ocrd", "zip", "spill", "-d", tmp_path / "spilled", tmp_path / "in.zip")
    call(*RUN, tmp_path / "spilled", "--gt", GT, "-o", tmp_path / "out")
    call("ocrd", "zip", "bag", "-d", tmp_path / "out", "-i", "result", tmp_path / "out.zip")
    shutil.unpack_archive(tmp_path / "out.zip", tmp_path / "bag")
    assert read_text(next((tmp_path / "bag" / "data" / "FULLTEXT").glob("*1.xml"))).startswith("The Lighthouse")


def test_files_outside_the_source_are_not_written_outside_the_output(sample, tmp_path, call):
    shutil.move(sample / "OCR-D-IMG", tmp_path / "images")
    replace_in(sample / "mets.xml", 'href="OCR-D-IMG/', 'href="../images/')
    call(*RUN, sample, "--lines-from", GT, "--allow", tmp_path / "images", "-o", tmp_path / "deep" / "out")
    assert [path.name for path in (tmp_path / "deep").iterdir()] == ["out"]
    assert len(texts(tmp_path / "deep" / "out", "OCR")) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--gt", "GT", "-o", "out"], f"GT is neither a file group (there are {GT}, OCR-D-IMG)"),
        (["--image-group", "MAX", "-o", "out"], "no file group MAX"),
        (["-o", "book"], "did not make"),
    ],
)
def test_useless_runs_are_refused_before_anything_is_written(sample, tmp_path, call, options, message):
    before = snapshot(tmp_path)
    assert message in call(*RUN, sample / "mets.xml", *options, cwd=tmp_path, ok=False).stderr
    assert snapshot(tmp_path) == before


def test_pages_that_the_given_lines_lack_are_named(sample, tmp_path, call):
    files_of(sample, GT)["PHYS_0002"].unlink()
    done = call(*RUN, sample / "OCR-D-IMG", "--lines-from", sample / GT, "-o", tmp_path / "out")
    assert "not read (1 page): OCR-D-IMG_0002" in done.stdout


@pytest.mark.parametrize("name", ["OCR-D-IMG_0002.gt.txt", "PHYS_0002.txt", "gt_0002.txt", "0002.txt"])
def test_a_file_of_ground_truth_finds_its_page_in_a_mets(sample, tmp_path, name):
    (tmp_path / "gt").mkdir()
    (tmp_path / "gt" / name).write_text("A quiet week")
    plan = plan_book(Book(sample / "mets.xml"), tmp_path / "out", Inputs(str(tmp_path / "gt")))
    assert [page.truth and page.truth.path.name for page in plan.pages] == [None, name, None]


def test_images_that_would_get_one_id_are_refused(tmp_path):
    with pytest.raises(InputError, match="both claim page"):
        plan_book(Book(tmp_path, [tmp_path / "1.png", tmp_path / "page_1.png"]), tmp_path / "out", Inputs())


def test_the_report_shows_lines_although_the_truth_lies_apart_from_its_scans(sample, tmp_path, call):
    truth = shutil.copytree(sample / GT, tmp_path / "elsewhere" / GT)
    call(*RUN, sample / "OCR-D-IMG", "--gt", truth, "-o", tmp_path / "out")
    assert "data:image/jpeg" in (tmp_path / "out" / "report.html").read_text()
