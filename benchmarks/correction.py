"""Post-correction of Tesseract's Polish in PolEval 2021, task 3: word errors, harm to right text, detection and speed.

Every fourth document of dev-0 is held out. The corrector learns from the others, from train-words (which, as in the
competition, has other pages of those books) and from Debian's wpolish. Words are the tokens between blanks.
"""

import json
import lzma
import re
from pathlib import Path

from harness import DATA, arguments, figure, measure, ours, scratch
from rapidfuzz.distance import Levenshtein

from ocrd_eval.formats.tsv import read_rows

PROGRAM = ours("ocrd-eval")
WORD_LIST = Path("/usr/share/dict/polish")
HELD_OUT = "the held-out quarter of PolEval's dev-0"


def poleval_files(quick: bool) -> Path:
    """Every fourth document of dev-0 is held out."""

    def rows(name: str) -> list[list[str]]:
        with lzma.open(DATA / "poleval" / f"{name}.tsv.xz", "rt", encoding="utf-8", newline="\n") as file:
            return [line.rstrip("\n").split("\t") for line in (file.readlines(400_000) if quick else file)]

    dev = [read + true for read, true in zip(rows("dev-0.in"), rows("dev-0.expected"), strict=not quick)]
    parts = {
        "words": rows("train-words"),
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
        costs = f"{cost.cpu / 60:.1f} min, {cost.megabytes / 1024:.1f} GB, {model.stat().st_size / 1e6:.0f} MB"
        figure("Training: CPU time, peak memory, model file", costs)
    truth, ocr, output = folder / "test.gt.tsv", folder / "test.ocr.tsv", folder / "corrected.tsv"
    cost = measure(PROGRAM, "correct", ocr, "--model", model, "-o", output)
    before, after = (word_errors(truth, text, "poleval") for text in (ocr, output))
    what = f"Correction of {HELD_OUT}, {before['reference']:,} words"
    figure(f"{what}: word error rate", f"{after['rate']:.2%}", f"{before['rate']:.2%} uncorrected")
    speed = f"{before['reference'] / cost.cpu:,.0f}, {cost.megabytes:.0f} MB"
    figure("Words a second on one core, loading included, and peak memory", speed)
    changes_to_truth(truth, model, "poleval", HELD_OUT)
    detection(truth, ocr, model)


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
    hits = len(wrong & marked - hyphenated)
    shares = f"{hits / len(marked - hyphenated):.1%}, {hits / len(wrong - hyphenated):.1%}"
    figure("Detection of wrong words, less those parted at a line's end: precision, recall", shares)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--model", type=Path, help="use this corrector, and save the two minutes of training one")
    options = parser.parse_args()
    poleval(poleval_files(options.quick), options.model, options.quick)
