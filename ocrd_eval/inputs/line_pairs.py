"""Folders of line pairs, one for each page, as `train suggest` writes them: 001.png with 001.gt.txt, and so on."""

import os
import re
from pathlib import Path

from ocrd_eval.document import Line, Page, Region
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest
from ocrd_eval.formats import plain, read_text
from ocrd_eval.inputs.listings import Listing, Source
from ocrd_eval.inputs.matching import match_pages
from ocrd_eval.normalization import load_profile

UNCORRECTED = "UNCORRECTED"  # a file beside line pairs whose texts are a model's guesses, with a hash of each

_TEXT = ".gt.txt"


def is_uncorrected(folder: Path) -> bool:
    if not (folder / UNCORRECTED).is_file():
        return False
    guesses = set((folder / UNCORRECTED).read_bytes().split())
    return all(guess_mark(path.name, read_text(path)).encode() in guesses for path in folder.glob(f"*{_TEXT}"))


def guess_mark(name: str, text: str) -> str:
    """An editor that only changes the line ends or the Unicode form has not corrected anything."""
    return digest(name, load_profile("default").apply(text))


def as_partial_pages(truth: Listing, systems: list[Listing], encoding: str | None) -> Listing:
    """Each folder as the partial truth of a page, if the OCR is of those pages and not of the lines."""
    if truth.by_place or any(page in truth.pages for page in systems[0].pages):
        return truth
    if not all(source.path.endswith(_TEXT) for source in truth.pages.values()):
        return truth
    folders: dict[str, list[str]] = {}
    for page, source in truth.pages.items():
        folders.setdefault(os.path.dirname(page) or Path(source.path).absolute().parent.name, []).append(source.path)
    if not _are_pages(folders, truth, systems[0]):
        return truth
    files = [source.path for source in truth.pages.values()]
    pages = {page: _page(paths, encoding) for page, paths in folders.items()}
    return Listing(truth.name, pages, beside=lambda: [*files, *truth.beside()])


def _are_pages(folders: dict[str, list[str]], truth: Listing, ocr: Listing) -> bool:
    if any("/" not in page for page in truth.pages):  # one folder, whose name may be anything
        numbered = len(truth.pages) > 1 and all(re.fullmatch(r"\d{3}", page) for page in truth.pages)
        suggested = os.path.isfile(os.path.join(truth.name, UNCORRECTED))
        if not suggested and (not numbered or len(ocr.pages) > 1 and not folders.keys() & ocr.pages.keys()):
            return False
    alone = ocr.by_place and len(ocr.pages) == len(folders) == 1
    return alone or bool(match_pages(folders, ocr.pages, other_aliases=ocr.aliases))


def _page(paths: list[str], encoding: str | None) -> Source:
    folder = Path(paths[0]).parent
    try:
        if is_uncorrected(folder):
            raise InputError(
                f"The texts in {folder} are still the guesses of `train suggest`. "
                f"Correct them or, if all are right, delete {folder / UNCORRECTED}"
            )
        texts = [line for path in paths for line in plain.split_lines(read_text(path, encoding=encoding))]
    except InputError as error:
        return Source("", fault=str(error))
    return Source("", held=Page([Region(lines=[Line(text=text) for text in texts if text.strip()])], partial=True))
