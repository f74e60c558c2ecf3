"""The first two pages of a book that `print` never saw train each model, which then reads the book's other pages.

Nothing is folded, so both must learn the ligatures of the transcription. `train tesseract` starts from german_print and
has its default 13 rounds. `run --adapt` has no transcription, and its errors are counted with conventions folded.
The transcribers of the gothic type write u for v and add blanks, so those are folded there too.
"""

import json
import shutil
from collections.abc import Container
from pathlib import Path

from harness import CLONES, DATA, WORK, arguments, books, figure, measure, ours, remembered, scratch

from ocrd_eval.workspace.mets import read_groups

TRUTH = "OCR-D-GT-PAGE"
BOOKS = "brieetli", "canitrac"
TESSERACT_START = DATA / "tesseract-models" / "german_print.traineddata"
FOLDED = "ocrd-level1+dashes+quotes"
GOTHIC = "SETAFDH+SETAF-autres-gothique/data/*/*.xml"


def error_rate(source: Path, truth: object, *options: object, without: Container[str] = ()) -> tuple[float, float]:
    """On the ground truth's lines, and the CPU seconds that it took."""
    folder = scratch("training-run")
    cost = measure(ours("ocrd-eval"), "run", source, "--lines-from", truth, "--gt", truth, *options, "-o", folder)
    [system] = json.loads((folder / "report.json").read_text())["systems"]
    counts = [page["characters"] for page in system["pages"] if page["id"] not in without]
    return sum(each["errors"] for each in counts) / sum(each["reference"] for each in counts), cost.cpu


def two_pages(book: Path, quick: bool) -> None:
    mets, name = book / "mets.xml", book.name.partition("_")[0]
    page_ids = list(read_groups(mets).files(TRUTH))
    pages = page_ids[:2]
    models = WORK / "scratch" / ("quick-pages" if quick else "two-pages") / book.name  # voting.py lets them vote
    shutil.rmtree(models / "print", ignore_errors=True)

    def trained(trainer: str, model: str, *options: object) -> tuple[float, float]:
        path, truth = models / model, [TRUTH, "--mets", mets, "--pages", ",".join(pages)]
        cost = measure(ours("ocrd-eval"), "train", trainer, *truth, *options, "-o", path)
        return error_rate(mets, TRUTH, "--model", path, without=pages)[0], cost.cpu

    rate, seconds = trained("calamari", "print", "--start", "print", *(["--epochs", 1] if quick else []))
    other = remembered(
        f"training {name} {quick}",
        lambda: trained("tesseract", "tesseract.traineddata", "--start", TESSERACT_START, *["--rounds", 1] * quick)[0],
    )
    figure(f"CER after two pages, {name}", f"{rate:.2%}", f"`train tesseract` {other:.2%}", f"{rate / other:.2f}")
    figure(f"CPU time to fine-tune `print`, {name}", f"{seconds:.0f} s")


def adapting(name: str, pages: list[Path], profile: str) -> None:
    scans, truth = scratch("training-scans"), scratch("training-truth")
    if not pages:
        print(f"skipped: needs {name} in {CLONES}")
        return
    for page in pages:
        shutil.copy(page, truth / page.name)
        shutil.copy(page.with_suffix(".jpg"), scans / f"{page.stem}.jpg")
    (before, plain), (after, adapted) = (error_rate(scans, truth, "--profile", profile, *o) for o in ([], ["--adapt"]))
    ours, other = f"{after:.2%}, {adapted:.0f} s", f"without {before:.2%}, {plain:.0f} s"
    figure(f"CER and CPU time with `--adapt`, {len(pages)} pages of {name}", ours, other, f"{after / before:.2f}")


def main() -> None:
    quick = arguments(__doc__).parse_args().quick
    for book in [book for book in books("held-out") if book.name.startswith(BOOKS)][: 1 if quick else None]:
        two_pages(book, quick)
    adapting("French gothic type", sorted(CLONES.glob(GOTHIC))[: 1 if quick else None], f"{FOLDED}+u-v+no-blanks")
    adapting("newspapers of 1799-1853", sorted((DATA / "columns").glob("*.xml"))[: 1 if quick else 5], FOLDED)


if __name__ == "__main__":
    main()
