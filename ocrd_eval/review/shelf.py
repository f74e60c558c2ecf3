"""The books that `review` shows, and the files of their pages. Every path that is read or written is checked here."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from threading import RLock

from ocrd_eval.batch.pages import Bounds
from ocrd_eval.delivery.volume import text_groups
from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.files import evenly
from ocrd_eval.formats import read_page
from ocrd_eval.formats.proofread import GROUP as PROOFREAD
from ocrd_eval.formats.proofread import Proofs, is_proofread, read_proofs
from ocrd_eval.inputs.folders import books_below, mets_in
from ocrd_eval.inputs.images import image_candidates
from ocrd_eval.report.scans import Scan
from ocrd_eval.workspace.mets import (
    PAGE_TYPE,
    STATE_FOLDER,
    MetsFile,
    MetsIndex,
    conformed,
    parse_mets,
    read_groups,
    safe_id,
)
from ocrd_eval.workspace.mets_file import MetsDocument, Revision, revision_of

PAGES_REMEMBERED = 16  # or each saved line would have its page parsed again
PAGES_TRIED_FOR_TEXT = 5  # of a group; its first page may be a cover


class Shelf:
    """A workspace, whose one book has the name "", or a folder of workspaces."""

    def __init__(self, place: Path, group: str | None = None, allowed: Sequence[Path] = ()) -> None:
        self.folder = (place.parent if place.is_file() else place).resolve()
        self.bounds, self.group = Bounds(self.folder, *allowed), group
        own = self.folder / place.name if place.is_file() else mets_in(self.folder)
        found = {"": own} if own else books_below(self.folder)
        if not found:
            raise InputError(f"{place} has no mets.xml, nor have its subfolders. Make a workspace with: ocrd-eval run")
        self.books = {name: OpenBook(name, mets, self.bounds, group) for name, mets in found.items()}

    def book(self, name: str) -> OpenBook:
        if name not in self.books:
            raise InputError(f"{self.folder} has no book {name}.")
        return self.books[name]


class ListedFiles:
    """What one state of a METS lists."""

    def __init__(self, index: MetsIndex, group: str) -> None:
        def by_page(name: str) -> dict[str, MetsFile]:
            return {page: files[0] for page, files in index.candidates(name).items() if not files[0].is_image}

        self.group, self.page_ids, self.images = group, dict.fromkeys(index.page_ids), index.images()
        self.texts = by_page(group) if group else {}
        self.proofs = by_page(PROOFREAD) if PROOFREAD in index.groups else {}


class OpenBook:
    """One book. It follows its METS, which a `run` may change at any time."""

    def __init__(self, name: str, mets: Path, bounds: Bounds, group: str | None) -> None:
        self.name, self.mets, self.folder = name, mets, mets.parent
        self._bounds, self._group, self._lock = bounds, group, RLock()
        self._known: tuple[Revision | None, ListedFiles] | None = None

    def inside(self, path: Path) -> Path:
        if path not in self._bounds:
            folder = path.resolve().parent
            raise InputError(f"{path} lies outside the workspace. If it may be used, add: --allow '{folder}'")
        return path

    def state(self, name: str) -> Path:
        return self.inside(self.folder / STATE_FOLDER / name)

    @property
    def is_open(self) -> bool:
        return self._known is not None

    @property
    def contents(self) -> ListedFiles:
        with self._lock:
            revision = revision_of(self.inside(self.mets))
            if not self._known or self._known[0] != revision:
                index = read_groups(self.mets)
                self._group = self._group or self._best_group(index)
                self._known = revision, ListedFiles(index, self._group)
            return self._known[1]

    def _best_group(self, index: MetsIndex) -> str:
        """The latest that has lines with text. Ground truth and bare layout come last."""
        groups = text_groups(index)

        def has_text(file: MetsFile) -> bool:
            with suppress(InputError, OSError):
                page = read_page(self.inside(file.path), outlines="lines")
                return bool(page.text) and any(line.points for line in page.lines)
            return False

        def merit(group: str) -> tuple[bool, ...]:
            files = groups[group]
            tried = evenly(files, PAGES_TRIED_FOR_TEXT) if len(groups) > 1 else []
            return any(map(has_text, tried)), "GT" not in group.split("-"), files[0].mimetype == PAGE_TYPE

        return max(reversed(groups), key=merit, default="")

    def text_file(self, page_id: str) -> Path | None:
        if page_id not in self.contents.page_ids:
            raise InputError(f"{self.mets} has no page {page_id}.")
        file = self.contents.texts.get(page_id)
        return file and self._local(file)

    def _local(self, file: MetsFile) -> Path:
        if file.url and not file.path.exists():
            raise InputError(f"{file.url} is not on this machine. Run: ocrd workspace find -G {file.group} --download")
        return self.inside(file.path)

    def reading(self, page_id: str) -> Page:
        """The OCR, with words. It is shared, and must not be changed. A page without any is empty."""
        path = self.text_file(page_id)
        return _remembered_page(path, revision_of(path)) if path else Page()

    def page(self, page_id: str) -> tuple[Page, Scan]:
        """The OCR in pixels, naming its scan as the workspace does."""
        page, listed = self.reading(page_id), self.contents.images.get(page_id, [])
        text = self.text_file(page_id)
        named = image_candidates(page.image_filename, text, self.folder, listed) if text else ()
        found = [each if isinstance(each, Path) else each.path for each in (*named, *listed)]
        found = sorted(filter(Path.is_file, found), key=lambda path: path not in self._bounds)
        if not found and not listed:
            raise InputError(f"{self.mets} lists no scan of page {page_id}.")
        scan = Scan.of(self.inside(found[0]) if found else self._local(listed[0]), page)
        if text and page.unit != "pixel":
            scan, page = Scan.of(scan.path, Page()), read_page(text, words=True)
            page.rescale(*scan.extent)
        name = scan.path.relative_to(self.folder) if scan.path.is_relative_to(self.folder) else scan.path
        width, height = (page.width, page.height) if page.width and page.height else scan.extent
        return replace(page, image_filename=str(name), width=width, height=height), scan

    def proofs_file(self, page_id: str) -> MetsFile:
        """Where the page's confirmed lines are, or will go."""
        name = safe_id(f"{PROOFREAD}_{page_id}")
        new = MetsFile(self.folder, PROOFREAD, name, page_id, PAGE_TYPE, f"{PROOFREAD}/{name}.xml")
        return self.contents.proofs.get(page_id, new)

    def proofs(self, page_id: str) -> Proofs:
        path = self.inside(self.proofs_file(page_id).path)
        if not path.exists():
            return Proofs()
        proofs = read_proofs(path)
        if not is_proofread(path):
            raise InputError(f"{path} was not written by review, and stays as it is. Move it to another file group.")
        return proofs

    def proofread_pages(self) -> list[str]:
        """Those with a file in PROOFREAD. Files that the METS lacks, as after a crash, are listed in it again."""
        contents, names = self.contents, {path.name for path in self.folder.glob(f"{PROOFREAD}/[!.]*.xml")}
        names -= {file.path.name for file in contents.proofs.values()}
        unlisted = (self.proofs_file(page) for page in contents.page_ids if page not in contents.proofs)
        self.list_proofs([file for file in unlisted if file.path.name in names] if names else [])
        return [page for page, file in self.contents.proofs.items() if file.path.is_file()]

    def list_proofs(self, files: Sequence[MetsFile]) -> None:
        with self._lock:
            if files := [file for file in files if file.page_id not in self.contents.proofs]:
                self.state("mets.lock")
                revision = revision_of(self.mets)
                document = MetsDocument(self.mets, conformed(parse_mets(self.mets)), revision)
                for file in files:
                    document.add(file)
                document.save()


@lru_cache(maxsize=PAGES_REMEMBERED)
def _remembered_page(path: Path, revision: Revision | None) -> Page:
    return read_page(path, words=True)
