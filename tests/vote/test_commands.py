import json
import shutil

import pytest
from ocrd_models.ocrd_page import parse
from ocrd_validators import PageValidator, XsdPageValidator
from vote.ballots import TEXT, TRUTHS, disjointly_wrong, noisy, voted, write_folders
from workspaces import GT, assert_valid, cer, files_of, report, rewritten, texts, versions

from ocrd_eval.formats import read_page, read_text, tsv


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_valid_page(path):
    assert XsdPageValidator.validate(path.read_bytes()).errors == []
    assert PageValidator.validate(ocrd_page=parse(str(path), silence=True)).errors == []


def test_folders_of_text_give_valid_page(call, tmp_path):
    a, b, c = disjointly_wrong(TEXT, 3)
    write_folders(tmp_path, a={"1.txt": a}, b={"1.txt": b, "x/2.txt": "only here"}, c={"c_1.txt": c})
    done = call("ocrd-eval", "vote", "a", "b", "c", "-o", "out")
    assert (read_text("out/1.xml"), read_text("out/x/2.xml")) == (TEXT, "only here")
    assert "a had no vote on 1 page that it lacks: x/2" in done.stderr
    assert_valid_page(tmp_path / "out/1.xml")


def test_a_folder_made_from_another_pairs_with_it(call, tmp_path):
    write_folders(tmp_path, a={"a_1.txt": "one"}, b={"a_1.txt": "onx"}, c={"c_1.txt": "onx"})
    call("ocrd-eval", "vote", "a", "b", "c", "--text", "-o", "out")
    assert {path.name: read_text(path) for path in (tmp_path / "out").iterdir()} == {"1.txt": "onx\n"}


def test_hocr_alto_and_text_of_libtesseract(call, assets, tmp_path):
    image, truth = (min((assets / "book" / group).iterdir()) for group in ("OCR-D-IMG", GT))
    call("tesseract", image, "read", "-l", "eng", "hocr", "alto", env={"OMP_THREAD_LIMIT": "1"})
    for name, text in zip(["a.txt", "b.txt"], disjointly_wrong(read_text(truth), 2), strict=True):
        (tmp_path / name).write_text(text.replace("\n", " "), encoding="utf-8")
    call("ocrd-eval", "vote", "a.txt", "b.txt", "read.hocr", "read.xml", "-o", "voted.xml")
    assert_valid_page(tmp_path / "voted.xml")
    found, given = (read_page(name, words=True).lines for name in ("voted.xml", "read.hocr"))
    assert [(w.text, w.box) for line in found for w in line.words] == [
        (w.text, w.box) for line in given for w in line.words
    ]


def test_tables_and_suffixes(call, tmp_path):
    for name, text in zip("abc", disjointly_wrong(TEXT, 3), strict=True):
        tsv.write_rows(tmp_path / f"{name}.tsv", [text, "", "x"])
        write_folders(tmp_path, lines={f"1.{name}.txt": text})
    call("ocrd-eval", "vote", "a.tsv", "b.tsv", "c.tsv", "-o", "out.tsv")
    assert tsv.read_rows("out.tsv") == [TEXT, "", "x"]
    call("ocrd-eval", "vote", "lines", *(f"--ocr-suffix=.{name}.txt" for name in "abc"), "--text", "-o", "out")
    assert (tmp_path / "out/1.txt").read_text(encoding="utf-8") == TEXT + "\n"


def test_the_report_counts_what_the_vote_changed(call, tmp_path):
    """Of a's three errors the vote corrects one, could have corrected another, and cannot reach the third."""
    pages = {"gt": "one two three four five", "a": "onx twx thrxe four five", "b": "one twx thrxe fxur fxvx"}
    write_folders(
        tmp_path, **{name: {"1.txt": text} for name, text in pages.items()}, c={"1.txt": "yne two thrxe fxur yive"}
    )
    call("ocrd-eval", "vote", *"abc", "--gt", "gt", "-o", "out", "--json", "r.json", "--html", "r.html")
    saved = report(tmp_path / "r.json")
    total = saved["total"]
    assert (saved["best_voter"], total["corrected"], total["introduced"]) == ("a", 1, 1)
    assert [total[name]["errors"] for name in ("best_voter", "vote", "best_possible")] == [3, 3, 1]
    assert "Best possible vote" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_ground_truth_teaches_that_the_lone_voter_is_right(call, tmp_path):
    pages = {f"{number}.txt": "\n".join(TEXT.split("\n")[number::6]) for number in range(6)}
    alike = {name: noisy(text, 0.1, name) for name, text in pages.items()}
    write_folders(tmp_path, good=pages, twin1=alike, twin2=alike, gt=dict(list(pages.items())[:5]))
    write_folders(tmp_path, twin2={"0.txt": noisy(alike["0.txt"], 0.05, 0)})  # else it would be a copy
    voters = ["twin1", "good", "twin2"]
    call("ocrd-eval", "vote", *voters, "-o", "plain")
    assert read_text("plain/5.xml") != pages["5.txt"]
    call("ocrd-eval", "vote", *voters, "--gt", "gt", "--save-weights", "w.json", "-o", "out", "--json", "r.json")
    call("ocrd-eval", "vote", *voters[::-1], "--weights", "w.json", "-o", "again", "-j", "2")
    assert read_text("out/5.xml") == read_text("again/5.xml") == pages["5.txt"]
    saved = report(tmp_path / "r.json")
    assert list(saved["thirds"]) == ["best", "middle", "worst"]
    assert sum(third["reference"] for third in saved["thirds"].values()) == saved["total"]["reference"]
    assert (
        "learned for good, twin1, twin2"
        in call("ocrd-eval", "vote", "gt", "good", "--weights", "w.json", "-o", "x", ok=False).stderr
    )


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("a -o out", "two or more"),
        ("a nowhere -o out", "nowhere does not exist"),
        ("a other -o out", "No page of a"),
        ("a b --text -o a", "overwrite an input"),
        ("a b -o out --json a/1.txt", "overwrite an input"),
        ("a b -o one.xml", "2 pages cannot go into one.xml"),
        ("a b -o out --weights newer.json", "format 3"),
        ("a b -o out --weights a/1.txt", "holds no weights"),
    ],
)
def test_refusals(call, tmp_path, arguments, message):
    two = {"1.txt": "one", "2.txt": "two"}
    write_folders(tmp_path, a=two, b=two, other={"9.txt": "nine"})
    (tmp_path / "newer.json").write_text('{"format": 3}')
    assert message in call("ocrd-eval", "vote", *arguments.split(), ok=False).stderr
    assert read_text("a/1.txt") == "one" and not (tmp_path / "out").exists()


def test_a_broken_page_is_named_and_the_others_are_done(call, tmp_path):
    write_folders(tmp_path, a={"1.xml": "<PcGts", "2.txt": "two"}, b={"1.txt": "one", "2.txt": "two"})
    done = call("ocrd-eval", "vote", "a", "b", "-o", "out", "--json", "-", ok=False)
    assert [page["id"] for page in json.loads(done.stdout)["failed"]] == ["1"]
    assert "a/1.xml" in done.stderr and read_text("out/2.xml") == "two"


def test_run_and_the_processors(call, assets, tmp_path):
    mets, out = assets / "book/mets.xml", tmp_path / "out"
    run = ["ocrd-eval", "run", mets, "--lines-from", GT, "-o", out, "-j", "1", "--glyphs"]
    call(*run, "--model", "eng", "--model", "deu", "--accurate", "--gt", GT)
    assert cer(out / "report.json") < 0.01 and "estimate" not in report(out / "report.json")
    before = versions(out, "OCR")
    call(*run, "--model", "deu", "--model", "eng", "--accurate")
    assert rewritten(before, versions(out, "OCR")) == []
    saved = report(out / "report.json")
    assert saved["about"]["voters"] == "10" and [page["id"] for page in saved["pages"]] == list(before)
    assert all(0 < page["estimated_cer"] < 0.05 for page in saved["pages"])
    assert "Estimated character error rate" in (out / "report.html").read_text(encoding="utf-8")

    call("ocrd-eval-vote", "-m", out / "mets.xml", "-I", "TEXT,OCR,FULLTEXT", "-O", "VOTED")
    assert texts(out, "VOTED") == texts(out, "OCR")
    ids = (
        [line.id for path in files_of(out, group).values() for line in read_page(path).lines] for group in ("VOTED", GT)
    )
    assert next(ids) == next(ids)
    call("ocrd-eval-estimate", "-m", out / "mets.xml", "-I", f"OCR,TEXT,{GT}", "-O", "GUESS", "-P", "gt", GT)
    saved = report(out / "GUESS/report.json")
    assert saved["estimate"]["evidence"] == ["confidence", "disagreement"] and saved["estimate"]["calibrated_on"] == 3
    assert_valid(out)


def test_run_mixes_engines_and_estimates_each_book(call, assets, tmp_path):
    for name in ("one", "two"):
        (tmp_path / "books" / name).mkdir(parents=True)
        shutil.copy(min((assets / "book/OCR-D-IMG").iterdir()), tmp_path / "books" / name)
    shutil.unpack_archive(assets / "calamari/models.tar.xz", "models")
    call(
        "ocrd-eval", "run", "books", "--model", "models/2.3", "--model", "eng", "--model", "deu", "-o", "out", "-j", "1"
    )
    saved, book = report(tmp_path / "out/report.json"), report(tmp_path / "out/two/report.json")
    assert set(saved["about"]["engine"].split(" & ")) == {"tesseract", "calamari"}
    assert [each["id"] for each in saved["books"]] == ["one", "two"]
    assert book["pages"][0]["estimated_cer"] == saved["pages"][1]["estimated_cer"]
    assert read_text(min((tmp_path / "out/two/TEXT").iterdir())).split("\n")[1] == TEXT.split("\n")[1]


def test_a_copied_folder_counts_once_and_a_shifted_page_fails(tmp_path, call):
    first, second = (read_text(path) for path in TRUTHS[:2])
    own = {"1.txt": noisy(first, 0.05, 1), "2.txt": first}
    write_folders(tmp_path, a=own, copy=own, b={"1.txt": noisy(first, 0.05, 2), "2.txt": second})
    done = call("ocrd-eval", "vote", "a", "copy", "b", "--text", "-o", "out", cwd=tmp_path, ok=False)
    assert "copy is identical to a" in done.stderr and "not the same page" in done.stderr
    assert [path.name for path in (tmp_path / "out").glob("*.txt")] == ["1.txt"]
    assert read_text(tmp_path / "out" / "1.txt").strip() == voted(own["1.txt"], noisy(first, 0.05, 2))
