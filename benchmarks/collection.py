"""`run` from images to PAGE, ALTO, text and reports, and the processors on larger workspaces.

`run` has no ground truth and chooses its model. Tesseract reads with german_print, and writes ALTO and text in one
process. All times include start-up. The larger workspaces repeat a few real pages.
"""

import shutil
from pathlib import Path

from harness import DATA, Cost, arguments, books, figure, measure, ours, peer, scratch, workspace
from PIL import Image

from ocrd_eval.workspace.mets import read_groups
from ocrd_eval.workspace.mets_file import MetsDocument, parse_mets

GT = "OCR-D-GT-PAGE"
STRIP = 150  # pixels from the middle of a page, which make a large book that is soon read


def with_ocr(name: str, pages: int, recognized: list[Path]) -> Path:
    """A workspace whose group OCR repeats the recognized pages as its ground truth repeats theirs."""
    path = workspace(name, books()[: len(recognized) // 4], pages)
    mets = MetsDocument(path, parse_mets(path))
    (path.parent / "OCR").mkdir()
    for number, truth in enumerate(mets.index.files(GT).values()):
        file = truth._replace(group="OCR", id=f"OCR_{number + 1:05}", filename=f"OCR/OCR_{number + 1:05}.xml")
        file.path.hardlink_to(recognized[number % len(recognized)])
        mets.add(file)
    mets.save()
    return path.parent


def growth(what: str, few: Cost, many: Cost) -> None:
    cells = (f"{cost.cpu:.1f} s, {cost.megabytes:.0f} MB" for cost in (many, few))
    figure(f"{what}: CPU time, memory", *cells, f"{many.cpu / few.cpu:.1f}x, {many.megabytes / few.megabytes:.2f}x")


def against_tesseract(what: str, sources: list[Path], images: list[Path]) -> Cost:
    folder = scratch("collection-run")
    (folder / "images").write_text("".join(f"{image}\n" for image in images))
    model = ["--tessdata-dir", DATA / "tesseract-models", "-l", "german_print"]
    formats = ["-c", "tessedit_create_alto=1", "-c", "tessedit_create_txt=1"]
    theirs = measure(shutil.which("tesseract"), folder / "images", folder / "peer", *model, *formats)
    our = measure(ours("ocrd-eval"), "run", *sources, "-j", 1, "-o", folder / "out")
    figure(f"{what}: CPU time", f"{our.cpu:.1f} s", f"{theirs.cpu:.1f} s", f"{theirs.cpu / our.cpu:.1f}x as fast")
    return our


def shelf(sources: list[Path]) -> None:
    images = [file.path for book in sources for file in read_groups(book / "mets.xml").files("OCR-D-IMG").values()]
    measure(ours("ocrd-eval"), "run", images[1], "-o", scratch("collection-run"))  # fills the cache of models
    against_tesseract("`run` against Tesseract, one page", images[1:2], images[1:2])
    one = against_tesseract(f"The same, {len(images)} pages in {len(sources)} books", sources, images)
    command = [ours("ocrd-eval"), "run", *sources, "-j", 2, "-o", scratch("collection-run")]
    two, again = measure(*command), measure(*command)
    figure("Two cores against one", f"{two.wall:.1f} s", f"{one.wall:.1f} s", f"{one.wall / two.wall:.2f}x as fast")
    figure("The same command again against the first: CPU time", f"{again.cpu:.1f} s", f"{two.cpu:.1f} s")


def long_book(book: Path, small: int) -> None:
    with Image.open(list(read_groups(book / "mets.xml").files("OCR-D-IMG").values())[1].path) as page:
        strip = page.crop((0, page.height // 2, page.width // 2, page.height // 2 + STRIP))
    costs = []
    for pages in (small, 10 * small):
        folder = scratch("collection-scans")
        for number in range(pages):
            strip.save(folder / f"{number}.jpg")
        costs.append(measure(ours("ocrd-eval"), "run", folder, "-j", 1, "-o", scratch("collection-run")))
    growth(f"`run`, {10 * small} small scans against {small}", *costs)


def processors(small: int, distinct: int) -> None:
    seed = workspace("collection-seed", books()[: distinct // 4], distinct)
    measure(ours("ocrd-eval-recognize"), "-m", seed, "-I", GT, "-O", "OCR")
    recognized = [file.path for file in read_groups(seed).files("OCR").values()]
    folders = [with_ocr(f"collection-{pages}", pages, recognized) for pages in (small, 10 * small)]
    for name, inputs in [("normalize", "OCR"), ("evaluate", f"{GT},OCR")]:
        command = [ours(f"ocrd-eval-{name}"), "-I", inputs, "-O", name.upper(), "-P", "profile", "ocrd-level2"]
        our, many = (measure(*command, cwd=folder) for folder in folders)
        growth(f"`ocrd-eval-{name}`, {10 * small} pages against {small}", our, many)
    theirs = measure(peer("ocrd-dinglehopper"), "-I", f"{GT},OCR", "-O", "PEER", cwd=folders[0])
    what = f"`ocrd-eval-evaluate` with its reports against ocrd-dinglehopper, {small} pages: CPU time"
    figure(what, f"{our.cpu:.1f} s", f"{theirs.cpu:.1f} s", f"{theirs.cpu / our.cpu:.1f}x as fast")
    for folder in folders:
        shutil.rmtree(folder)


if __name__ == "__main__":
    quick = arguments(__doc__).parse_args().quick
    held_out = [book for book in books("held-out") if not book.name.startswith("glauanno")]
    shelf(held_out[: 1 if quick else 3])
    long_book(held_out[0], 2 if quick else 15)
    processors(*((4, 4) if quick else (40, 8)))
