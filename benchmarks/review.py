"""Reports are of the public books' pages with their scans, against the truth with 5% of its characters garbled, in CPU
seconds on one core. The shelf repeats one recognized book of four pages. Times of `review` are those on the clock, from
the command's start or from a key until Chromium has drawn the result; a page turn is the median of twelve.
"""

import os
import random
import re
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

from harness import arguments, books, figure, measure, ours, peer, scratch, workspace
from inputs import USUAL_NOISE, garbled
from playwright.sync_api import Page, sync_playwright

from ocrd_eval.formats import read_page
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.workspace.mets import read_groups
from ocrd_eval.workspace.mets_file import MetsDocument

GT = "OCR-D-GT-PAGE"
PAGES_PER_BOOK = 100
TURNS = 12
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def compared(pages: int) -> Path:
    folder, chance = workspace("review-report", books(), pages).parent, random.Random(1)
    for truth in sorted((folder / GT).iterdir()):
        PageFile.new(garbled(read_page(truth), USUAL_NOISE, chance)).save(folder / "OCR" / truth.name)
    return folder


def report(pages: int) -> None:
    folder = compared(pages)
    theirs = measure(peer("dinglehopper"), GT, "OCR", "report", "reports", cwd=folder).cpu
    for options in ([], ["--images", "all"]):
        command = [ours("ocrd-eval"), "compare", GT, "OCR", "-j", "1", "--html", "report.html", *options]
        cost = min(measure(*command, cwd=folder).cpu for _ in range(2))
        size = (folder / "report.html").stat().st_size / 1e6
        what = f"`{' '.join(['compare --html', *options])}`, {pages} pages"
        figure(what, f"{cost:.2f} s, {size:.0f} MB", f"dinglehopper {theirs:.1f} s", f"{theirs / cost:.1f}x")


def shelf(pages: int) -> Path:
    """As `run` leaves it, but that all books are hard links to one."""
    done, folder = scratch("review-run"), scratch("review-shelf")
    measure(ours("ocrd-eval"), "run", books("held-out")[0], "-o", done / "out")
    index, first = read_groups(done / "out" / "mets.xml"), folder / "book-0"
    mets = MetsDocument.new(first / "mets.xml", "repeated")
    shutil.copytree(index.folder, first, ignore=shutil.ignore_patterns("mets.xml", "report.*"))
    for number in range(min(pages, PAGES_PER_BOOK)):
        mets.add_page(page := f"page_{number:04}")
        for file in index.by_id.values():
            if file.page_id == index.page_ids[number % len(index.page_ids)]:
                mets.add(
                    file._replace(
                        id=f"{file.id}_{page}", page_id=page, filename=f"{file.group}/{page}{file.path.suffix}"
                    )
                )
                os.link(first / file.filename, mets.index.by_id[f"{file.id}_{page}"].path)
    mets.save()
    measure(ours("ocrd-eval"), "estimate", "OCR", "--mets", first / "mets.xml", "--json", first / "report.json")
    rows = ["book,pages,cer,estimated_cer,first_failure"]
    for number in range(max(1, pages // PAGES_PER_BOOK)):
        if number:
            shutil.copytree(first, folder / f"book-{number}", copy_function=os.link)
        rows.append(f"book-{number},{PAGES_PER_BOOK},,0.0{number + 10},")
    (folder / "books.csv").write_text("\n".join(rows))
    return folder


def after_key(tab: Page, key: str, shown: str) -> float:
    started = time.perf_counter()
    tab.keyboard.press(key)
    tab.wait_for_function(f"() => document.querySelector('#main').firstChild?.matches('{shown}:not(.seen)')")
    tab.evaluate(f"() => (document.querySelector('#main').firstChild.classList.add('seen'), {DRAWN})")
    return time.perf_counter() - started


def review(pages: int) -> None:
    folder = shelf(pages)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE).new_page()
        started = time.perf_counter()
        server = subprocess.Popen(
            [ours("ocrd-eval"), "review", folder, "--no-browser"], stdout=subprocess.PIPE, text=True
        )
        try:
            tab.goto(re.search(r"http\S+", server.stdout.readline())[0])
            after_key(tab, "Shift", ".list")
            figure(f"`review`: open a shelf of {pages:,} pages", f"{time.perf_counter() - started:.2f} s")
            book, page = after_key(tab, "Enter", ".list"), after_key(tab, "Enter", ".editor")
            figure("`review`: open a book, and its worst page", f"{book:.2f} s, {page:.2f} s")
            turns = [after_key(tab, "PageDown", ".editor") for _ in range(TURNS)]
            figure("`review`: turn a page, with no pause between turns", f"{median(turns):.2f} s")
        finally:
            server.terminate()


if __name__ == "__main__":
    quick = arguments(__doc__).parse_args().quick
    report(3 if quick else 100)
    review(20 if quick else 5000)
