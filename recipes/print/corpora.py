"""The transcribed lines of the public corpora, cut as the product cuts them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_page
from ocrd_eval.imaging.lines import cut_image, cut_page
from ocrd_eval.imaging.load import Gray, load_gray
from ocrd_eval.imaging.view import View

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tif.jpeg")
CHARTES = "PSL-Chartes-HTR-Students+"


@dataclass(frozen=True)
class Corpus:
    name: str
    folder: str  # of its clone
    files: str  # pages, or the texts of single lines
    step: int = 1  # every so many files are taken


CORPORA = [
    Corpus("books", "books", "*/OCR-D-GT-PAGE/*.xml"),
    Corpus("archiscribe", "jbaiter+archiscribe-corpus", "transcriptions/*/*.txt"),
    Corpus("fraktur19", "chreul+19th-century-fraktur-OCR", "data/ref_BA/*/*.gt.txt"),
    Corpus("structure", "OCR-D+gt_structure_text", "data/*/GT-PAGE/*.xml"),
    Corpus("gallica15", "Gallicorpora+HTR-incunable-15e-siecle", "data/*/*.xml"),
    Corpus("gallica16", "Gallicorpora+HTR-imprime-16e-siecle", "data/*/*.xml"),
    Corpus("gallica17", "Gallicorpora+HTR-imprime-17e-siecle", "data/*/*.xml"),
    Corpus("gallica18", "Gallicorpora+HTR-imprime-18e-siecle", "data/*/*.xml"),
    Corpus("cremma", "HTR-United+cremma-16-17-print", "[fl]*/*/*.xml"),
    Corpus("boccace", CHARTES + "HN2021-Boccace", "**/*.xml"),
    Corpus("expositions", CHARTES + "TNAH-2021-Expositions_Universelles", "**/*.xml"),
    Corpus("brevets", CHARTES + "TNAH-2021-ArgusDesBrevets", "data/*.xml"),
    Corpus("corse", CHARTES + "HN2021-OCR-Poesie-Corse", "data/*/*.xml"),
    Corpus("catalogues", "FoNDUE-HTR+FONDUE-MLT-ART", "data/**/*.xml"),
    Corpus("english", "FoNDUE-HTR+FONDUE-EN-PRINT-20", "data/*/*.xml"),
    Corpus("italian", "FoNDUE-HTR+FONDUE-IT-PRINT-20", "data/*/*.xml"),
    Corpus("ocr17", "e-ditiones+OCR17", "Training_data/*0dpi/*/extracted*/**/*.gt.txt", step=3),
    Corpus("ocr17-coarse", "e-ditiones+OCR17", "Training_data/72dpi/*/extracted/**/*.gt.txt", step=5),
    Corpus("commentaries", "AjaxMultiCommentary+GT-commentaries-OCR", "data/[bcs]*/GT-pairs/*.gt.txt"),
    Corpus("faictz", "SETAFDH+HTR-SETAF-LesFaictzJCH", "data/*/*.xml", step=2),
    Corpus("verard", "LaurieHoeben+Verard-corpus", "data/*/*.xml", step=2),
]


def held_out_books(clones: Path) -> list[Path]:
    """Those that benchmarks/ measures on. One book is handwriting, and has no text."""
    return sorted(book for book in (clones / "books").iterdir() if not book.name.startswith("humbphys"))[2::5]


def lines_of(corpus: Corpus, clones: Path) -> Iterator[tuple[Gray, str, str]]:
    """Each line's image, its text, and the folder that it is from."""
    held_out = set(held_out_books(clones))
    for path in sorted((clones / corpus.folder).glob(corpus.files))[:: corpus.step]:
        if held_out.isdisjoint(path.parents):
            try:
                for image, text in lines_in(path):
                    if image.size and text.strip():
                        yield image, text.strip(), str(path.parent.relative_to(clones))
            except InputError as error:
                print("left out:", error)


def lines_in(path: Path) -> Iterator[tuple[Gray, str]]:
    if not (scan := _scan_of(path)):
        return
    if path.suffix == ".txt":
        yield cut_image(load_gray(scan)).image, path.read_text(encoding="utf-8")
        return
    page = read_page(path)
    if any(line.text for line in page.lines):
        for line, view in cut_page(page, View(load_gray(scan))):
            yield view.image, line.text


def _scan_of(path: Path) -> Path | None:
    stem = str(path.with_suffix("")).removesuffix(".gt").replace("OCR-D-GT-PAGE", "OCR-D-IMG")
    return next((scan for suffix in IMAGE_SUFFIXES if (scan := Path(stem + suffix)).exists()), None)
