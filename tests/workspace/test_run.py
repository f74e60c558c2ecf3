import csv
import shutil

import pytest
from lxml import etree
from PIL import Image
from pypdfium2 import PdfDocument
from workspaces import (
    GT,
    assert_valid,
    cer,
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
from ocrd_eval.batch.pages import Inputs
from ocrd_eval.batch.plan import plan_book
from ocrd_eval.batch.sources import Book
from ocrd_eval.engines.tesseract import find_traineddata
from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_text
from ocrd_eval.workspace.mets import parse_mets, read_groups
from ocrd_eval.workspace.mets_file import MetsDocument, revision_of

RUN = ["ocrd-eval", "run", "--model", "eng"]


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


def test_again_it_does_only_what_has_changed(small, out, run):
    run(small, gt=GT)
    first, first_rate = versions(out, "OCR"), cer(out / "report.json")
    mets = MetsDocument(out / "mets.xml", parse_mets(out / "mets.xml"), revision_of(out / "mets.xml"))
    mets.add(mets.index.files("OCR")["PHYS_0001"]._replace(group="MINE", id="MINE_1"))
    mets.save()
    replace_in(files_of(small, GT)["PHYS_0001"], "Lighthouse", "xxxxxxxxxx")
    run(small, gt=GT)
    assert rewritten(first, versions(out, "OCR")) == []
    assert cer(out / "report.json") > first_rate
    assert list(files_of(out, "MINE")) == ["PHYS_0001"]
    images = files_of(small, "OCR-D-IMG")
    shutil.copy(images["PHYS_0003"], images["PHYS_0002"])
    run(small, gt=GT)
    assert rewritten(first, versions(out, "OCR")) == ["PHYS_0002"]
    assert run(small, model="deu").reused == 0
    assert "EVAL" not in read_groups(out / "mets.xml").groups


def test_the_page_that_is_passed_along_scores_as_its_file_does(sample, out, run):
    replace_in(files_of(sample, GT)["PHYS_0001"], "Lighthouse", "Light house")
    [ours] = run(sample, gt=GT, lines_from=GT).report.systems
    [theirs] = ocrd_eval.compare(GT, "OCR", mets=out, details=True).systems
    assert (ours.total, ours.tallies) == (theirs.total, theirs.tallies)


def test_given_lines_keep_their_ids_and_the_result_says_so(small, out, run):
    music = '<MusicRegion id="m"><Coords points="1,1 9,1 9,9 1,9"/></MusicRegion>'
    replace_in(files_of(small, GT)["PHYS_0001"], "</Page>", f"{music}</Page>")
    replace_in(small / "mets.xml", 'ORDER="2"', 'ORDER="2" ORDERLABEL="iv"')
    run(small, gt=GT, lines_from=GT)
    assert report(out / "report.json")["about"]["lines_from"] == GT
    assert '<TextLine ID="r1_l1"' in files_of(out, "FULLTEXT")["PHYS_0001"].read_text()
    page = etree.parse(files_of(out, "FULLTEXT")["PHYS_0002"]).find(".//{*}Page")
    assert (page.get("PHYSICAL_IMG_NR"), page.get("PRINTED_IMG_NR")) == ("2", "iv")


def test_a_folder_of_images_with_a_folder_of_ground_truth(scans, tmp_path, out, run):
    (tmp_path / "gt").mkdir()
    (tmp_path / "gt" / "10.gt.txt").write_text("A Quiet Week")
    (tmp_path / "gt" / "lost.gt.txt").write_text("A page without a scan")
    [system] = run(scans, gt=tmp_path / "gt").report.systems
    assert_valid(out)
    assert [text.split()[1] for text in texts(out, "OCR").values()] == ["Lighthouse", "Quiet", "Inspector"]
    assert [(page.id, page.characters.rate) for page in system.pages] == [("page_10", 0), ("lost", 1)]
    assert system.missing == ["lost"]


@pytest.mark.parametrize("name", ["book.pdf", "book.tif"])
def test_a_pdf_or_multi_page_tiff(scans, tmp_path, out, run, name):
    first, *others = map(Image.open, sorted(scans.iterdir(), reverse=True))
    first.save(tmp_path / name, save_all=True, append_images=others, resolution=300)
    (tmp_path / "gt").mkdir()
    (tmp_path / "gt" / "page-3.txt").write_text("A Quiet Week")
    run(tmp_path / name, gt=tmp_path / "gt")
    assert_valid(out)
    assert list(texts(out, "OCR")) == ["page_0001", "page_0002", "page_0003"]
    assert cer(out / "report.json") == 0


def test_without_a_model_one_is_chosen_and_recorded(sample, out, run):
    result = run(sample, model=None)
    [book] = result.books
    assert result.reused == 0
    assert (book.model, book.script, book.language, book.recognized) == ("print", "Latn - Latin", "English", 3)
    assert report(out / "report.json")["about"]["model"] == report(out / ".ocrd-eval" / "run.json")["model"] == "print"


def test_the_model_that_was_named_holds_until_another_is(scans, tmp_path, run, monkeypatch):
    shutil.copy(find_traineddata("eng"), model := tmp_path / "mine.traineddata")
    monkeypatch.chdir(tmp_path)
    run(scans, model="mine")
    monkeypatch.chdir(scans)
    again = run(scans, model=None, pdf=True)
    assert (again.reused, again.report.about["model"]) == (3, "mine")
    model.unlink()
    with pytest.raises(ocrd_eval.InputError, match="mine.traineddata, which is not there"):
        run(scans, model=None)
    assert run(scans, model="print").report.about["model"] == "print"


def test_an_adapted_model_is_kept_with_the_book_until_there_is_more_to_learn(scans, out, run, monkeypatch):
    pytest.importorskip("torch")
    options, weights = {"model": "print", "adapt": True}, out / "model" / "0.ckpt.h5"
    assert named(run(scans, **options), "Not adapted") == [scans.name]
    for name, value in {"FEWEST_LINES": 1, "STEPS": 1, "ROUNDS": 1}.items():
        monkeypatch.setattr(f"ocrd_eval.batch.adaptation.{name}", value)
    proofread(out, "page_10", "A Quiet Week")
    result, made = run(scans, **options), weights.stat().st_ino
    assert (result.reused, result.report.about["adapted_from"], result.notices) == (0, "print", [])
    assert result.report.attachments["estimate"]["calibrated_on"] == 0  # the model knows that page
    assert (run(scans, **options).reused, weights.stat().st_ino) == (3, made)
    assert run(scans, model=None).reused == 3
    assert run(scans, model=out / "model").reused == 3


def test_the_pdf_and_the_published_mets_follow_the_pages(scans, out, run):
    options = {"url_prefix": "https://example.org/books/1"}
    run(scans, **options)
    made = (out / "book.pdf").stat().st_ino
    assert "https://example.org/books/1/FULLTEXT/FULLTEXT_page_2.xml" in (out / "published.mets.xml").read_text()
    assert (run(scans, **options).notices, (out / "book.pdf").stat().st_ino) == ([], made)
    proofread(out, "page_10", "A Stormy Week")
    assert named(run(scans), "Older than") == ["book.pdf", "published.mets.xml"]
    run(scans, pdf=True)
    assert "A Stormy Week" in PdfDocument(out / "book.pdf")[1].get_textpage().get_text_bounded()


def test_run_and_export_know_each_others_pdf(scans, out, run):
    run(scans, pdf=True)
    ocrd_eval.export(out, "pdf", output=out, profile="case")
    exported = (out / "book.pdf").read_bytes()
    assert run(scans, pdf=True).notices == []
    assert (out / "book.pdf").read_bytes() != exported
    (out / "book.pdf").write_bytes(exported + b"% signed")
    with pytest.raises(ocrd_eval.InputError, match="was edited"):
        ocrd_eval.export(out, "pdf", output=out)
    assert named(run(scans, pdf=True), "Changed by hand") == ["book.pdf"]


def test_a_tree_of_books_with_a_broken_one(small, scans, tmp_path, out, run):
    shutil.copytree(small, tmp_path / "shelf" / "second")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "mets.xml").write_text("<mets")
    for _ in range(2):  # the second time, the output lies in the tree
        result = run(tmp_path, gt=GT, ok=False)
    assert "broken/mets.xml" in result.failed["broken"]
    assert sorted(path.parent.name for path in out.glob("*/mets.xml")) == sorted(["book", "second", scans.name])
    overall = report(out / "report.json")
    assert [page["id"] for page in overall["failed"]] == ["broken"]
    assert [page["id"] for page in overall["systems"][0]["pages"]][2:4] == ["book/PHYS_0003", "second/PHYS_0001"]
    rows = {row["book"]: row for row in csv.DictReader((out / "books.csv").read_text("utf-8").splitlines())}
    assert [rows[book]["recognized"] for book in ("book", "broken", scans.name)] == ["3", "0", "3"]
    assert (float(rows["second"]["cer"]), rows[scans.name]["cer"]) == (cer(out / "second" / "report.json"), "")
    assert 0 < float(rows[scans.name]["estimated_cer"]) <= 1
    assert "not well-formed" in rows["broken"]["first_failure"]
    assert cer(out / "second" / "report.json") == cer(out / "report.json")


def test_the_output_goes_into_an_ocrd_zip(small, tmp_path, out, run):
    from ocrd import Resolver
    from ocrd.workspace_bagger import WorkspaceBagger

    run(small, gt=GT)
    workspace = Resolver().workspace_from_url(str(out / "mets.xml"))
    WorkspaceBagger(Resolver()).bag(workspace, "result", dest=str(tmp_path / "out.zip"))
    shutil.unpack_archive(tmp_path / "out.zip", tmp_path / "bag")
    assert read_text(next((tmp_path / "bag" / "data" / "FULLTEXT").glob("*1.xml"))).startswith("The Lighthouse")


def test_files_outside_the_source_are_not_written_outside_the_output(small, tmp_path, run):
    shutil.move(small / "OCR-D-IMG", tmp_path / "images")
    replace_in(small / "mets.xml", 'href="OCR-D-IMG/', 'href="../images/')
    assert run(small, lines_from=GT, allow=tmp_path / "images", output=tmp_path / "deep" / "out").pages == 3
    assert [path.name for path in (tmp_path / "deep").iterdir()] == ["out"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gt": "GT"}, f"GT is neither a file group .there are {GT}, OCR-D-IMG"),
        ({"image_group": "MAX"}, "no file group MAX"),
        ({"output": "book"}, "did not make"),
        ({"model": "klingon"}, "klingon"),
        ({"adapt": True}, "--adapt needs"),
        ({"url_prefix": "example.org"}, "no public address"),
        ({"jobs": 0}, "jobs must be"),
    ],
)
def test_useless_runs_are_refused_before_anything_is_written(sample, tmp_path, run, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=message):
        run(sample / "mets.xml", **options)
    assert snapshot(tmp_path) == before


def test_pages_that_the_given_lines_lack_are_named(small, run):
    files_of(small, GT)["PHYS_0002"].unlink()
    assert named(run(small / "OCR-D-IMG", lines_from=small / GT), "--lines-from") == ["OCR-D-IMG_0002"]


@pytest.mark.parametrize("name", ["OCR-D-IMG_0002.gt.txt", "PHYS_0002.txt", "gt_0002.txt", "0002.txt"])
def test_a_file_of_ground_truth_finds_its_page_in_a_mets(sample, tmp_path, name):
    (tmp_path / "gt").mkdir()
    (tmp_path / "gt" / name).write_text("A quiet week")
    plan = plan_book(Book(sample / "mets.xml"), tmp_path / "out", Inputs(str(tmp_path / "gt")))
    assert [page.truth and page.truth.path.name for page in plan.pages] == [None, name, None]


def test_images_that_would_get_one_id_are_refused(tmp_path):
    with pytest.raises(InputError, match="both claim page"):
        plan_book(Book(tmp_path, [tmp_path / "1.png", tmp_path / "page_1.png"]), tmp_path / "out", Inputs())


def test_the_report_shows_lines_although_the_truth_lies_apart_from_its_scans(small, tmp_path, out, run):
    run(small / "OCR-D-IMG", gt=shutil.copytree(small / GT, tmp_path / "elsewhere" / GT))
    assert "data:image/jpeg" in (out / "report.html").read_text()
