"""The pages of a book, and the METS of the workspace that is made for it."""

import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ocrd_eval.batch.pages import IMAGES, RESULT_GROUPS, BookPage, Inputs, Transfer
from ocrd_eval.batch.sources import Book
from ocrd_eval.batch.truth_folders import attach_folders
from ocrd_eval.errors import InputError
from ocrd_eval.formats.page_elements import xml_safe
from ocrd_eval.imaging.containers import count_pages
from ocrd_eval.imaging.names import IMAGE_TYPES
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile, MetsIndex, parse_mets, safe_id
from ocrd_eval.workspace.mets_file import STATE_FOLDER, MetsDocument

_RESERVED = {*RESULT_GROUPS, STATE_FOLDER, "mets.xml", "report.json", "report.html", "report_files", "..", "/"}
_IMAGE_GROUPS = ["OCR-D-IMG", "MASTER", "ORIGINAL", "MAX", "PRESENTATION", "DEFAULT"]  # best first
_SAMPLED_IMAGES = 20  # of a group, to judge its size


class BookPlan(NamedTuple):
    mets: MetsDocument
    pages: list[BookPage]
    transfers: list[Transfer]  # of files that belong to no page
    groups: list[str]  # of the source


def plan_book(book: Book, folder: Path, inputs: Inputs) -> BookPlan:
    """Nothing is written yet."""
    if book.is_mets:
        return _of_mets(book, folder, inputs)
    mets = MetsDocument.new(folder / "mets.xml", f"urn:ocrd-eval:{safe_id(book.path.name)}")
    pages = _of_container(book, folder) if book.is_container else _of_images(book, folder)
    for page in pages:
        mets.add_page(page.page_id, label=page.name)
        mets.add(page.images[0])
    return BookPlan(mets, attach_folders(book, pages, inputs.gt, inputs.lines_from), [], [IMAGES])


def _image_page(folder: Path, page_id: str, name: str, filename: str) -> BookPage:
    mimetype = IMAGE_TYPES[Path(filename).suffix.lower()]
    image = MetsFile(folder, IMAGES, f"{IMAGES}_{page_id}", page_id, mimetype, f"{IMAGES}/{filename}")
    return BookPage(page_id, name, image, images=[image])


def _of_images(book: Book, folder: Path) -> list[BookPage]:
    pages: dict[str, BookPage] = {}
    for path in book.images:
        filename = unicodedata.normalize("NFC", xml_safe(os.fsencode(path.name).decode(errors="backslashreplace")))
        name = Path(filename).stem
        page_id = safe_id((name if name[0].isalpha() else f"page_{name}").replace(" ", "_"))
        if rival := pages.get(page_id):
            raise InputError(f"{rival.transfers[0].source} and {path} both claim page {name}. Move one away.")
        page = pages[page_id] = _image_page(folder, page_id, name, filename)
        page.transfers.append(Transfer(path, page.images[0]))
    return list(pages.values())


def _of_container(book: Book, folder: Path) -> list[BookPage]:
    pages = []
    for index in range(count_pages(book.path)):
        page_id = f"page_{index + 1:04}"
        pages.append(_image_page(folder, page_id, str(index + 1), f"{IMAGES}_{page_id}.png"))
        pages[-1].container = book.path, index
    return pages


def _of_mets(book: Book, folder: Path, inputs: Inputs) -> BookPlan:
    mets = MetsDocument(folder / "mets.xml", parse_mets(book.path))
    originals = (file._replace(folder=book.place) for file in mets.index.by_id.values())
    source = MetsIndex(book.path, mets.index.page_ids, mets.index.groups, originals)
    transfers = _relocate(source, mets)
    images = mets.index.images()
    scans = _files_in_use(source, mets, inputs.image_group or _best_image_group(source))
    gt, lines_from = inputs.gt, inputs.lines_from
    truths = _files_in_use(source, mets, gt) if gt in source.groups else {}
    lines = _files_in_use(source, mets, lines_from) if lines_from in source.groups else {}
    pages = [
        BookPage(
            page,
            _stem(scans[page]) if page in scans else page,
            scans.get(page),
            lines.get(page),
            truths.get(page),
            images.get(page, []),
            transfers.get(page, []),
        )
        for page in source.page_ids
    ]
    folders = (None if name in source.groups else name for name in (gt, lines_from))
    return BookPlan(mets, attach_folders(book, pages, *folders), transfers.get("", []), source.groups)


def _relocate(source: MetsIndex, mets: MetsDocument) -> dict[str, list[Transfer]]:
    """Give the source's files their places in the new METS, and say by page what has to be brought there."""
    transfers: dict[str, list[Transfer]] = {}
    for file in source.by_id.values():
        if file.group in RESULT_GROUPS:
            mets.remove([file.id])
        elif file.filename:
            mets.add(file._replace(filename=_carried_name(file)))
            transfers.setdefault(file.page_id, []).append(Transfer(file.path, mets.index.by_id[file.id]))
    mets.apply_changes()
    return transfers


def _files_in_use(source: MetsIndex, mets: MetsDocument, group: str) -> dict[str, MetsFile]:
    """A group's file for each page: the workspace's or, if the group gives way to one of ours, the source's."""

    def left_behind(file: MetsFile) -> MetsFile:
        return file._replace(folder=mets.index.folder, filename=file.filename and str(file.path))

    return {page: mets.index.by_id.get(file.id) or left_behind(file) for page, file in source.files(group).items()}


def _stem(image: MetsFile) -> str:
    return unicodedata.normalize("NFC", Path(image.filename or unquote(urlsplit(image.url).path)).stem)


def _carried_name(file: MetsFile) -> str:
    """Files keep their names, as PAGE refers to images by them, unless that leads outside or onto our results."""
    parts = Path(os.path.normpath(file.filename)).parts
    if parts and parts[0] not in _RESERVED and not os.path.isabs(file.filename):
        return "/".join(parts)
    return f"SOURCE/{safe_id(file.id)}/{safe_id(file.id) if file.path.name in ('', '..') else file.path.name}"


def _best_image_group(source: MetsIndex) -> str:
    groups: dict[str, list[MetsFile]] = {}
    for file in source.by_id.values():
        if file.is_image and file.page_id:
            groups.setdefault(file.group, []).append(file)
    if not groups:
        raise InputError(f"{source.path} lists no page image.")
    derived = {file.group for file in source.by_id.values() if file.mimetype == PAGE_TYPE}

    def merit(name: str) -> tuple[bool, bool, int, int, int]:
        sizes = [file.path.stat().st_size if file.path.is_file() else 0 for file in groups[name][:_SAMPLED_IMAGES]]
        usable = any(sizes) or any(file.url for file in groups[name])
        full_size = name not in derived and not re.search(r"THUMB|TEASER|\bMIN\b", name.upper())
        rank = _IMAGE_GROUPS.index(name) if name in _IMAGE_GROUPS else len(_IMAGE_GROUPS)
        return usable, full_size, len({file.page_id for file in groups[name]}), -rank, sum(sizes)

    return max(groups, key=merit)
