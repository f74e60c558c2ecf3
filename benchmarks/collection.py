"""Processors on large workspaces, against ocrd-dinglehopper, and `run` over a collection.

The large workspaces repeat 100 real pages, with glyphs in the ground truth and words in the OCR. `run` uses the model
Fraktur and has no ground truth, so its reports hold the estimate.
"""

import shutil
from pathlib import Path

from harness import arguments, books, figure, measure, ours, peer, scratch, workspace

from ocrd_eval.workspace.mets import read_groups
from ocrd_eval.workspace.mets_file import MetsDocument, parse_mets

GT = "OCR-D-GT-PAGE"
DISTINCT_PAGES = 100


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


def scale(small: int, distinct: int) -> None:
    seed = workspace("collection-seed", books()[: distinct // 4], distinct)
    measure(ours("ocrd-eval-recognize"), "-m", seed, "-I", GT, "-O", "OCR", "-P", "model", "Fraktur")
    recognized = [file.path for file in read_groups(seed).files("OCR").values()]
    folders = [with_ocr(f"collection-{pages}", pages, recognized) for pages in (small, 10 * small)]
    costs = {}
    for name, inputs in [("normalize", "OCR"), ("evaluate", f"{GT},OCR")]:
        command = [ours(f"ocrd-eval-{name}"), "-I", inputs, "-O", name.upper(), "-P", "profile", "ocrd-level2"]
        few, many = costs[name] = [measure(*command, cwd=folder) for folder in folders]
        what = f"`ocrd-eval-{name}`, {10 * small:,} pages against {small:,}"
        figure(f"{what}: CPU time", f"{many.cpu:.1f} s", f"{few.cpu:.1f} s", f"{many.cpu / few.cpu:.1f}x")
        growth = f"{many.megabytes / few.megabytes:.2f}x"
        figure(f"{what}: peak memory", f"{many.megabytes:.0f} MB", f"{few.megabytes:.0f} MB", growth)
    theirs, our = (
        measure(peer("ocrd-dinglehopper"), "-I", f"{GT},OCR", "-O", "PEER", cwd=folders[0]),
        costs["evaluate"][0],
    )
    what = f"`ocrd-eval-evaluate` with its reports against ocrd-dinglehopper, {small:,} pages: CPU time"
    figure(what, f"{our.cpu:.1f} s", f"{theirs.cpu:.1f} s", f"{theirs.cpu / our.cpu:.1f}x as fast")
    for folder in folders:
        shutil.rmtree(folder)


def batch(sources: list[Path]) -> None:
    pages = sum(len(read_groups(book / "mets.xml").page_ids) for book in sources)
    command = [ours("ocrd-eval"), "run", *sources, "--model", "Fraktur"]
    outputs = [scratch(f"collection-run-{jobs}") for jobs in (1, 2)]
    one, two = (measure(*command, "-j", jobs, "-o", output) for jobs, output in enumerate(outputs, 1))
    what = f"`run` from bare images to PAGE, ALTO, text and reports, {len(sources)} books of {pages} pages"
    figure(f"{what}: CPU time a page", f"{one.cpu / pages:.2f} s")
    figure(
        f"{what}: two cores against one",
        f"{two.wall:.1f} s",
        f"{one.wall:.1f} s",
        f"{one.wall / two.wall:.2f}x as fast",
    )
    figure(f"{what}: peak memory of a process", f"{two.megabytes:.0f} MB")
    written = [path for name in ("OCR", "FULLTEXT", "TEXT", ".ocrd-eval") for path in outputs[1].glob(f"*/{name}/**/*")]
    figure(f"{what}: disk a page", f"{sum(path.stat().st_blocks for path in written) / 2 / pages:.0f} KB")
    again = measure(*command, "-o", outputs[1])
    figure(f"{what}: the same command again, CPU time", f"{again.cpu:.1f} s", f"{one.cpu:.1f} s")


if __name__ == "__main__":
    quick = arguments(__doc__).parse_args().quick
    scale(*((8, 8) if quick else (500, DISTINCT_PAGES)))
    batch([book for book in books() if not book.name.startswith("glauanno")][: 2 if quick else 25])
