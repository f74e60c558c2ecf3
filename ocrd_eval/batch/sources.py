"""The books among the paths that a user names."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.batch.notices import Remark, Topic
from ocrd_eval.batch.pages import Bounds
from ocrd_eval.errors import InputError, describe
from ocrd_eval.files import natural_key
from ocrd_eval.imaging.containers import count_pages
from ocrd_eval.imaging.names import IMAGE_TYPES, MARKERS, bare_name
from ocrd_eval.inputs.folders import SUFFIXES
from ocrd_eval.inputs.pairing import distinct_names
from ocrd_eval.workspace.mets import STATE_FOLDER, MetsFile, read_groups

RUN_RECORD = f"{STATE_FOLDER}/run.json"

_HIDDEN = (".", "__MACOSX", "@eaDir", "#recycle", "$RECYCLE.BIN")  # thumbnails and waste of desktops and file servers
_METS_TAG = re.compile(rb"<(\w+:)?mets\s")
_HEAD_BYTES = 4096  # that hold the root element
# What lies beside scans and is surely none: texts, metadata, checksums, and the notes of desktops.
_NO_SCAN = (
    *SUFFIXES,
    ".json",
    ".csv",
    ".md",
    ".log",
    ".yml",
    ".yaml",
    ".md5",
    ".sha1",
    ".sha256",
    ".sha512",
    ".db",
    ".ini",
)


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


@dataclass
class Search:
    """A look through the sources, and what it has to leave out."""

    output: Path
    bounds: Bounds | None = None
    remarks: list[Remark] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # why, by folder or file

    def books(self, sources: Sequence[Path]) -> list[Book]:
        books: dict[Path, Book] = {}
        output = self.output.resolve()
        for source in map(Path, map(os.path.abspath, sources)):
            if source.resolve() == output:
                raise InputError(f"{source} is a source, and sources are never changed. Choose another folder with -o.")
            failures = len(self.failed)
            found = self._in_tree(source, {output}) if source.is_dir() else [_of_file(source)]
            if not found and len(self.failed) > failures:
                raise InputError(list(self.failed.values())[failures])
            if not found:
                others = [name for topic, name in self.remarks if topic in (Topic.UNKNOWN, Topic.ARCHIVE)]
                hint = f" Such files as {others[0]} must be converted or unpacked first." if others else ""
                raise InputError(f"{source} holds no METS file, image or PDF.{hint}")
            if len(sources) == len(found) == 1 and source in (found[0].path, found[0].place):
                return found
            for book in found:
                books.setdefault(book.path.resolve(), book)
        return _named(list(books.values()))

    def _in_tree(self, folder: Path, barred: set[Path]) -> list[Book]:
        try:
            entries = sorted((path for path in folder.iterdir() if not path.name.startswith(_HIDDEN)), key=natural_key)
        except OSError as error:
            if folder.name == "lost+found":  # every disk has one, and it is no book
                self.remarks.append((Topic.UNREADABLE, str(folder)))
            else:
                self.failed[str(folder)] = describe(error)
            return []
        # A scan that is a link fails as a page. Whatever else leads outside must not even be looked into.
        entries = [path for path in entries if path.suffix.lower() in IMAGE_TYPES or not self._leads_outside(path)]
        files = [entry for entry in entries if not os.path.isdir(entry)]
        workspace = next((file for file in files if file.name.lower() == "mets.xml"), None)
        if workspace and _lists_images(workspace):
            return [Book(workspace)]
        books, barred = self._of_scans(folder, files), barred | {folder.resolve()}
        for entry in filter(os.path.isdir, entries):
            if entry.resolve() not in barred and not os.path.exists(entry / RUN_RECORD):
                books += self._in_tree(entry, barred)
        return self._with_mets_files(books, list(filter(_is_mets, files)))

    def _leads_outside(self, path: Path) -> bool:
        if not self._bars(path):
            return False
        if os.path.isdir(path) or path.suffix.lower() == ".pdf" or path.name.lower().endswith("mets.xml"):
            self.failed[str(path)] = Bounds.refusal(path)
        return True

    def _bars(self, path: Path) -> bool:
        return self.bounds is not None and os.path.islink(path) and path not in self.bounds

    def _of_scans(self, folder: Path, files: list[Path]) -> list[Book]:
        containers = {file: None for file in files if not self._bars(file) and _has_pages(file)}
        images = [file for file in files if file.suffix.lower() in IMAGE_TYPES and file not in containers]
        for file in files:
            if file.suffix.lower() not in (*IMAGE_TYPES, *_NO_SCAN, ".pdf"):
                self.remarks.append((Topic.ARCHIVE if file.suffix.lower() == ".zip" else Topic.UNKNOWN, str(file)))
        stems = {image.stem for image in images}
        variants = {image: None for image in images if _has_better(image.stem, stems)}
        self.remarks += [(Topic.VARIANT, str(image)) for image in variants]
        images = [image for image in images if image not in variants]
        return [*([Book(folder, images)] if images else []), *map(Book, containers)]

    def _with_mets_files(self, books: list[Book], mets_files: list[Path]) -> list[Book]:
        """A METS and the scans that it lists are one book: the METS if its paths lead to them, and else the scans."""
        if not books or not mets_files:
            return [*map(Book, mets_files), *books]
        stems = {file.stem for book in books for file in book.files}
        described, listed = [], set()
        for mets in mets_files:
            files = _listed_in(mets)
            at_hand = any(file.is_image and os.path.isfile(file.path) for file in files)
            unrelated = stems.isdisjoint(Path(bare_name(file.filename or file.url)).stem for file in files)
            if at_hand or (unrelated and mets.name.lower() != "mets.xml"):
                described.append(Book(mets))
                listed |= {os.path.normpath(file.path) for file in files}
            else:
                self.remarks.append((Topic.METS_UNREAD, str(mets)))
        return described + [book for book in books if listed.isdisjoint(map(str, book.files))]


def find_books(sources: Sequence[Path], output: Path) -> list[Book]:
    """For a caller that needs every book: one that cannot be reached is an error."""
    search = Search(output)
    books = search.books(sources)
    if search.failed:
        raise InputError(next(iter(search.failed.values())))
    return books


def _has_better(stem: str, stems: set[str]) -> bool:
    """Of OCRopus's x.png, x.nrm.png and x.bin.png, the least processed is read."""
    page, _, marker = stem.rpartition(".")
    better = MARKERS[: MARKERS.index(f".{marker}")] if f".{marker}" in MARKERS else None
    return better is not None and any(page + other in stems for other in ("", *better))


def _lists_images(mets: Path) -> bool:
    """eScriptorium's does not if it was exported without them. A broken one fails later, as a book."""
    files = _listed_in(mets)
    return not files or any(file.is_image for file in files)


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


def _listed_in(mets: Path) -> list[MetsFile]:
    try:
        return list(read_groups(mets).by_id.values())
    except (InputError, OSError):
        return []  # it fails later as one book, and the others are finished


def _is_mets(path: Path) -> bool:
    if path.suffix.lower() != ".xml" or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as stream:
        return bool(_METS_TAG.search(stream.read(_HEAD_BYTES)))


def _has_pages(path: Path) -> bool:
    suffix = path.suffix.lower()
    try:
        return suffix == ".pdf" or (IMAGE_TYPES.get(suffix) == "image/tiff" and count_pages(path) > 1)
    except InputError:
        return False  # it fails later as one page, and the others are finished
