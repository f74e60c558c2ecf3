"""Speed of scoring against dinglehopper and jiwer, agreement with dinglehopper, and the honesty of the statistics.

The pages are those of all books, read by the models Fraktur and frk on the ground truth's lines. Both programs get the
same folders; dinglehopper always writes JSON and HTML, and uses one core. `compare` uses all by default, so it is timed
both by the clock and, with `-j 1`, in CPU time. Short times are the best of five runs.
"""

import json
import lzma
import os
import random
import shutil
import sys
import time
from pathlib import Path

import numpy as np
from harness import DATA, WORK, arguments, books, figure, measure, ours, peer, scratch
from lxml import etree

from ocrd_eval import compare
from ocrd_eval.evaluation import resampling
from ocrd_eval.formats import read_text

MODELS = ["Fraktur", "frk"]
RATES = """
import functools, json, sys, time
library, name, path = sys.argv[1:]
rate = getattr(__import__(library), name)
if (library, name) == ("ocrd_eval", "wer"):
    rate = functools.partial(rate, profile="poleval")
gt, ocr = json.load(open(path))
rate("für uͤ", "fur u")
started = time.process_time()
rate(gt, ocr)
print(time.process_time() - started)
"""
PARSING = """
import pathlib, sys
from pugixml import pugi
for file in pathlib.Path(sys.argv[1]).glob("*/*.xml"):
    assert pugi.XMLDocument().load_file(str(file))
"""
DINGLEHOPPER_CER = """
import json, pathlib, sys
from dinglehopper.edit_distance import distance
from dinglehopper.ocr_files import extract
gt, ocr = map(pathlib.Path, sys.argv[1:])
texts = {file.stem: (extract(file), extract(ocr / file.name)) for file in gt.iterdir()}
print(json.dumps({page: [distance(*pair), len(pair[0].grapheme_clusters)] for page, pair in texts.items()}))
"""


def recognized(model, truth):
    """The page as the model reads it on the truth's lines. Kept between runs."""
    from ocrd_eval.engines import load_engine, recognize_page
    from ocrd_eval.formats.page_file import PageFile
    from ocrd_eval.imaging.view import page_view

    target = WORK / "recognized" / model / truth.parents[1].name / truth.name
    if not target.exists():
        file = PageFile.open(truth, text=False)
        file.update(recognize_page(file.page, page_view(file.page, truth.parents[1]), load_engine("tesseract", model)))
        file.save(target)
    return target


def real_pages(limit):
    """Folders gt and ocr under page and under text."""
    root = scratch("evaluation")
    truths = [file for book in books() for file in sorted((book / "OCR-D-GT-PAGE").iterdir())][:limit]
    pairs = [(truth, recognized(model, truth)) for model in MODELS for truth in truths]
    for side, files in zip(("gt", "ocr"), zip(*pairs, strict=True), strict=True):
        for kind in ("page", "text"):
            (root / kind / side).mkdir(parents=True)
        for number, file in enumerate(files):
            (root / "page" / side / f"{number}.xml").symlink_to(file.resolve())
            (root / "text" / side / f"{number}.txt").write_text(read_text(file), encoding="utf-8")
    return root, len(pairs)


def fastest(*command):
    return min((measure(*command) for _ in range(5)), key=lambda cost: cost.wall)


def against_dinglehopper(root, pages):
    for kind, what in (("text", "plain text"), ("page", "PAGE with glyphs in the truth and words in the OCR")):
        folders = root / kind / "gt", root / kind / "ocr"
        theirs = measure(peer("dinglehopper"), *folders, "report", root / kind / "reports")
        for option in ("json", "html"):
            command = ours("ocrd-eval"), "compare", *folders, f"--{option}", root / f"report.{option}"
            wall, cpu = fastest(*command).wall, fastest(*command, "-j", 1).cpu
            figure(
                f"`compare --{option}`, {pages} pages, {what}",
                f"{wall:.2f} s; {cpu:.2f} CPU s on one core",
                f"dinglehopper {theirs.wall:.1f} s; {theirs.cpu:.1f} CPU s",
                f"{theirs.wall / wall:.0f}x; {theirs.cpu / cpu:.0f}x",
            )
    floor = fastest(sys.executable, "-c", PARSING, root / "page").cpu
    figure("The floor for those PAGE files: Python only parses them with pugixml", f"{floor:.2f} CPU s")
    pair = root / "page/gt/1.xml", root / "page/ocr/1.xml"
    cost, theirs = (
        fastest(ours("ocrd-eval"), "compare", *pair, "--json", "-"),
        fastest(peer("dinglehopper"), *pair, "one", root),
    )
    figure(
        "`compare --json`, one pair of PAGE files",
        f"{cost.wall:.2f} s",
        f"dinglehopper {theirs.wall:.2f} s",
        f"{theirs.wall / cost.wall:.0f}x",
    )


def agreement(root, pages):
    """dinglehopper leaves out regions that the ReadingOrder does not list. Without those, the counts should agree."""
    theirs = json.loads(measure(peer("python"), "-c", DINGLEHOPPER_CER, root / "page/gt", root / "page/ocr").stdout)

    def agreeing(folder):
        scored = compare(folder / "gt", folder / "ocr", profile="dinglehopper", level="region").pages
        return sum(theirs[page.id] == [page.characters.errors, page.characters.reference] for page in scored)

    for file in (root / "page").glob("*/*.xml"):
        tree = etree.parse(file)
        listed = tree.xpath("//@regionRef")
        for region in tree.findall(".//{*}TextRegion") if listed else ():
            if region.get("id") not in listed:
                for text in region.findall("{*}TextLine") + region.findall("{*}TextEquiv"):
                    region.remove(text)
        (root / "listed" / file.parent.name).mkdir(parents=True, exist_ok=True)
        tree.write(root / "listed" / file.parent.name / file.name)
    figure(
        f"Pages of {pages} with dinglehopper's very counts under `--profile dinglehopper --level region`",
        f"{agreeing(root / 'page')}; {agreeing(root / 'listed')} without the regions outside the ReadingOrder",
    )


def texts_of(root):
    pages = [
        [file.read_text(), (root / "text/ocr" / file.name).read_text()] for file in sorted((root / "text/gt").iterdir())
    ]
    in_lines = [[text.split("\n") for text in page] for page in pages if page[0]]
    lines = [pair for gt, ocr in in_lines if len(gt) == len(ocr) for pair in zip(gt, ocr, strict=True)]
    return [[" ".join(text) for text in page] for page in in_lines], lines


def against_jiwer(root, kind, pairs):
    path = root / f"{kind}.json"
    path.write_text(json.dumps(list(zip(*pairs, strict=True))))
    for name in ("cer", "wer"):
        cpu, theirs = (
            min(float(measure(python, "-c", RATES, library, name, path).stdout) for _ in range(3))
            for python, library in ((sys.executable, "ocrd_eval"), (peer("python"), "jiwer"))
        )
        figure(
            f"`ocrd_eval.{name}`, a list of {len(pairs):,} {kind}",
            f"{1000 * cpu:.0f} CPU ms",
            f"jiwer {1000 * theirs:.0f} CPU ms",
            f"{theirs / cpu:.1f}x",
        )


def line_files(lines, count):
    """Laid out like GT4HistOCR. Repeated lines are links, which spares the disk."""
    root = scratch("line-files")
    written = {}
    for number in range(count):
        folder = root / f"corpus{number // 60_000}" / f"book{number // 3000}"
        if number % 3000 == 0:
            folder.mkdir(parents=True)
        for suffix, text in zip(("gt", "frk"), lines[number % len(lines)], strict=True):
            path = f"{folder}/{number:06}.{suffix}.txt"
            if (first := written.setdefault((suffix, number % len(lines)), path)) == path:
                Path(path).write_text(text + "\n", encoding="utf-8")
            else:
                os.link(first, path)
    cost = measure(
        ours("ocrd-eval"),
        "compare",
        root,
        root,
        "--gt-suffix=.gt.txt",
        "--ocr-suffix=.frk.txt",
        "--json",
        root / "result.json",
    )
    characters = sum(len(lines[number % len(lines)][0]) for number in range(count))
    figure(
        f"`compare --json`, {2 * count:,} line files, {characters / 1e6:.1f} million characters",
        f"{cost.wall:.1f} s, {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB",
    )
    shutil.rmtree(root)


def large_report(root, count):
    from playwright.sync_api import sync_playwright

    for name in ("expected", "in"):
        rows = lzma.decompress((DATA / f"poleval/dev-0.{name}.tsv.xz").read_bytes()).split(b"\n")
        (root / f"{name}.tsv").write_bytes(b"\n".join(rows[:count]) + b"\n")
    cost = measure(ours("ocrd-eval"), "compare", root / "expected.tsv", root / "in.tsv", "--html", root / "large.html")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        tab.goto((root / "large.html").resolve().as_uri())
        tab.wait_for_selector("#page-view .line")
        opened = time.perf_counter() - started
    figure(
        f"HTML report of {count:,} PolEval pages",
        f"written in {cost.cpu:.1f} CPU s and {cost.megabytes:.0f} MB; first diff shown after {opened:.1f} s",
    )


def unrelated_texts(root):
    chance = random.Random(1)
    for name in ("a", "b"):
        (root / f"{name}.txt").write_text("".join(chance.choices("abcdefghijklmnopqrstuvwxyz ", k=1_000_000)))
    cost = measure("sh", "-c", '"$0" compare a.txt b.txt 2>&1 | grep limit', ours("ocrd-eval"), cwd=root)
    figure(
        "Two unrelated texts of a million characters", f"refused after {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB"
    )


def simulation(what, result, trials):
    """Equally good systems: each makes a random multiple of a real page's errors, drawn anew for each page."""
    real = [page.characters for page in result.pages if page.characters.reference]
    errors, sizes = np.array([[page.errors, page.reference] for page in real], dtype=float).T
    chance = np.random.default_rng(1)
    first, second = np.triu_indices(4, 1)
    for pages in (4, 10, 40):
        alarms = covered = 0
        for _ in range(trials):
            drawn = chance.integers(len(real), size=pages)
            made = chance.poisson(errors[drawn] * chance.gamma(16, 1 / 16, (4, pages))).astype(float)
            alarms += min(resampling.holm(resampling.sign_flip_tests(made[second] - made[first]))) < 0.05
            low, high = resampling.ratio_intervals(made[:1], sizes[drawn])[0]
            covered += low <= errors.sum() / sizes.sum() <= high
        figure(
            f"Four equally good systems on {pages} pages {what}, {trials:,} simulated runs",
            f"any false alarm in {alarms / trials:.1%}; the interval holds the true CER in {covered / trials:.1%}",
            "stated: at most 5%; 95%",
        )


def main():
    quick = arguments(__doc__).parse_args().quick
    root, count = real_pages(2 if quick else None)
    pages, lines = texts_of(root)
    against_dinglehopper(root, count)
    agreement(root, count)
    against_jiwer(root, "pages", pages)
    against_jiwer(root, "lines", lines)
    for pairs in (100,) if quick else (50_000, 313_000):
        line_files(lines, pairs)
    large_report(root, 20 if quick else 5000)
    unrelated_texts(root)
    trials = 10 if quick else 2000
    simulation("of the books", compare(root / "text/gt", root / "text/ocr"), trials)
    simulation("of PolEval", compare(root / "expected.tsv", root / "in.tsv"), trials)


if __name__ == "__main__":
    main()
