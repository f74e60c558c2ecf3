"""What is exported: the pages of one book, each with its text, its proofread lines and its scan."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.formats import MARKUP_SUFFIXES, read_page
from ocrd_eval.formats.proofread import GROUP as PROOFREAD
from ocrd_eval.formats.proofread import read_proofs, with_proofs
from ocrd_eval.imaging.names import IMAGE_TYPES, bare_name
from ocrd_eval.inputs.folders import Folder, books_below, mets_in
from ocrd_eval.inputs.images import image_candidates
from ocrd_eval.inputs.listings import Listing, Source, file_listing, folder_listing, held_listing, with_files_split
from ocrd_eval.workspace.mets import (
    PAGE_TYPE,
    STATE_FOLDER,
    MetsFile,
    MetsIndex,
    conformed,
    index_of,
    page_elements,
    parse_mets,
    safe_id,
)

KEPT_PDF, KEPT_TIFF = f"{STATE_FOLDER}/source.pdf", f"{STATE_FOLDER}/source.tif"  # of a book that came as one file

_RUN_GROUP = "OCR"
_PLACE = re.compile(r"page_(\d{4,})")  # how it names the pages of such a book
_PAGE_SUFFIXES = (".xml", ".page", ".alto", ".hocr")
_HTML = (".html", ".htm", ".xhtml")  # hOCR too, but beside the others a report
_NO_LABEL = ("", "-", "uncounted")  # Goobi's and Kitodo's words for a page without a number


class VolumePage(NamedTuple):
    id: str
    number: int  # its place in the book, from 1
    name: str  # of its exported files, less the suffix
    text: MetsFile | Source | None
    label: str = ""  # the number that is printed on it
    proofs: MetsFile | None = None
    images: Sequence[MetsFile] = ()  # the scan comes first
    confined: bool = False  # to those images, whatever the text's file names

    def read(self) -> Page:
        """With the confirmed lines in place of the OCR's."""
        if isinstance(self.text, MetsFile):
            page = read_page(_on_disk(self.text), words=True)
        else:
            page = self.text.page(words=True) if self.text else Page()
        return with_proofs(page, read_proofs(self.proofs.path)) if self.proofs else page

    def scan(self, page: Page) -> Path:
        named: Iterable[MetsFile | Path] = [Path(page.image_filename)]
        if self.text and self.text.path:
            workspace = self.text.folder if isinstance(self.text, MetsFile) else None
            named = image_candidates(page.image_filename, Path(self.text.path), workspace, self.images)
        found = next(filter(self._is_usable, named), None)
        if found := found or next(iter(self.images), None):
            return _on_disk(found) if isinstance(found, MetsFile) else found
        image = f"The image {page.image_filename!r}" if page.image_filename else "Its image"
        raise InputError(f"{image} is neither beside the page's file, nor in the folder above, nor in a METS.")

    def _is_usable(self, image: MetsFile | Path) -> bool:
        if isinstance(image, MetsFile):
            return bool(image.url) or image.path.is_file()
        return not self.confined and os.path.isfile(image)


@dataclass
class Volume:
    pages: list[VolumePage]
    name: str = ""  # of its subfolder, if it is one of several books
    group: str = ""
    mets: Any = None  # its root element
    index: MetsIndex | None = None
    original: Path | None = None  # the PDF or TIFF that has all of its scans
    folder: Folder | None = None  # if it is a plain folder of pages

    def inputs(self) -> Iterator[Path | str | None]:
        yield from (self.original, *(page.text and page.text.path for page in self.pages))
        if self.index:
            yield from (self.index.path, *(file.path for file in self.index.by_id.values()))
        if self.folder:
            yield from self.folder.scans()

    def folders(self) -> set[Path]:
        """Those in which a further file would pass for a page."""
        if not self.index:
            return {Path(self.folder.root)} if self.folder else set()
        listed = {file.path.parent for file in self.index.by_id.values() if file.filename and file.page_id}
        return {folder for folder in listed if self.index.folder in folder.parents}

    def places_in_original(self, count: int) -> dict[str, int]:
        """`run` names each page by its place in the file. Any other book must have all of its pages, in order."""
        numbers = [int(found[1]) for page in self.pages if (found := _PLACE.fullmatch(page.id))]
        if len(numbers) == len(self.pages) and all(1 <= number <= count for number in numbers):
            return {page.id: number - 1 for page, number in zip(self.pages, numbers, strict=True)}
        if len(self.pages) != count:
            raise InputError(f"{self.original} has {count:,} pages, but the text has {len(self.pages):,}.")
        return {page.id: place for place, page in enumerate(self.pages)}


def find_volume(source: Path | Page | Sequence[Page], group: str | None, image_group: str | None) -> Volume:
    """A workspace, the folder of one of its groups, a folder of pages, one file, or pages in memory."""
    if isinstance(source, Path):
        if mets := _mets_at(source):
            return read_volume(mets, group, image_group)
        if part := _part_of_workspace(Path(os.path.abspath(source)), group, image_group):
            return part
    if group or image_group:
        raise InputError(f"The source has no METS, and so no file group {group or image_group}.")
    if not isinstance(source, Path):
        return _listed(held_listing("The source", source))
    if source.is_file() and source.suffix.lower() in (".pdf", *IMAGE_TYPES):
        raise InputError(f"{source} has no text to export. Recognize it with: ocrd-eval run {source} --pdf -o DIR")
    if not source.is_dir():
        return _listed(file_listing(str(source), None))
    folder = Folder(str(source))
    by_kind = ([name for name in folder.files if name.lower().endswith(kind)] for kind in (_PAGE_SUFFIXES, _HTML))
    if not (names := next(filter(None, by_kind), [])):
        raise InputError(f"{source} holds no PAGE, ALTO or hOCR file.")
    pages = folder.without(set(folder.files) - set(names)).pages(in_order=True)
    return replace(_listed(folder_listing(folder.name, folder, pages, None)), folder=folder)


def books_to_export(folder: Path, output: Path) -> list[Path]:
    """The METS of each book, if this is a folder of several. An earlier export into the folder is none of them."""
    found = () if _mets_at(folder) else books_below(folder).values()
    within = output.resolve() != folder.resolve() and output.resolve().is_relative_to(folder.resolve())
    return [mets for mets in found if not (within and mets.resolve().is_relative_to(output.resolve()))]


def read_volume(mets: Path, group: str | None = None, image_group: str | None = None) -> Volume:
    root = conformed(parse_mets(mets))
    return workspace_volume(root, index_of(root, mets.absolute()), group, image_group)


def workspace_volume(root: Any, index: MetsIndex, group: str | None, image_group: str | None = None) -> Volume:
    group = group or _text_group(index)
    texts = {page: file for page, file in index.files(group).items() if not file.is_image}
    if not texts:
        raise InputError(f"The group {group} of {index.path} has no text. Name another with --group.")
    proofs, images = proofread_files(index, group), index.images()
    scans = image_group or _scan_group(texts, images)
    if image_group and not any(file.is_image for file in index.files(image_group).values()):
        raise InputError(f"The group {image_group} of {index.path} has no images.")
    for own in images.values():
        own.sort(key=lambda image: image.group != scans)
        own[:] = [image for image in own if image.group == scans or not image_group]
    names, places = _file_names(index.page_ids, images), page_places(root)
    pages = [
        VolumePage(page, number, names[page], texts.get(page), label, proofs.get(page), own, bool(image_group))
        for page in index.page_ids
        for (number, label), own in [(places[page], images.get(page, []))]
    ]
    original = next(filter(Path.is_file, (index.folder / name for name in (KEPT_PDF, KEPT_TIFF))), None)
    return Volume(pages, group=group, mets=root, index=index, original=None if image_group else original)


def page_places(root: Any) -> dict[str, tuple[int, str]]:
    """By each page's id, its place in the book and the number that is printed on it."""
    labels = {page.get("ID", ""): page.get("ORDERLABEL", "").strip() for page in page_elements(root)}
    return {
        page: (number, "" if label in _NO_LABEL else label) for number, (page, label) in enumerate(labels.items(), 1)
    }


def proofread_files(index: MetsIndex, group: str) -> dict[str, MetsFile]:
    files = index.files(PROOFREAD) if PROOFREAD in index.groups and group != PROOFREAD else {}
    return {page: file for page, file in files.items() if file.path.is_file()}


def _on_disk(file: MetsFile) -> Path:
    from ocrd_eval.workspace.download import local_path

    return local_path(file)


def _listed(listing: Listing) -> Volume:
    pages = with_files_split([listing], None)[0].pages.items()
    if not pages:
        raise InputError("There is no page to export.")
    return Volume([VolumePage(page, at, _numbered_name(page), text) for at, (page, text) in enumerate(pages, 1)])


def _numbered_name(page: str) -> str:
    """A page that is only counted, in its file or in a list, gets a name that sorts."""
    file, _, number = page.rpartition(":")
    return f"{file}_{number:0>4}" if file and number.isdecimal() else page


def _mets_at(place: Path) -> Path | None:
    if place.is_dir():
        return mets_in(place)
    from lxml import etree

    with suppress(etree.XMLSyntaxError, OSError), place.open("rb") as file:  # any other file is refused later
        _, root = next(etree.iterparse(file, events=["start"], resolve_entities=False))
        return place if root.tag.endswith("}mets") else None
    return None


def _part_of_workspace(place: Path, group: str | None, image_group: str | None) -> Volume | None:
    """A group's folder, or a file in it, still has its page numbers and proofread lines in the METS above."""
    if not (mets := _mets_at((place if place.is_dir() else place.parent).parent)):
        return None
    root = conformed(parse_mets(mets))
    index = index_of(root, mets)
    texts = (file for file in index.by_id.values() if file.page_id and not file.is_image)
    listed = next((file for file in texts if place in (file.path, file.path.parent)), None)
    if not listed or group not in (None, listed.group):
        return None
    volume = workspace_volume(root, index, listed.group, image_group)
    return volume if place.is_dir() else replace(volume, pages=[page for page in volume.pages if page.text == listed])


def text_groups(index: MetsIndex) -> dict[str, list[MetsFile]]:
    """The groups that may hold a book's text, with their files. In a workspace of `run`, that is its own."""
    groups: dict[str, list[MetsFile]] = {}
    for file in index.by_id.values():
        is_markup = file.mimetype.endswith(("xml", "html")) or file.path.suffix.lower() in MARKUP_SUFFIXES
        if file.page_id and file.group != PROOFREAD and is_markup:
            groups.setdefault(file.group, []).append(file)
    return {_RUN_GROUP: groups[_RUN_GROUP]} if _RUN_GROUP in groups else groups


def _text_group(index: MetsIndex) -> str:
    """A wrong guess would be published, so the user chooses among several."""
    found = text_groups(index)
    groups = [group for group, files in found.items() if any(f.mimetype == PAGE_TYPE for f in files)] or list(found)
    if len(groups) == 1:
        return groups[0]
    if not groups:
        raise InputError(f"{index.path} lists no PAGE, ALTO or hOCR file. Recognize it first, with `ocrd-eval run`.")
    raise InputError(f"{index.path} has several groups with text: {', '.join(groups)}. Choose one with --group.")


def _scan_group(texts: dict[str, MetsFile], images: dict[str, list[MetsFile]]) -> str:
    """That of the image which the first page was read from. It also serves the pages without text."""
    page_id, text = next(iter(texts.items()))
    if len(listed := images.get(page_id, [])) > 1:
        with suppress(InputError):
            named = read_page(text.path, outlines="lines").image_filename
            for found in image_candidates(named, text.path, text.folder, listed):
                if isinstance(found, MetsFile):
                    return found.group
    return listed[0].group if listed else ""


def _file_names(page_ids: list[str], images: dict[str, list[MetsFile]]) -> dict[str, str]:
    """Those of the scans, as presentation systems expect, unless they do not tell the pages apart."""
    scans = {page: images[page][0] for page in page_ids if images.get(page)}
    names = {page: Path(bare_name(scan.url.partition("?")[0] or scan.filename)).stem for page, scan in scans.items()}
    # The pages that `run` takes out of a PDF or TIFF have no names of their own.
    names |= {
        page: page for page, name in names.items() if name == f"{scans[page].group}_{page}" and _PLACE.fullmatch(page)
    }
    usable = {name.lower() for name in names.values() if name and not name.startswith(".")}
    return names if len(usable) == len(page_ids) else {page: safe_id(page) for page in page_ids}
