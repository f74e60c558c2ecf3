"""PDFs of the held-out books' ground truth; the scans are JPEG in TIFF. ocrd-pagetopdf is spared joining its pages.
Size is relative to the scans. Words found is the share of the truth's words, typed with today's letters, that
pdftotext gives. `run --pdf` and OCRmyPDF read the same PDF with one job.
"""

import shutil
from collections import Counter
from pathlib import Path

from harness import Cost, arguments, books, figure, measure, ours, peer, scratch, workspace

import ocrd_eval
from ocrd_eval.document import Page
from ocrd_eval.formats.page_file import PageFile

TRUTH = "OCR-D-GT-PAGE"
MODEL = "frk"
AS_TYPED = "private-use+ligatures+long-s+r-rotunda+umlauts"


def cpu(what: str, own: Cost, other: Cost, name: str) -> None:
    figure(f"{what}, CPU time", f"{own.cpu:.1f} s", f"{name} {other.cpu:.1f} s", f"{other.cpu / own.cpu:.1f}x")


def size(pdfs: Path, folder: Path) -> str:
    own, scans = (sum(file.stat().st_size for file in each.glob("[!.]*")) for each in (pdfs, folder / "OCR-D-IMG"))
    return f"{own / scans:.2f}"


def words_found(pdfs: Path, folder: Path) -> str:
    truth = " ".join(ocrd_eval.read_page(path).text for path in (folder / TRUTH).iterdir())
    wanted = Counter(word for word in ocrd_eval.normalize(truth, AS_TYPED).split() if word.isalpha())
    found = Counter(word for pdf in pdfs.glob("*.pdf") for word in measure("pdftotext", pdf, "-").stdout.split())
    return f"{(wanted & found).total() / wanted.total():.1%}"


def from_page(pages: int) -> None:
    folder = workspace("export", books("held-out"), pages).parent
    measure(pagetopdf := peer("ocrd-pagetopdf", "pdf"), "--version")  # compiles it
    settings = ["-P", "textequiv_level", "word", "-P", "negative2zero", "true"]
    other = measure(pagetopdf, "-I", TRUTH, "-O", "PEER", *settings, cwd=folder)
    own = measure(ours("ocrd-eval-export"), "-I", TRUTH, "-O", "PDF", "-P", "format", "pdf", cwd=folder)
    cpu(f"PDF of {pages} pages by the processor", own, other, "ocrd-pagetopdf")
    pdf, theirs = folder / "PDF", folder / "PEER"
    figure("Its size", size(pdf, folder), f"ocrd-pagetopdf {size(theirs, folder)}")
    figure("Words found in it", words_found(pdf, folder), f"ocrd-pagetopdf {words_found(theirs, folder)}")


def from_scans(pages: int) -> None:
    folder = scratch("export-run")
    scans = [next((book / "OCR-D-IMG").glob("*")) for book in books("held-out")[:pages]]
    ocrd_eval.export([Page(image_filename=str(scan)) for scan in scans], "pdf", output=(source := folder / "in.pdf"))
    measure(ocrmypdf := peer("ocrmypdf", "pdf"), "--version")
    other = measure(ocrmypdf, "-l", MODEL, "-j", "1", source, folder / "peer.pdf")
    for name, model in {f"both with {MODEL}": ["--model", MODEL], "ours with its own model": []}.items():
        own = measure(ours("ocrd-eval"), "run", source, *model, "--pdf", "-j", "1", "-o", folder / "out")
        shutil.rmtree(folder / "out")
        cpu(f"`run --pdf` on {pages} pages, {name}", own, other, "OCRmyPDF")


def memory(sizes: tuple[int, int]) -> None:
    """One page over and over, without glyphs as in our own OCR."""
    folder = scratch("export-memory")
    path = next((books("held-out")[0] / TRUTH).glob("*"))
    page = ocrd_eval.read_page(path, words=True)
    page.image_filename = str(path.parents[1] / page.image_filename)
    for word in (word for line in page.lines for word in line.words):
        word.glyphs = []
    PageFile.new(page).save(first := folder / "page.xml")
    peaks = []
    for count in sizes:
        (pages := folder / str(count)).mkdir()
        for number in range(count):
            (pages / f"{number}.xml").hardlink_to(first)
        peaks.append(measure(ours("ocrd-eval"), "export", pages, "--to", "pdf", "-j", "1", "-o", folder / "a.pdf"))
    few, many = peaks
    figure(f"Memory for {sizes[1]:,} pages", f"{many.megabytes:.0f} MB", f"{sizes[0]} pages {few.megabytes:.0f} MB")
    figure(f"CPU time for each of those {sizes[1]:,} pages", f"{many.cpu / sizes[1] * 1000:.0f} ms")
    shutil.rmtree(folder)


if __name__ == "__main__":
    quick = arguments(__doc__).parse_args().quick
    from_page(2 if quick else 9)
    from_scans(1 if quick else 6)
    memory((2, 20) if quick else (100, 2000))
