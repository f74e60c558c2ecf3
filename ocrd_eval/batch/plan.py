"""The pages of a book, each with its scan, lines and ground truth, and the METS of the workspace made for it."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ocrd_eval.batch.earlier import Earlier
from ocrd_eval.batch.notices import Topic
from ocrd_eval.batch.pages import IMAGES, RESULT_GROUPS, BookPage, BookPlan, Bounds, Inputs, Transfer
from ocrd_eval.batch.source_mets import FRAMES, plan_of_mets
from ocrd_eval.batch.sources import RUN_RECORD, Book
from ocrd_eval.delivery.volume import page_places
from ocrd_eval.errors import InputError
from ocrd_eval.formats import MARKUP_SUFFIXES, page_count
from ocrd_eval.formats.page_elements import xml_safe
from ocrd_eval.formats.proofread import GROUP as PROOFREAD
from ocrd_eval.imaging.containers import count_pages
from ocrd_eval.imaging.names import IMAGE_TYPES, MARKERS, bare_name
from ocrd_eval.inputs.folders import Folder, without_suffixes
from ocrd_eval.inputs.matching import match_pages
from ocrd_eval.workspace.description import describe
from ocrd_eval.workspace.mets import LONGEST_ID, PAGE_TYPE, MetsFile, MetsIndex, page_id_of, safe_id
from ocrd_eval.workspace.mets_file import MetsDocument


def plan_book(book: Book, folder: Path, inputs: Inputs, earlier: Earlier | None = None) -> BookPlan:
    """Nothing is written yet."""
    earlier = earlier or Earlier(folder)
    plan = plan_of_mets(book.path, folder, inputs) if book.is_mets else _of_scans(book, earlier, inputs)
    index = plan.mets.index
    if not index.page_ids:
        raise InputError(f"{book.path} has no pages.")
    plan.groups, plan.file_ids, plan.description = list(index.groups), list(index.by_id), describe(plan.mets.root)
    earlier.carry_over(plan)
    plan.pages = _pages(plan)
    for role, name in {"lines": inputs.lines_from, "truth": inputs.gt}.items():
        if name and (group := plan.renamed.get(name, name)) in {*plan.groups, *index.groups} - set(RESULT_GROUPS):
            files = index.files(group) if group in index.groups else {}
            for page in plan.pages:
                setattr(page, role, files.get(page.page_id))
        elif name:
            _attach_folder(book, plan, role, name, inputs)
    _bar_outsiders(plan, inputs)
    return plan


def not_found(name: str, groups: set[str]) -> InputError:
    """For a --gt or --lines-from that pairs with no page."""
    if os.path.exists(name):
        return InputError(
            f"No file of {name} belongs to a page. Name each like its image or, for a PDF, end its name in the page's "
            "number, as in page-3.txt. With several books, give each a subfolder of the book's name. Save a word "
            "processor's documents as plain text."
        )
    return InputError(f"{name} is neither a file group (there are {', '.join(sorted(groups))}) nor a folder.")


def _of_scans(book: Book, earlier: Earlier, inputs: Inputs) -> BookPlan:
    folder = earlier.folder
    identifier = earlier.identifier or f"urn:ocrd-eval:{safe_id(book.path.name)}"
    plan = BookPlan(MetsDocument.new(folder / "mets.xml", identifier))

    def add(page_id: str, label: str, filename: str) -> MetsFile:
        mimetype = IMAGE_TYPES[Path(filename).suffix.lower()]
        plan.mets.add_page(page_id, label)
        return MetsFile(folder, IMAGES, f"{IMAGES}_{page_id}", page_id, mimetype, f"{IMAGES}/{filename}")

    for index in range(count_pages(book.path) if book.is_container else 0):
        page_id = f"page_{index + 1:04}"
        plan.mets.add(add(page_id, str(index + 1), f"{IMAGES}_{page_id}.png"))
        plan.containers[page_id] = book.path, index
    known = {file.filename: file.page_id for file in earlier.index.by_id.values() if file.group == IMAGES}
    claims: dict[str, Path] = {}
    for path in book.images:
        filename = unicodedata.normalize("NFC", xml_safe(os.fsencode(path.name).decode(errors="backslashreplace")))
        name = _unmarked(Path(filename).stem)
        page_id = known.get(f"{IMAGES}/{filename}") or page_id_of(name)
        if (rival := claims.setdefault(page_id, path)) != path:
            raise InputError(f"{rival} and {path} both claim page {name}. Move one away.")
        fits = len(filename.encode()) <= LONGEST_ID or f"{IMAGES}/{filename}" in known
        image = add(page_id, name, filename if fits else page_id + path.suffix)
        (plan.barred if inputs.bars(path) else plan.transfers).append(Transfer(path, image))
        if not inputs.bars(path) or image.path.exists():
            plan.mets.add(image)
    plan.names = {page_id: _unmarked(unicodedata.normalize("NFC", path.stem)) for page_id, path in claims.items()}
    return plan


def _unmarked(stem: str) -> str:
    """OCRopus's 0001.bin is page 0001."""
    return stem.rpartition(".")[0] if stem.endswith(MARKERS) else stem


def _pages(plan: BookPlan) -> list[BookPage]:
    index = plan.mets.index
    places = page_places(plan.mets.root)
    pages = {page: BookPage(page, *places[page], container=plan.containers.get(page)) for page in index.page_ids}
    for file in index.by_id.values():
        if page := pages.get(file.page_id):
            if file.is_image:
                page.images.append(file)
            elif file.group == PROOFREAD and file.path.is_file():
                page.proofs = file
            elif file.group in RESULT_GROUPS and file.in_group_folder and file.path.stem == file.id:
                page.file_ids[file.group] = file.id
    for transfer in {
        transfer.target.filename + transfer.target.page_id: transfer for transfer in plan.transfers
    }.values():
        if page := pages.get(transfer.target.page_id):
            page.transfers.append(transfer)
    for page_id, image in (_scans(index, plan.image_group) | _scans(index, FRAMES)).items():
        page = pages[page_id]
        page.image = image
        name = Path(bare_name(image.filename or unquote(urlsplit(image.url).path))).stem
        page.name = "" if page.container else plan.names.get(page_id) or unicodedata.normalize("NFC", name)
        page.images = [image] if page.container else sorted(page.images, key=lambda other: other != image)
    return list(pages.values())


def _scans(index: MetsIndex, group: str) -> dict[str, MetsFile]:
    """A group's images, though texts may lie among them. One that has PAGE stands for what that shows."""
    files = [file for file in index.by_id.values() if file.group == group]
    if all(file.mimetype != PAGE_TYPE for file in files):
        files = [file for file in files if file.is_image] or files
    return MetsIndex(index.path, index.page_ids, [group], files).files(group)


def _bar_outsiders(plan: BookPlan, inputs: Inputs) -> None:
    pages = {page.page_id: page for page in plan.pages}
    needed = {plan.image_group, *(plan.renamed.get(name, name) for name in (inputs.gt, inputs.lines_from) if name)}
    for source, target in plan.barred:
        if target.group in needed and target.page_id in pages:
            pages[target.page_id].fault = Bounds.refusal(source)
        else:
            plan.remarks.append((Topic.OUTSIDE, str(source)))
    if all(page.fault for page in plan.pages):
        raise InputError(plan.pages[0].fault)


def _attach_folder(book: Book, plan: BookPlan, role: str, name: str, inputs: Inputs) -> None:
    """A truth that belongs to no page becomes a page without OCR."""
    pages = {page.page_id: page for page in plan.pages}
    location = _location(book, Path(name))
    files, aliases = _text_files(location, role, plan.mets.index.folder)
    if len(files) == 1 and (location.is_file() and len(pages) == 1 or page_count(next(iter(files.values()))) > 1):
        matches = dict.fromkeys(files, plan.pages[0].page_id)
    else:
        matches = match_pages(
            pages, files, lambda page: [pages[page].name] if pages[page].name else [], aliases.__getitem__
        )
    places = {page_id: at for at, page_id in enumerate(pages)}
    for stem, path in files.items():
        count = 1 if inputs.bars(path) else page_count(path)
        start = places[matches[stem]] if stem in matches else len(pages)
        owners: list[BookPage | None] = [*plan.pages[start : min(start + count, len(pages))]]
        for number, page in enumerate(owners + [None] * (count - len(owners)), 1):
            if not page and book.path.is_file() and book.images:  # one scan was picked from among others
                continue
            if not page and role == "lines":
                plan.remarks.append((Topic.STRAY_LINES, str(path)))
                continue
            if not page:
                plan.pages.append(page := BookPage(safe_id(aliases[stem][0] + f"_{number}" * (count > 1))))
            if rival := getattr(page, role):
                raise InputError(f"{rival.path} and {path} both claim page {page.page_id}. Move one away.")
            file = MetsFile(path.parent, role, path.stem, page.page_id, PAGE_TYPE, path.name)
            setattr(page, role, file._replace(number=number) if count > 1 else file)
            page.fault = Bounds.refusal(path) if inputs.bars(path) else page.fault


def _location(book: Book, given: Path) -> Path:
    """The book's part of a folder: a subfolder of its name, the place of its scans, or a folder among those."""
    home = book.place if book.place.is_dir() else book.place.parent
    if not given.exists():
        return home / given
    own = given.absolute() / book.name
    if book.name and not own.exists():
        if book.place.is_dir() and home.resolve().is_relative_to(given.resolve()):
            return home
        if book.images and book.path.is_file():
            return given.absolute()
    return own


def _text_files(location: Path, role: str, output: Path) -> tuple[dict[str, Path], dict[str, list[str]]]:
    """By their stems, and what else each may be called."""
    if not location.is_dir():
        stems = [without_suffixes(location.name)] * location.is_file()
        return dict.fromkeys(stems, location), {stem: [stem] for stem in stems}
    folder = Folder(str(location), [str(output)])
    outputs = tuple(_outputs_in(folder))
    suffixes = MARKUP_SUFFIXES if role == "lines" else ""
    folder.files = [name for name in folder.files if name.lower().endswith(suffixes) and not name.startswith(outputs)]
    files = {stem: Path(path) for stem, path in folder.ground_truth(None, (), holds_ocr=False).items()}
    return files, {stem: [folder.without_prefix(stem), stem.rpartition("/")[2]] for stem in files}


def _outputs_in(folder: Folder) -> Iterator[str]:
    """Earlier outputs below a folder of ground truth are no part of it."""
    for below in {name.rpartition("/")[0] for name in folder.files}:
        if below and Path(folder.root, below, RUN_RECORD).exists():
            yield f"{below}/"
