"""The examples of docs/guides.md and docs/python.md, run as they stand on inputs made from the sample book."""

import csv
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from ocrd_eval import cer
from ocrd_eval.formats import read_text
from ocrd_eval.training.lines import load_ground_truth, write_pair
from ocrd_eval.training.transcriptions import find_transcriptions

DOCS = Path(__file__).parents[1] / "docs"
SHELF, PAPER, PDF = re.split(r"^## ", (DOCS / "guides.md").read_text(), flags=re.M)[1:]


@pytest.fixture
def follow(call, tmp_path, monkeypatch):
    """Runs a guide's commands, and gives what each block printed."""
    monkeypatch.chdir(tmp_path)
    return lambda guide: [call("sh", "-ec", block).stdout for block in re.findall(r"```sh\n(.*?)```", guide, re.S)]


@pytest.fixture
def truths(assets):
    return sorted((assets / "book" / "OCR-D-GT-PAGE").iterdir())


def save_pdf(assets, path):
    first, *others = (Image.open(path).convert("L") for path in sorted((assets / "book" / "OCR-D-IMG").iterdir()))
    first.save(path, save_all=True, append_images=others, resolution=300, quality=90)


def test_python(assets, truths, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.open(min((assets / "book" / "OCR-D-IMG").iterdir())).save("scan.png")
    save_pdf(assets, "book.pdf")
    exec("".join(re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.S)), {})
    assert cer(read_text(truths[0]), read_text("scan.xml")) < 0.03
    assert Path("out/book.pdf").exists() and Path("result.json").exists()


def test_shelf(follow, assets, truths):
    shutil.copytree(assets / "book", "shelf/ledger")
    shutil.copytree(assets / "book" / "OCR-D-IMG", "shelf/loose scans")
    converted, _, _ = follow(SHELF)
    assert Path("public/loose scans/mets.xml").is_file()
    assert "No ground truth, not scored (1 book): loose scans" in converted
    report = json.loads(Path("converted/report.json").read_text())
    assert report["systems"][0]["total"]["characters"]["rate"] < 0.03
    for book in ("ledger", "loose scans"):
        assert len(list(Path("converted", book, "FULLTEXT").glob("*.xml"))) == 3
        assert "https://example.org/ocr/" in Path("converted", book, "published.mets.xml").read_text()
        texts = sorted(Path("converted", book, "TEXT").glob("*.txt"))
        assert cer([*map(read_text, truths)], [*map(read_text, texts)]) < 0.03
    assert [row["status"] for row in csv.DictReader(Path("ledger.csv").read_text().splitlines())] == ["scored"] * 3


def test_paper(follow, truths):
    for line in load_ground_truth(find_transcriptions([str(truths[0].parent)])).lines:
        write_pair(replace(line, id=f"{line.id}.gt.txt"), Path("lines", line.page))
    [compared] = follow(PAPER)
    assert "these books only" in compared
    result = json.loads(Path("result.json").read_text())
    latex, markdown = Path("table.tex").read_text(), Path("table.md").read_text()
    assert latex.startswith(f"% {result['signature']}\n")
    assert {system["name"] for system in result["systems"]} == {"print", "eng", "Fraktur"}
    for system in result["systems"]:
        rate = f"{100 * system['total']['characters']['rate']:.2f}"
        assert f"\n{system['name']} & {rate}\\% & " in latex
        assert f"\n| {system['name']} | {rate}% | " in markdown


def test_pdf(follow, assets, truths):
    save_pdf(assets, "grammar.pdf")
    for number, folder in enumerate(["transcriptions", "transcriptions", "test"], 1):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, f"page-{number}.txt").write_text(read_text(truths[number - 1]), "utf-8-sig", newline="\r\n")
    *_, scored = follow(PDF)
    pairs = [path.read_text().strip() for path in sorted(Path("pairs").glob("*/*.gt.txt"))]
    assert pairs == [line for path in truths[:2] for line in read_text(path).splitlines()]
    assert "3 pages recognized, 3 of them by an earlier run" in scored
    report = json.loads(Path("result/report.json").read_text())
    [page] = report["systems"][0]["pages"]
    assert (page["id"], report["about"]["model"]) == ("page_0003", "grammar-model/0")
    assert cer("\n".join(map(read_text, truths)), read_text("grammar.txt")) < 0.05
    assert page["characters"]["rate"] < 0.05
