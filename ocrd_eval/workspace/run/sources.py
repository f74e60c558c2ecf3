"""The books among the paths that a user names."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.errors import InputError
from ocrd_eval.files import natural_key
from ocrd_eval.imaging.containers import count_pages
from ocrd_eval.imaging.names import IMAGE_TYPES
from ocrd_eval.workspace.mets_file import STATE_FOLDER
from ocrd_eval.workspace.pairing import distinct_names

RUN_MARKER = f"{STATE_FOLDER}/run.json"


class Book(NamedTuple):
    path: Path  # a METS file, a PDF, a multi-page TIFF, or what holds the images
    images: Sequence[Path] = ()
    name: str = ""  # its subfolder in the output; empty if it is the only book

    @property
    def is_mets(self) -> bool:
        return not self.images and self.path.suffix.lower() == ".xml"

    @property
    def is_container(self) -> bool:
        return not self.images and not self.is_mets

    @property
    def place(self) -> Path:
        return self.path.parent if self.is_mets else self.path


def find_books(sources: Sequence[Path], output: Path) -> list[Book]:
    books: dict[Path, Book] = {}
    for source in map(Path, map(os.path.abspath, sources)):
        if source.resolve() == output.resolve():
            raise InputError(f"{output} is a source, and sources are never changed. Choose another folder with -o.")
        found = list(_in_tree(source, {output.resolve()})) if source.is_dir() else [_of_file(source)]
        if not found:
            raise InputError(f"{source} holds no mets.xml, image or PDF.")
        for book in found:
            books.setdefault(book.path.resolve(), book)
        if len(sources) == len(found) == 1 and source in (found[0].path, found[0].place):
            return found
    unique = list(books.values())
    return [book._replace(name=name) for book, name in zip(unique, _names(unique), strict=True)]


def _names(books: list[Book]) -> list[str]:
    short = [book.place if book.place.is_dir() else book.place.with_suffix("") for book in books]
    return distinct_names([str(place) for place in short])


def _of_file(path: Path) -> Book:
    suffix = path.suffix.lower()
    if suffix == ".xml" or _has_pages(path):
        return Book(path)
    if suffix in IMAGE_TYPES:
        return Book(path, [path])
    hint = " Unpack it with `ocrd zip spill` first." if suffix == ".zip" else ""
    raise InputError(f"{path} is not a METS file, an image, a PDF or a folder.{hint}")


def _in_tree(folder: Path, barred: set[Path]) -> Iterator[Book]:
    entries = sorted(
        (entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX"))), key=natural_key
    )
    if mets := next((entry for entry in entries if entry.name.lower() == "mets.xml"), None):
        yield Book(mets)
        return
    containers = [entry for entry in entries if _has_pages(entry)]
    images = [entry for entry in entries if entry.suffix.lower() in IMAGE_TYPES and entry not in containers]
    if images:
        yield Book(folder, images)
    yield from map(Book, containers)
    barred = barred | {folder.resolve()}
    for entry in entries:
        if entry.is_dir() and entry.resolve() not in barred and not (entry / RUN_MARKER).exists():
            yield from _in_tree(entry, barred)


def _has_pages(path: Path) -> bool:
    suffix = path.suffix.lower()
    try:
        return suffix == ".pdf" or (IMAGE_TYPES.get(suffix) == "image/tiff" and count_pages(path) > 1)
    except InputError:
        return False  # it fails later as one page, and the others are finished
