"""The books among the paths that a user names."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.errors import InputError
from ocrd_eval.files import natural_key
from ocrd_eval.imaging.containers import count_pages
from ocrd_eval.imaging.names import IMAGE_TYPES, bare_name
from ocrd_eval.inputs.pairing import distinct_names
from ocrd_eval.workspace.mets import MetsFile, read_groups
from ocrd_eval.workspace.mets_file import STATE_FOLDER

RUN_MARKER = f"{STATE_FOLDER}/run.json"

_HIDDEN = (".", "__MACOSX", "@eaDir", "#recycle", "$RECYCLE.BIN")  # thumbnails and waste of desktops and file servers
_METS_TAG = re.compile(rb"<(\w+:)?mets\s")
_HEAD_BYTES = 4096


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
    def files(self) -> Sequence[Path]:
        return self.images or [self.path]

    @property
    def place(self) -> Path:
        return self.path.parent if self.is_mets else self.path


def find_books(sources: Sequence[Path], output: Path, on_unread: Callable[[Path], None] = lambda _: None) -> list[Book]:
    """`on_unread` is told of each ZIP or METS file in a folder tree that may be a book, and is left out."""
    books: dict[Path, Book] = {}
    for source in map(Path, map(os.path.abspath, sources)):
        if source.resolve() == output.resolve():
            raise InputError(f"{output} is a source, and sources are never changed. Choose another folder with -o.")
        found = _in_tree(source, {output.resolve()}, on_unread) if source.is_dir() else [_of_file(source)]
        if not found:
            raise InputError(f"{source} holds no METS file, image or PDF.")
        if len(sources) == len(found) == 1 and source in (found[0].path, found[0].place):
            return found
        for book in found:
            books.setdefault(book.path.resolve(), book)
    return _named(list(books.values()))


def _named(books: list[Book]) -> list[Book]:
    """After their folders or files. Only namesakes get more of their path, so a new book renames no others."""
    sharers = Counter(book.place for book in books)
    paths = [book.place if sharers[book.place] == 1 else book.path for book in books]
    namesakes: dict[str, dict[Path, str]] = {}
    for path in paths:
        short = path if path.is_dir() else path.with_suffix("")
        namesakes.setdefault(short.name, {})[path] = str(short)
    names: dict[Path, str] = {}
    for shorts in namesakes.values():
        names.update(zip(shorts, distinct_names(list(shorts.values())), strict=True))
    folders = {str(folder) for name in names.values() for folder in Path(name).parents}
    for path, name in names.items():
        if name in folders:  # beside a/x, the book a would take that one's ground truth for its own
            names[path] = _longer_name(path, name, folders, set(names.values()))
    return [book._replace(name=names[path]) for book, path in zip(books, paths, strict=True)]


def _longer_name(path: Path, name: str, folders: set[str], names: set[str]) -> str:
    """With enough of the path to lie neither above nor in another book."""
    for folder in reversed(path.parts[1 : -len(Path(name).parts)]):
        name = f"{folder}/{name}"
        if name not in folders and names.isdisjoint([name, *map(str, Path(name).parents)]):
            break
    return name


def _of_file(path: Path) -> Book:
    suffix = path.suffix.lower()
    if suffix == ".xml" or _has_pages(path):
        return Book(path)
    if suffix in IMAGE_TYPES:
        return Book(path, [path])
    hint = " Unpack it first, an OCRD-ZIP with `ocrd zip spill`." if suffix == ".zip" else ""
    raise InputError(f"{path} is not a METS file, an image, a PDF or a folder.{hint}")


def _in_tree(folder: Path, barred: set[Path], on_unread: Callable[[Path], None]) -> list[Book]:
    entries = sorted((entry for entry in folder.iterdir() if not entry.name.startswith(_HIDDEN)), key=natural_key)
    files = [entry for entry in entries if not entry.is_dir()]
    if workspaces := [Book(file) for file in files if file.name.lower() == "mets.xml"]:
        return workspaces[:1]
    books = _of_scans(folder, files)
    barred = barred | {folder.resolve()}
    for entry in entries:
        if entry.suffix.lower() == ".zip":
            on_unread(entry)
        if entry.is_dir() and entry.resolve() not in barred and not (entry / RUN_MARKER).exists():
            books += _in_tree(entry, barred, on_unread)
    return _with_mets_files(books, list(filter(_is_mets, files)), on_unread)


def _with_mets_files(books: list[Book], mets_files: list[Path], on_unread: Callable[[Path], None]) -> list[Book]:
    """A METS and the scans that it lists are one book: the METS if its paths lead to them, and else the scans."""
    if not books or not mets_files:
        return [*map(Book, mets_files), *books]
    stems = {file.stem for book in books for file in book.files}
    described, listed = [], set()
    for mets in mets_files:
        files = _listed_in(mets)
        at_hand = any(file.is_image and os.path.isfile(file.path) for file in files)
        if at_hand or stems.isdisjoint(Path(bare_name(file.filename or file.url)).stem for file in files):
            described.append(Book(mets))
            listed |= {os.path.normpath(file.path) for file in files}
        else:
            on_unread(mets)
    return described + [book for book in books if listed.isdisjoint(map(str, book.files))]


def _listed_in(mets: Path) -> list[MetsFile]:
    try:
        return list(read_groups(mets).by_id.values())
    except InputError:
        return []  # it fails later as one book, and the others are finished


def _is_mets(path: Path) -> bool:
    if path.suffix.lower() != ".xml" or not path.is_file():
        return False
    with path.open("rb") as stream:
        return bool(_METS_TAG.search(stream.read(_HEAD_BYTES)))


def _of_scans(folder: Path, files: list[Path]) -> list[Book]:
    containers = [file for file in files if _has_pages(file)]
    images = [file for file in files if file.suffix.lower() in IMAGE_TYPES and file not in containers]
    return [*([Book(folder, images)] if images else []), *map(Book, containers)]


def _has_pages(path: Path) -> bool:
    suffix = path.suffix.lower()
    try:
        return suffix == ".pdf" or (IMAGE_TYPES.get(suffix) == "image/tiff" and count_pages(path) > 1)
    except InputError:
        return False  # it fails later as one page, and the others are finished
