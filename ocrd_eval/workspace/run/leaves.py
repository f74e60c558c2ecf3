"""A book's pages, and the METS of the workspace that is made for it."""

import os
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.errors import InputError
from ocrd_eval.formats.page_elements import xml_safe
from ocrd_eval.imaging.containers import count_pages
from ocrd_eval.imaging.names import IMAGE_TYPES
from ocrd_eval.workspace.folders import Folder
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile, MetsIndex, parse_mets, safe_id
from ocrd_eval.workspace.mets_file import STATE_FOLDER, MetsDocument
from ocrd_eval.workspace.run.sources import Book

IMAGES, OCR, ALTO, TEXT, EVAL = "OCR-D-IMG", "OCR", "FULLTEXT", "TEXT", "EVAL"
RESULT_GROUPS = (OCR, ALTO, TEXT, EVAL)

_RESERVED = {*RESULT_GROUPS, STATE_FOLDER, "mets.xml", "report.json", "report.html", "report_files", "..", "/"}
_IMAGE_GROUPS = ["OCR-D-IMG", "MASTER", "ORIGINAL", "MAX", "PRESENTATION", "DEFAULT"]


class Inputs(NamedTuple):
    """Where a book's parts come from: file groups or, but for the images, folders."""

    gt: str | None = None
    lines_from: str | None = None
    image_group: str | None = None


@dataclass
class Leaf:
    """One page with all that it needs."""

    page_id: str
    image: MetsFile | None = None
    lines: MetsFile | None = None
    truth: MetsFile | None = None
    images: list[MetsFile] = field(default_factory=list)
    copies: list[tuple[Path, MetsFile]] = field(default_factory=list)  # from the source into the workspace
    container: tuple[Path, int] | None = None  # the PDF or TIFF that has the image, and where


class Layout(NamedTuple):
    mets: MetsDocument
    leaves: list[Leaf]
    copies: list[tuple[Path, MetsFile]]  # of files that belong to no page
    groups: list[str]  # of the source


def lay_out(book: Book, folder: Path, inputs: Inputs) -> Layout:
    """Nothing is written yet."""
    if book.is_mets:
        return _of_mets(book, folder, inputs)
    mets = MetsDocument.new(folder / "mets.xml", f"urn:ocrd-eval:{safe_id(book.path.name)}")
    leaves = _of_images(book, folder) if book.images else _of_container(book, folder)
    for name, leaf in leaves.items():
        mets.add_page(leaf.page_id, label=xml_safe(name))
        mets.add(leaf.images[0])
    _attach_folders(book, leaves, inputs)
    return Layout(mets, list(leaves.values()), [], [IMAGES])


def not_found(name: str, groups: set[str]) -> InputError:
    """For a --gt or --lines-from that pairs with no page."""
    if os.path.exists(name):
        return InputError(
            f"No file of {name} belongs to a page. Name each like its image or, for a PDF, end its name in the page's "
            "number, as in page-3.txt. With several books, give each a subfolder of the book's name."
        )
    return InputError(f"{name} is neither a file group (there are {', '.join(sorted(groups))}) nor a folder.")


def _image_leaf(folder: Path, page_id: str, filename: str) -> Leaf:
    mimetype = IMAGE_TYPES[Path(filename).suffix.lower()]
    image = MetsFile(folder, IMAGES, f"{IMAGES}_{page_id}", page_id, mimetype, f"{IMAGES}/{filename}")
    return Leaf(page_id, image, images=[image])


def _of_images(book: Book, folder: Path) -> dict[str, Leaf]:
    leaves: dict[str, Leaf] = {}
    for path in book.images:
        filename = unicodedata.normalize("NFC", xml_safe(os.fsencode(path.name).decode(errors="backslashreplace")))
        name = Path(filename).stem
        if name in leaves:
            raise InputError(f"{leaves[name].copies[0][0]} and {path} both claim page {name}. Move one away.")
        leaves[name] = _image_leaf(folder, safe_id(name if name[0].isalpha() else f"page_{name}"), filename)
        leaves[name].copies.append((path, leaves[name].images[0]))
    return leaves


def _of_container(book: Book, folder: Path) -> dict[str, Leaf]:
    leaves = {}
    for index in range(count_pages(book.path)):
        page_id = f"page_{index + 1:04}"
        leaves[str(index + 1)] = _image_leaf(folder, page_id, f"{IMAGES}_{page_id}.png")
        leaves[str(index + 1)].container = book.path, index
    return leaves


def _of_mets(book: Book, folder: Path, inputs: Inputs) -> Layout:
    mets = MetsDocument(folder / "mets.xml", parse_mets(book.path))
    index = mets.index
    source = MetsIndex(
        book.path, index.page_ids, index.groups, (f._replace(folder=book.place) for f in index.by_id.values())
    )
    leaves = {page_id: Leaf(page_id) for page_id in index.page_ids}
    unpaged = Leaf("")
    for file in source.by_id.values():
        if file.group in RESULT_GROUPS:
            mets.remove([file.id])
        elif file.filename:
            mets.add(index.by_id[file.id]._replace(filename=_carried_name(file)))
            leaves.get(file.page_id, unpaged).copies.append((file.path, index.by_id[file.id]))
    for page_id, images in index.images().items():
        leaves.get(page_id, unpaged).images = images
    roles = {"image": inputs.image_group or _best_image_group(source), "lines": inputs.lines_from, "truth": inputs.gt}
    for role, group in roles.items():
        if group and (role == "image" or group in source.groups):
            for page_id, file in source.files(group).items():
                left_behind = file._replace(folder=folder, filename=file.filename and str(file.path))
                setattr(leaves[page_id], role, index.by_id.get(file.id, left_behind))
    mets.apply_changes()
    by_name = {leaf.image.path.stem if leaf.image else leaf.page_id: leaf for leaf in leaves.values()}
    _attach_folders(book, by_name, Inputs(*(None if name in source.groups else name for name in inputs)))
    strays = [leaf for leaf in by_name.values() if leaf.page_id not in leaves]
    return Layout(mets, [*leaves.values(), *strays], unpaged.copies, source.groups)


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
        sizes = [file.path.stat().st_size if file.path.is_file() else 0 for file in groups[name][:20]]
        usable = any(sizes) or any(file.url for file in groups[name])
        full_size = name not in derived and not re.search(r"THUMB|TEASER|\bMIN\b", name.upper())
        rank = _IMAGE_GROUPS.index(name) if name in _IMAGE_GROUPS else len(_IMAGE_GROUPS)
        return usable, full_size, len({file.page_id for file in groups[name]}), -rank, sum(sizes)

    return max(groups, key=merit)


def _attach_folders(book: Book, leaves: dict[str, Leaf], inputs: Inputs) -> None:
    """Pair text files with pages by name or, in a PDF or TIFF, by the number that ends the name."""
    for role, location in {"lines": inputs.lines_from, "truth": inputs.gt}.items():
        for name, path in _text_files(location and Path(location).absolute() / book.name, list(leaves)).items():
            if not book.images and not book.is_mets and (number := re.search(r"(\d+)\D*$", name)):
                name = str(int(number[1]))
            if name not in leaves and role == "truth":
                leaves[name] = Leaf(safe_id(name))  # a page without OCR
            if leaf := leaves.get(name):
                if rival := getattr(leaf, role):
                    raise InputError(f"{rival.path} and {path} both claim page {name}. Move one away.")
                setattr(leaf, role, MetsFile(path.parent, role, name, leaf.page_id, PAGE_TYPE, path.name))


def _text_files(location: Path | str | None, page_names: list[str]) -> dict[str, Path]:
    if not location or not os.path.exists(location):
        return {}
    if os.path.isfile(location):
        return {page_names[0] if len(page_names) == 1 else Path(location).stem: Path(location)}
    folder, known = Folder(str(location)), set(page_names)
    short = {name.rpartition("_")[2]: name for name in page_names}  # IMG_0001.tif goes with GT/GT_0001.xml
    files = {}
    for stem, path in folder.ground_truth(None, (), holds_ocr=False).items():
        bare = folder.without_prefix(stem)
        files[stem if stem in known else short.get(bare, bare) if len(short) == len(known) else bare] = Path(path)
    return files
