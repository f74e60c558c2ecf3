"""Votes on the given lines of held-out early books and of newspapers, against the best of their voters.

Conventions are folded as for the model `print`. The vote's weights were fitted to other books, but that of `print` was
chosen on other pages of these sets. The last row needs the models that the benchmark of training leaves: it reads the
pages of their books that they were not trained on.
"""

from functools import cache

import print_model
from harness import DATA, WORK, arguments, books, figure

from ocrd_eval.formats import read_page
from ocrd_eval.imaging.view import page_view
from ocrd_eval.steps.recognize import Recognize, load_models

GERMAN_PRINT, FRAK2021 = (
    str(DATA / "tesseract-models" / f"{name}.traineddata") for name in ("german_print", "frak2021")
)
TRAINED = WORK / "scratch" / "two-pages"  # BOOK/print and BOOK/tesseract.traineddata
VOTES = {
    "print with `--accurate`": (("print",), True),
    "print and german_print": (("print", GERMAN_PRINT), False),
    "print, german_print and frak2021": (("print", GERMAN_PRINT, FRAK2021), False),
}
MOST_LINES = 70  # of a page


@cache
def opened(path):
    page, lines = read_page(path), 0
    for region in page.regions:
        region.lines = [line for line in region.lines if line.text.strip()][: MOST_LINES - lines]
        lines += len(region.lines)
    page.regions = [region for region in page.regions if region.lines]
    if (scan := path.with_suffix(".jpg")).exists():
        page.image_filename = str(scan)
    return page, page_view(page, path.parents[1])


@cache
def read(path, models, accurate=False):
    page, view = opened(path)
    return [line.text for line in Recognize(load_models(models, accurate=accurate), "line").read(page, view).lines]


def show(what, jobs, accurate=False):
    """Each job is a page with the models that vote on it."""
    truth = [(line.text,) for path, _ in jobs for line in opened(path)[0].lines]
    rate = print_model.error_rate(truth, [text for path, models in jobs for text in read(path, models, accurate)])
    best = min(
        print_model.error_rate(truth, [text for path, models in jobs for text in read(path, models[voter : voter + 1])])
        for voter in range(len(jobs[0][1]))
    )
    figure(f"CER on {len(truth)} lines, {what}", f"{rate:.2%}", f"{best:.2%}", f"{1 - rate / best:.0%} fewer errors")


def main():
    quick = arguments(__doc__).parse_args().quick
    pages = {book.name: sorted(book.glob("OCR-D-GT-PAGE/*.xml"))[2:4] for book in books("held-out")}
    sets = {
        "early books": [own[0] for own in pages.values()],
        "newspapers": sorted((DATA / "columns").glob("*.xml"))[1::4],
    }
    for name, paths in list(sets.items())[: 1 if quick else None]:
        for what, (models, accurate) in VOTES.items():
            show(f"{name}: {what}", [(path, models) for path in paths[: 1 if quick else None]], accurate)
    jobs = [
        (path, (str(tesseract.with_name("print")), str(tesseract)))
        for tesseract in sorted(TRAINED.glob("*/tesseract.traineddata"))
        for path in pages.get(tesseract.parent.name, ())
    ]
    if jobs:
        show("print and a Tesseract model, both trained on two pages of the book", jobs)


if __name__ == "__main__":
    main()
