"""Pairing the pages of a book with a folder of ground truth or of lines."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ocrd_eval.batch.pages import BookPage
from ocrd_eval.batch.sources import Book
from ocrd_eval.errors import InputError
from ocrd_eval.inputs.folders import Folder, without_suffixes
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile, safe_id


def attach_folders(book: Book, pages: list[BookPage], gt: str | None, lines_from: str | None) -> list[BookPage]:
    """The pages with their files, and after them a page without OCR for each truth that belongs to none."""
    strays = []
    for page, _, path in _paired(book, pages, lines_from):
        if page:
            page.lines = _listed(path, "lines", page, page.lines)
    for page, name, path in _paired(book, pages, gt):
        if not page:
            strays.append(page := BookPage(safe_id(name), name))
        page.truth = _listed(path, "truth", page, page.truth)
    return [*pages, *strays]


def not_found(name: str, groups: set[str]) -> InputError:
    """For a --gt or --lines-from that pairs with no page."""
    if os.path.exists(name):
        return InputError(
            f"No file of {name} belongs to a page. Name each like its image or, for a PDF, end its name in the page's "
            "number, as in page-3.txt. With several books, give each a subfolder of the book's name. Save a word "
            "processor's documents as plain text."
        )
    return InputError(f"{name} is neither a file group (there are {', '.join(sorted(groups))}) nor a folder.")


def _listed(path: Path, role: str, page: BookPage, rival: MetsFile | None) -> MetsFile:
    if rival:
        raise InputError(f"{rival.path} and {path} both claim page {page.name}. Move one away.")
    return MetsFile(path.parent, role, path.stem, page.page_id, PAGE_TYPE, path.name)


def _paired(book: Book, pages: list[BookPage], location: str | None) -> Iterator[tuple[BookPage | None, str, Path]]:
    """Each text file with its page and its own name. In a PDF or TIFF, the number that ends the name decides."""
    if not location:
        return
    by_name = _by_name(pages)
    for names, path in _text_files(Path(location).absolute() / book.name):
        if path.samefile(location) and len(pages) == 1:
            names = [pages[0].name]
        elif book.is_container and (number := _page_number(names[0])):
            names = [number]
        yield next(filter(None, map(by_name.get, names)), None), names[-1], path


def _page_number(name: str) -> str | None:
    """The last number, but not that of a version or a copy, as in page-3_v2 and page-3 (1)."""
    numbers = re.findall(r"\d+", re.sub(r"(?i)[ _.-]v\d+|\(\d+\)", "", name)) or re.findall(r"\d+", name)
    return str(int(numbers[-1])) if numbers else None


def _by_name(pages: list[BookPage]) -> dict[str, BookPage]:
    """The pages by each way of naming that tells them all apart. Later ways win."""
    namings = [
        [page.name.rpartition("_")[2] for page in pages],  # IMG_0001.tif goes with GT/GT_0001.xml
        [page.page_id for page in pages],
        [page.name for page in pages],
    ]
    distinct = [names for names in namings if len(set(names)) == len(pages)]
    return {name: page for names in distinct for name, page in zip(names, pages, strict=True)}


def _text_files(location: Path) -> Iterator[tuple[list[str], Path]]:
    """Each with the names that it may stand for."""
    if location.is_file():
        yield [without_suffixes(location.name)], location
    elif location.is_dir():
        folder = Folder(str(location))
        for stem, path in folder.ground_truth(None, (), holds_ocr=False).items():
            yield [stem, folder.without_prefix(stem)], Path(path)
