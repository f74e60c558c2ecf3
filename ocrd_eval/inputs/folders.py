"""The text files in a folder tree, and the pages that their names stand for."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from copy import copy
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.files import natural_key
from ocrd_eval.formats import MARKDOWN_SUFFIXES, MARKUP_SUFFIXES

SUFFIXES = (".txt", ".tsv", *MARKUP_SUFFIXES, *MARKDOWN_SUFFIXES)
_MARKERS = (".gt", ".ocr", ".pred", ".page", ".alto", ".hocr", ".tei", ".abbyy")  # as in x.gt.txt and x.alto.xml
# What OCR-D, eScriptorium, Transkribus and Kitodo put beside the pages.
_DESCRIPTION = re.compile(r"(?:(?:.*[._-])?mets|metadata|doc|meta|meta_anchor)\.xml|(?:readme|licen[cs]e)\.md", re.I)


def without_suffixes(name: str, markers: bool = True) -> str:
    if name.lower().endswith(SUFFIXES):
        name = name[: name.rindex(".")]
    while markers and name.lower().endswith(_MARKERS):
        name = name[: name.rindex(".")]
    return name


class Folder:
    """A tree's files by their relative paths, in natural order. Hidden files and the `others` inside are left out."""

    def __init__(self, root: str, others: Iterable[str] = ()) -> None:
        self.root = os.path.join(root, "")
        self.name = os.path.basename(os.path.abspath(root))
        self.files = list(self._walk("", {os.path.realpath(path) for path in (root, *others)}))

    def _walk(self, below: str, barred: set[str]) -> Iterator[str]:
        folders = []
        with os.scandir(self.root + below) as entries:
            for entry in entries:
                if entry.name.startswith(".") or entry.name == "__MACOSX":
                    continue
                if entry.is_dir():
                    folders.append(entry.name)
                elif entry.name.endswith((".txt", ".png")) or not _DESCRIPTION.fullmatch(entry.name):
                    yield below + entry.name
        for name in folders:
            real = os.path.realpath(self.root + below + name)
            if real not in barred:  # which also ends a loop of links
                yield from self._walk(f"{below}{name}/", barred | {real})

    def texts(self) -> list[str]:
        """The text files, in natural order."""
        names = sorted(self._texts(), key=natural_key)
        if not names:
            raise InputError(f"{self.root} holds no file that ends in {', '.join(SUFFIXES)}")
        return names

    def scans(self) -> Iterator[str]:
        from ocrd_eval.imaging.names import IMAGE_TYPES

        return (self.root + file for file in self.files if os.path.splitext(file)[1].lower() in IMAGE_TYPES)

    def pages(self, suffix: str | None = None, in_order: bool = False) -> dict[str, str]:
        """The path of each text file, by its relative path less the given suffix or else the known ones."""
        if suffix:
            pages = self._by_stem((file[: -len(suffix)].rstrip("."), file) for file in self._ending(suffix))
        else:
            pages = self._by_stem((without_suffixes(file), file) for file in self._texts())
        return {stem: pages[stem] for stem in _naturally_sorted(pages)} if in_order else pages

    def marked(self) -> list[str]:
        """The files that are named as ground truth, like x.gt.txt."""
        return [file for file in self.files if file.rpartition(".")[0][-3:].lower() == ".gt"]

    def ground_truth(self, suffix: str | None, ocr_suffixes: Sequence[str], holds_ocr: bool) -> dict[str, str]:
        """Like `pages`, in natural order, and without OCR that lies beside the truth as x.MODEL.txt."""
        if suffix:
            longer = tuple(other for other in ocr_suffixes if len(other) > len(suffix))
            files = [file for file in self.files if not file.endswith(longer)]
        elif (marked := self.marked()) and holds_ocr:
            files = marked
        else:
            stems, endings = set(map(without_suffixes, marked)), tuple(ocr_suffixes)
            beside = {file for file in self.files if without_suffixes(file).rpartition(".")[0] in stems} - set(marked)
            files = [file for file in self.files if file not in beside and not file.endswith(endings)]
        return self._with(files).pages(suffix, in_order=True)

    def without(self, files: Iterable[str]) -> Folder:
        """Unless no text would be left, as when the ground truth is compared with itself."""
        taken = set(files)
        rest = [file for file in self.files if file not in taken]
        return self._with(rest) if any(file.lower().endswith(SUFFIXES) for file in rest) else self

    def _with(self, files: list[str]) -> Folder:
        other = copy(self)
        other.files = files
        return other

    def without_prefix(self, stem: str) -> str:
        """GT/GT_0001 is page 0001."""
        if self.name not in stem:
            return stem
        folder, slash, name = stem.rpartition("/")
        rest = name.removeprefix(self.name)
        return folder + slash + rest[1:] if rest != name and len(rest) > 1 and rest[0] in "_-. " else stem

    def _texts(self) -> list[str]:
        """Among pages of other formats, Markdown is a note."""
        texts = [file for file in self.files if file.lower().endswith(SUFFIXES)]
        others = [file for file in texts if not file.lower().endswith(MARKDOWN_SUFFIXES)]
        return texts if len(texts) > 2 * len(others) else others

    def _ending(self, suffix: str) -> list[str]:
        return [file for file in self.files if file.endswith(suffix)]

    def _by_stem(self, files: Iterable[tuple[str, str]]) -> dict[str, str]:
        paths: dict[str, str] = {}
        for stem, file in files:
            if not stem.isascii():  # macOS decomposes names, and Linux allows any bytes in them
                stem = unicodedata.normalize("NFC", os.fsencode(stem).decode(errors="backslashreplace"))
            if stem in paths:
                raise InputError(
                    f"{paths[stem]} and {self.root}{file} both claim page {stem}. "
                    "Choose one kind with --gt-suffix or --ocr-suffix."
                )
            paths[stem] = self.root + file
        return paths


def suffixes_beside(folder: Folder, gt_stems: Container[str]) -> list[str]:
    """The endings, such as .MODEL.txt, of the text files that are named like a page of the ground truth."""
    found = set()
    for file in folder.files:
        if file.lower().endswith(SUFFIXES):
            stem = file
            while "." in stem and stem not in gt_stems:
                stem = stem.rpartition(".")[0]
            if stem in gt_stems:
                found.add(file[len(stem) :])
    return sorted(found)


def _naturally_sorted(stems: Collection[str]) -> Iterator[str]:
    """Folder by folder, which needs far less memory than one key for each path."""
    by_folder: dict[str, list[str]] = {}
    for stem in stems:
        by_folder.setdefault(stem[: stem.rfind("/") + 1], []).append(stem)
    for folder in sorted(sorted(by_folder), key=natural_key):
        start = len(folder)
        yield from sorted(sorted(by_folder[folder]), key=lambda stem: natural_key(stem[start:]))


def mets_in(folder: Path) -> Path | None:
    return next((path for name in ("mets.xml", "METS.xml") if os.path.isfile(path := folder / name)), None)


def mets_file(place: Path) -> Path:
    """A workspace stands for its METS."""
    return (mets_in(place) or place / "mets.xml") if place.is_dir() else place


def books_below(folder: Path, find: Callable[[Path], Path | None] = mets_in, depth: int = 2) -> dict[str, Path]:
    """By their folders' names, the file that marks each book of a shelf. `run` puts namesakes a level deeper."""
    books: dict[str, Path] = {}
    for below in sorted(filter(os.path.isdir, folder.glob("[!.]*")) if depth else (), key=natural_key):
        if found := find(below):
            books[below.name] = found
        else:
            books |= {f"{below.name}/{name}": file for name, file in books_below(below, find, depth - 1).items()}
    return books
