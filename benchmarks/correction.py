"""Post-correction: accuracy, detection and speed on PolEval 2021, and accuracy on our own Fraktur output.

Every fourth document of dev-0 is held out. As in the competition, train-words has other pages of those books. Words
are the tokens between blanks, and a token is wrong if the word alignment does not match it. The German, Latin and
French books are recognized with the model Fraktur on the ground truth's lines; 36 train the corrector and 9 test it.
"""

import json
import lzma
import re
import shutil
from pathlib import Path

from harness import DATA, arguments, books, figure, measure, ours, scratch
from rapidfuzz.distance import Levenshtein

from ocrd_eval.formats import plain
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.formats.tsv import read_rows
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile, read_groups
from ocrd_eval.workspace.mets_file import MetsDocument

PROGRAM = ours("ocrd-eval")
GT = "OCR-D-GT-PAGE"
WORD_LIST = Path("/usr/share/dict/polish")
HELD_OUT = "the held-out quarter of PolEval's dev-0"


def poleval_files(quick: bool, unseen_books: bool) -> Path:
    """Every fourth document of dev-0 is held out."""

    def rows(name: str) -> list[list[str]]:
        with lzma.open(DATA / "poleval" / f"{name}.tsv.xz", "rt", encoding="utf-8", newline="\n") as file:
            return [line.rstrip("\n").split("\t") for line in (file.readlines(400_000) if quick else file)]

    dev = [read + true for read, true in zip(rows("dev-0.in"), rows("dev-0.expected"), strict=not quick)]
    parts = {
        "words": [row for row in rows("train-words") if int(row[0]) % 4 or not unseen_books],
        "train": [row for row in dev if int(row[0]) % 4],
        "test": [row for row in dev if not int(row[0]) % 4],
    }
    folder = scratch("correction-poleval")
    for name, part in parts.items():
        for side, column in ("ocr", 3), ("gt", 4):
            lines = ("\t".join([*row[:3], row[column]]) + "\n" for row in part)
            (folder / f"{name}.{side}.tsv").write_text("".join(lines), encoding="utf-8")
    return folder


def word_errors(truth: Path, ocr: Path, profile: str) -> dict[str, float]:
    result = measure(PROGRAM, "compare", truth, ocr, "--profile", profile, "--json", "-").stdout
    return json.loads(result)["systems"][0]["total"]["words"]


def changes_to_truth(truth: Path, model: Path, profile: str, data: str) -> None:
    output = truth.with_name(f"corrected-{truth.name}")
    measure(PROGRAM, "correct", truth, "--model", model, "-o", output)
    changed = word_errors(truth, output, profile)["rate"]
    figure(f"Correction of the ground truth itself, {data}: words changed", f"{changed:.3%}")


def poleval(folder: Path, model: Path | None, quick: bool) -> None:
    if not model:
        model = folder / "poleval.corrector"
        sets = [folder / f"{name}.{side}.tsv" for name in ("words", "train") for side in ("gt", "ocr")]
        cost = measure(PROGRAM, "train", "corrector", *sets, *([] if quick else ["--words", WORD_LIST]), "-o", model)
        what = "Training a corrector on PolEval's train-words, three quarters of dev-0 and wpolish"
        figure(f"{what}: CPU time, peak memory", f"{cost.cpu / 60:.1f} min, {cost.megabytes / 1024:.1f} GB")
        figure(f"{what}: model file", f"{model.stat().st_size / 1e6:.0f} MB")
    truth, ocr, output = folder / "test.gt.tsv", folder / "test.ocr.tsv", folder / "corrected.tsv"
    cost = measure(PROGRAM, "correct", ocr, "--model", model, "-o", output)
    before, after = (word_errors(truth, text, "poleval") for text in (ocr, output))
    what = f"Correction of {HELD_OUT}, {before['reference']:,} words"
    figure(f"{what}: word error rate", f"{after['rate']:.2%}", f"{before['rate']:.2%} uncorrected")
    figure(f"{what}: words a second on one core, loading included", f"{before['reference'] / cost.cpu:,.0f}")
    figure(f"{what}: peak memory", f"{cost.megabytes:.0f} MB")
    page_by_page(ocr, model, before["reference"])
    changes_to_truth(truth, model, "poleval", HELD_OUT)
    detection(truth, ocr, model)


def page_by_page(ocr: Path, model: Path, words: int) -> None:
    """The same rows as PAGE files with lines, each in a folder of its own, so that each page is a document."""
    folder = scratch("correction-pages")
    mets = MetsDocument.new(folder / "mets.xml", "poleval")
    for number, text in enumerate(read_rows(ocr)):
        file = MetsFile(folder, "OCR", f"OCR_{number}", f"P{number}", PAGE_TYPE, f"OCR/{number}/page.xml")
        PageFile.new(plain.to_document(text)).save(file.path)
        mets.add_page(file.page_id)
        mets.add(file)
    mets.save()
    doors = {
        "the command": [PROGRAM, "correct", "OCR", "--model", model.absolute(), "-o", "corrected"],
        "the processor": [ours("ocrd-eval-correct"), "-I", "OCR", "-O", "FIXED", "-P", "model", model.absolute()],
    }
    for door, command in doors.items():
        what = f"Correction of {HELD_OUT} as single PAGE files, by {door}: words a second, loading included"
        figure(what, f"{words / measure(*command, cwd=folder).cpu:,.0f}")


def detection(truth: Path, ocr: Path, model: Path) -> None:
    """A token is wrong if the word alignment does not match it."""
    pages = json.loads(measure(PROGRAM, "correct", ocr, "--model", model, "--detect", "--json", "-").stdout)["pages"]
    wrong, marked, hyphenated = set(), set(), set()
    for row, (true, text, page) in enumerate(zip(read_rows(truth), read_rows(ocr), pages, strict=True)):
        edits = Levenshtein.editops(text.split(), true.split())
        wrong |= {(row, edit.src_pos) for edit in edits if edit.tag != "insert"}
        for hyphen in re.finditer(r"\w-\n", text):
            count = len(text[: hyphen.end()].split())
            hyphenated |= {(row, count - 1), (row, count)}
        lines = text.split("\n")
        for finding in page["findings"]:
            *above, line = lines[: finding["line"]]
            first = len(" ".join([*above, line[: finding["column"] - 1]]).split())
            marked |= {(row, first + offset) for offset in range(len(finding["original"].split()))}
    for scope, left_out in ("all tokens", set()), ("tokens that no hyphen parts at a line's end", hyphenated):
        hits = len(wrong & marked - left_out)
        shares = f"{hits / len(marked - left_out):.1%}, {hits / len(wrong - left_out):.1%}"
        figure(f"Detection in {HELD_OUT}, {scope}: precision, recall", shares)


def recognized(sources: list[Path]) -> Path:
    """The model Fraktur on the ground truth's lines, as BOOK/NAME OF THE GROUND TRUTH'S FILE."""
    run, folder = scratch("correction-run"), scratch("correction-ocr")
    measure(PROGRAM, "run", *sources, "--model", "Fraktur", "--lines-from", GT, "-o", run)
    for book in sources:
        results = read_groups(run / book.name / "mets.xml").files("OCR")
        (folder / book.name).mkdir()
        for page, truth in read_groups(book / "mets.xml").files(GT).items():
            shutil.copyfile(results[page].path, folder / book.name / truth.path.name)
    return folder


def fraktur(ocr: Path | None, model: Path | None, quick: bool) -> None:
    tuning, held_out = books("tuning")[: 2 if quick else None], books("held-out")[: 1 if quick else None]
    ocr = ocr or recognized(tuning + held_out)
    folder = scratch("correction-fraktur")
    if not model:
        model = folder / "fraktur.corrector"
        sets = [path for book in tuning for path in (book / GT, ocr / book.name)]
        cost = measure(PROGRAM, "train", "corrector", *sets, "--profile", "ocrd-level2", "-o", model)
        figure(f"Training a corrector on our Fraktur output for {len(tuning)} books: CPU time", f"{cost.cpu:.0f} s")
    for book in held_out:
        shutil.copytree(book / GT, folder / "level3" / book.name)
        shutil.copytree(ocr / book.name, folder / "ocr" / book.name)
    measure(PROGRAM, "normalize", folder / "level3", "--profile", "ocrd-level2", "-o", folder / "gt")
    measure(PROGRAM, "correct", folder / "ocr", "--model", model, "-o", folder / "corrected")
    before, after = (word_errors(folder / "gt", folder / name, "ocrd-level2") for name in ("ocr", "corrected"))
    data = f"{len(held_out)} held-out books under `ocrd-level2`"
    rates = f"{after['rate']:.2%}", f"{before['rate']:.2%} uncorrected"
    figure(
        f"Correction of our Fraktur output, {data}: word error rate",
        *rates,
        f"{1 - after['errors'] / before['errors']:.1%} fewer",
    )
    changes_to_truth(folder / "gt", model, "ocrd-level2", data)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=["poleval", "fraktur"])
    parser.add_argument("--poleval-model", type=Path, help="use this model instead of training one")
    parser.add_argument("--fraktur-model", type=Path, help="the same for the books")
    parser.add_argument("--fraktur-ocr", type=Path, help="recognized pages to use, as BOOK/NAME OF THE GROUND TRUTH")
    parser.add_argument("--unseen-books", action="store_true", help="drop the held-out documents from train-words too")
    options = parser.parse_args()
    if options.only != "fraktur":
        poleval(poleval_files(options.quick, options.unseen_books), options.poleval_model, options.quick)
    if options.only != "poleval":
        fraktur(options.fraktur_ocr, options.fraktur_model, options.quick)
