"""Fine-tuning Tesseract.

For one book, `train tesseract` runs with its defaults on the two pages in the middle, and the model reads all other
pages. The five books are the first of the held-out ones; the method was tuned on other pages of glauanno. The model
of the 36 tuning books starts from Fraktur, trains for 30 rounds, and reads the 9 held-out books. All text is read from
the ground truth's lines. The other figure is that of the start model.
"""

import json
import re
from collections import Counter
from collections.abc import Container
from pathlib import Path

from harness import Cost, arguments, books, figure, measure, ours, scratch

from ocrd_eval.workspace.mets import read_groups

TRUTH = "OCR-D-GT-PAGE"
PROFILES = {"default": "nothing folded", "ocrd-level2": "ligatures split"}
PARTS = ["glauanno", "five-books", "36-books"]


def train(model: Path, *options: object) -> Cost:
    return measure(ours("ocrd-eval"), "train", "tesseract", *options, "-o", model)


def errors(book: Path, model: object, without: Container[str] = ()) -> Counter[tuple[str, str, str]]:
    """Counts by profile, unit and field."""
    folder = scratch("training-run")
    options = ["--model", model, "--gt", TRUTH, "--lines-from", TRUTH]
    measure(ours("ocrd-eval"), "run", book / "mets.xml", *options, "-o", folder)
    counts: Counter[tuple[str, str, str]] = Counter()
    for profile in PROFILES:
        options = ["--mets", folder / "mets.xml", "--profile", profile, "--json", "-"]
        [system] = json.loads(measure(ours("ocrd-eval"), "compare", TRUTH, "OCR", *options).stdout)["systems"]
        for page in (page for page in system["pages"] if page["id"] not in without):
            for unit in ("characters", "words"):
                counts.update({(profile, unit, field): page[unit][field] for field in ("errors", "reference")})
    return counts


def show(what: str, start: str, before: Counter, after: Counter) -> None:
    for profile, unit in [*((profile, "characters") for profile in PROFILES), ("default", "words")]:
        old, new = (counts[profile, unit, "errors"] / counts[profile, unit, "reference"] for counts in (before, after))
        label = f"{what}: errors in {unit}, {PROFILES[profile]}"
        figure(label, f"{new:.2%}", f"{old:.2%} ({start})", f"{old / new:.1f}x fewer")


def two_pages(book: Path, options: list[str]) -> None:
    """Train on the two pages in the middle, and test on all others."""
    page_ids = list(read_groups(book / "mets.xml").files(TRUTH))
    pages = page_ids[len(page_ids) // 2 - 1 :][:2]
    name = book.name.partition("_")[0]
    model = scratch(f"training-{name}") / f"{name}.traineddata"
    cost = train(model, TRUTH, "--mets", book / "mets.xml", "--pages", ",".join(pages), *options)
    [start] = re.findall(r"^Training (\S+) on", cost.stdout, re.M)
    show(f"{name}, trained on two pages", start, errors(book, start, pages), errors(book, model, pages))
    figure(f"{name}: time to train", f"{cost.wall:.0f} s ({cost.cpu:.0f} CPU s)")


def many_books(training: list[Path], test: list[Path], rounds: int, model: Path | None) -> None:
    if not model:
        model = scratch("training-books") / "books.traineddata"
        cost = train(model, *(book / TRUTH for book in training), "--start", "Fraktur", "--rounds", rounds)
        figure(f"{len(training)} books: time to train", f"{cost.wall:.0f} s ({cost.cpu:.0f} CPU s)")
    before, after = (sum((errors(book, each) for book in test), Counter()) for each in ("Fraktur", model))
    show(f"{len(test)} other books, trained on {len(training)}", "Fraktur", before, after)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="only these; glauanno takes 4 minutes, all 30")
    parser.add_argument("--model", type=Path, help="test this model of the 36 books, and train none")
    options = parser.parse_args()
    parts, quick = options.part or PARTS, options.quick
    short = ["--rounds", "1", "--start", "frk"] if quick else []
    held_out = books("held-out")[: 1 if quick else None]
    if "36-books" in parts:
        many_books(books("tuning")[: 2 if quick else None], held_out, 1 if quick else 30, options.model)
    if "glauanno" in parts and not quick:
        two_pages(next(book for book in books() if book.name.startswith("glauanno")), short)
    if "five-books" in parts:
        for book in held_out[:5]:
            two_pages(book, short)


if __name__ == "__main__":
    main()
