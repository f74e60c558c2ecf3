"""Speed of scoring against dinglehopper, jiwer and ocrd_segment, and the honesty of the statistics.

The pages are from the books, read by frk on the true lines; for layout, the held-out books as we segment them.
Times are CPU seconds on one core with start-up, and ours the best of three. dinglehopper always writes JSON and HTML.
"""

import json
import lzma
import sys

import numpy as np
from harness import DATA, WORK, arguments, books, figure, measure, ours, peer, remembered, scratch, workspace
from lxml import etree

from ocrd_eval import compare
from ocrd_eval.evaluation import resampling
from ocrd_eval.files import digest
from ocrd_eval.formats import read_text
from ocrd_eval.workspace.mets import read_groups

MODEL = "frk"
SAMPLE_SIZES = (10, 20, 50, 100)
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


def real_pages(truths):
    """Folders gt and ocr under page."""
    root = scratch("evaluation")
    for side, files in (("gt", truths), ("ocr", [recognized(MODEL, truth) for truth in truths])):
        (root / "page" / side).mkdir(parents=True)
        for number, file in enumerate(files):
            (root / "page" / side / f"{number}.xml").symlink_to(file.resolve())
    return root


def fastest(*command, **options):
    return min(measure(*command, **options).cpu for _ in range(3))


def against_dinglehopper(root, pages):
    folders = root / "page/gt", root / "page/ocr"
    theirs = measure(peer("dinglehopper"), *folders, "report", root / "reports").cpu
    for option in ("json", "html"):
        cpu = fastest(ours("ocrd-eval"), "compare", *folders, f"--{option}", root / f"report.{option}", "-j", 1)
        what = f"`compare --{option}`, {pages} pages in PAGE"
        figure(what, f"{cpu:.2f} s", f"dinglehopper {theirs:.1f} s", f"{theirs / cpu:.0f}x")


def agreement(root, pages):
    """dinglehopper leaves out regions that the ReadingOrder does not list. Without those, the counts should agree."""
    count = peer("python"), "-c", DINGLEHOPPER_CER, root / "page/gt", root / "page/ocr"
    version = digest(*sorted((root / "page/ocr").iterdir()))
    theirs = remembered(f"dinglehopper {version}", lambda: json.loads(measure(*count).stdout))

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


def against_jiwer(root):
    files = sorted((root / "page/gt").iterdir())
    pages = [[" ".join(read_text(path).split()) for path in (file, root / "page/ocr" / file.name)] for file in files]
    path = root / "texts.json"
    path.write_text(json.dumps(list(zip(*(page for page in pages if page[0]), strict=True))))
    cer, wer = (
        [
            min(float(measure(python, "-c", RATES, library, name, path).stdout) for _ in range(3))
            for python, library in ((sys.executable, "ocrd_eval"), (peer("python"), "jiwer"))
        ]
        for name in ("cer", "wer")
    )
    figure(
        f"`ocrd_eval.cer` and `wer`, a list of {len(pages)} pages, without start-up",
        f"{1000 * cer[0]:.0f} and {1000 * wer[0]:.0f} ms",
        f"jiwer {1000 * cer[1]:.0f} and {1000 * wer[1]:.0f} ms",
        f"{cer[1] / cer[0]:.0f}x and {wer[1] / wer[0]:.0f}x",
    )


def against_ocrd_segment(pages):
    """The peer scores one level in a run. We score both, and the text as well."""
    folder = workspace("layout-scores", books("held-out"), pages).parent
    measure(ours("ocrd-eval-recognize"), "-I", "OCR-D-IMG", "-O", "OCR", cwd=folder)
    cpu = fastest(ours("ocrd-eval"), "compare", "OCR-D-GT-PAGE", "OCR", "--mets", ".", "--details", "-j", 1, cwd=folder)
    truths, reads = (read_groups(folder / "mets.xml").files(group) for group in ("OCR-D-GT-PAGE", "OCR"))
    (folder / "pairs.tsv").write_text("".join(f"{truths[page].path}\t{reads[page].path}\n" for page in truths))
    program = peer("page-segment-evaluate", "segment")  # the processor of ocrd_segment 0.2.2 stops with a NameError
    theirs = [measure(program, "-L", level, "pairs.tsv", cwd=folder).cpu for level in ("line", "region")]
    figure(
        f"`compare --details`, lines and regions of {pages} pages",
        f"{cpu:.2f} s",
        f"page-segment-evaluate {theirs[0]:.1f} s for lines and {theirs[1]:.1f} s for regions",
        f"{sum(theirs) / cpu:.0f}x",
    )


def poleval(root, count):
    for name in ("expected", "in"):
        rows = lzma.decompress((DATA / f"poleval/dev-0.{name}.tsv.xz").read_bytes()).splitlines()
        (root / f"{name}.tsv").write_bytes(b"\n".join(rows[:count]) + b"\n")
    return compare(root / "expected.tsv", root / "in.tsv")


def counts_of(result):
    return np.array([[page.characters.errors, page.characters.reference] for page in result.pages], dtype=float)


def coverage(what, counts, trials):
    """Samples of real pages, against the CER of all."""
    chance, truth = np.random.default_rng(1), np.divide(*counts.sum(axis=0))
    held, ends = [], []
    for size in SAMPLE_SIZES:
        samples = counts[chance.integers(len(counts), size=(trials, size))]
        intervals = [resampling.ratio_intervals(sample[None, :, 0], sample[:, 1])[0] for sample in samples]
        low, high = np.array(list(filter(None, intervals))).T / truth
        held.append(f"{np.mean((low <= 1) & (high >= 1)):.1%}")
        ends.append(f"{np.median(low):.2f} to {np.median(high):.2f}")
    figure(
        f"95% intervals that hold the CER of {len(counts):,} pages {what}, in {trials:,} samples each of "
        f"{', '.join(map(str, SAMPLE_SIZES))} pages",
        f"{', '.join(held)}; the usual one reaches from {ends[0]} times the CER at first, {ends[-1]} at last",
    )


def false_alarms(counts, trials):
    """Equally good systems: each makes a random multiple of a real page's errors, drawn anew for each page."""
    chance, (first, second) = np.random.default_rng(1), np.triu_indices(4, 1)
    alarms = 0
    for _ in range(trials):
        made = chance.poisson(chance.choice(counts[:, 0], 12) * chance.gamma(16, 1 / 16, (4, 12))).astype(float)
        alarms += min(resampling.holm(resampling.sign_flip_tests(made[second] - made[first]))) < 0.05
    figure(
        f"Any difference found among four equal systems on 12 pages, {trials:,} runs",
        f"{alarms / trials:.1%}",
        "5% allowed",
    )


def main():
    quick = arguments(__doc__).parse_args().quick
    truths = [file for book in books() for file in sorted((book / "OCR-D-GT-PAGE").iterdir())][: 2 if quick else None]
    root, trials = real_pages(truths), 10 if quick else 1000
    against_dinglehopper(root, len(truths))
    agreement(root, len(truths))
    against_jiwer(root)
    against_ocrd_segment(1 if quick else 27)
    in_books = counts_of(compare(root / "page/gt", root / "page/ocr"))
    coverage("of the books", in_books, trials)
    coverage("of PolEval", counts_of(poleval(root, 20 if quick else None)), trials)
    false_alarms(in_books, trials)


if __name__ == "__main__":
    main()
