"""What earlier runs have left in an output folder: whether it is this book, and what of it the next run keeps."""

from __future__ import annotations

import json
import os
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from ocrd_eval.batch.notices import Topic
from ocrd_eval.batch.pages import IMAGES, OCR, RESULT_GROUPS, BookPage, BookPlan
from ocrd_eval.batch.sources import RUN_RECORD, Book
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest, evenly, write_atomically
from ocrd_eval.formats.proofread import GROUP as PROOFREAD
from ocrd_eval.formats.stored import blaming
from ocrd_eval.workspace.description import Description, describe, merged_order
from ocrd_eval.workspace.mets import METS, MetsFile, MetsIndex, conformed, index_of, parse_mets
from ocrd_eval.workspace.mets_file import revision_of
from ocrd_eval.workspace.ownership import OutputFolder
from ocrd_eval.workspace.task import Receipt, is_edited

FORMAT = 2
SAMPLED_PAGES = 12  # enough that a cover sheet and blank leaves, which two books may share, do not decide


class Adaptation(msgspec.Struct):
    start: str  # a hash of the model that learned
    basis: str  # a hash of the pages' ids and corrections
    has_model: bool  # a short book teaches nothing
    corrected: list[str]  # the pages whose true text it knows


class RunRecord(msgspec.Struct):
    """Marks a workspace as made by `run`, and says what in it came from the source."""

    source_groups: list[str] = []  # all that it has ever had, so that one it has lost is not taken for a processor's
    format: int = 1  # which knew only the groups
    source_files: list[str] = []
    place: str = ""  # a hash of its path
    container: str = ""  # a hash of the PDF or TIFF
    description: Description | None = None
    model: str = ""  # that was chosen for it
    adapted: Adaptation | None = None
    named: list[str] = []  # the models that the user gave last, which hold until others are given

    @property
    def has_model(self) -> bool:
        return bool(self.model or self.named)

    @classmethod
    def load(cls, folder: Path) -> RunRecord:
        path = folder / RUN_RECORD
        if not path.exists():
            return cls(format=FORMAT)
        with blaming(f"{path} is damaged", "Write {} into it.", msgspec.MsgspecError):
            record = msgspec.json.decode(path.read_bytes(), type=cls)
        if record.format > FORMAT:
            raise InputError(f"{folder} was written by a newer ocrd-eval. Update, or choose another folder with -o.")
        return record

    def save(self, folder: Path) -> None:
        write_atomically(folder / RUN_RECORD, msgspec.json.encode(self))


class Earlier:
    def __init__(self, folder: Path) -> None:
        path = folder / "mets.xml"
        self.folder, self.revision = folder, revision_of(path)
        if self.revision and not (folder / RUN_RECORD).exists():
            raise InputError(f"{folder} is a workspace that `run` did not make. Choose another folder with -o.")
        self.record = RunRecord.load(folder)
        self.root = conformed(parse_mets(path)) if self.revision else None
        self.index = MetsIndex(path, (), (), ()) if self.root is None else index_of(self.root, path)

    @property
    def identifier(self) -> str:
        return "" if self.root is None else _identifier(self.root)

    def carry_over(self, plan: BookPlan) -> None:
        """Give the planned METS the output's results, further groups and edits, and the pages that the source lost."""
        if self.root is None:
            return
        mets, files = plan.mets, self.index.by_id.values()
        kept = self._keep_departed(plan)
        for header, created in zip(
            mets.root.iterfind(f"{METS}metsHdr"), self.root.xpath("*/@CREATEDATE"), strict=False
        ):
            header.set("CREATEDATE", created)
        groups, ids = set(self.record.source_groups) - set(RESULT_GROUPS), set(self.record.source_files)
        lost = {
            file.id
            for file in files
            if (file.id in ids if self.record.format > 1 else file.group in groups)
            and file.page_id not in kept
            and file.group != PROOFREAD
        }
        edited = mets.absorb(self.root, self.revision, lost, self.base(plan))
        plan.remarks += [(Topic.EDITED_METS, f"{name} in {mets.index.path}") for name in edited]
        plan.dropped = [file for file in files if file.group in RESULT_GROUPS and file.id not in mets.index.by_id]

    def base(self, plan: BookPlan) -> Description:
        """What the source said at the last run. Where that is not known, whatever differs now counts as an edit."""
        if self.record.description is not None:
            return self.record.description
        present = plan.description if self.root is None else describe(self.root)
        return {name: value for name, value in plan.description.items() if name in present}

    def _keep_departed(self, plan: BookPlan) -> Container[str]:
        """A page stays although the source lacks it, unless its OCR was deleted or its scan has only a new name."""
        mets, known = plan.mets, set(self.index.page_ids)
        departed: dict[str, list[MetsFile]] = {page: [] for page in known.difference(mets.index.page_ids)}
        if not departed:
            return ()
        for file in self.index.by_id.values():
            departed.get(file.page_id, []).append(file)
        newcomers = (source for source, target in plan.transfers if target.is_image and target.page_id not in known)
        arrived = set(map(digest, filter(Path.is_file, newcomers)))

        def stays(files: list[MetsFile]) -> bool:
            if any(file.group == PROOFREAD and file.path.exists() for file in files):
                return True
            read = any(file.group == OCR and file.path.exists() for file in files)
            return read and (arrived.isdisjoint(self._marks(files)) or any(map(is_edited, files)))

        kept = {page: None for page in self.index.page_ids if page in departed and stays(departed[page])}
        order = merged_order(mets.index.page_ids, [p for p in self.index.page_ids if p not in departed or p in kept])
        for page in kept:
            mets.add_page(page)
            plan.remarks.append((Topic.DEPARTED, page))
        if kept:
            mets.order_pages(order)
        return kept

    def _marks(self, files: list[MetsFile]) -> set[str]:
        """By which a page is known again: its images' URLs and hashes."""
        marks, written = set(), OutputFolder(self.folder)
        for file in files:
            if file.is_image:
                marks |= {file.url, *written.hashes(file.filename)}
            elif file.group == OCR:
                marks.update(Receipt.of(file).read_hashes.values())
        return marks - {""}

    def refuse_another(self, book: Book, plan: BookPlan) -> None:
        """The same book has the same scans, wherever it lies now."""
        known = self._marks([file for file in self.index.by_id.values() if file.page_id])
        if not known or (book.is_container and self._had_container(book.path)):
            return
        in_place, page_ids = self.record.place == place_of(book), set(self.index.page_ids)
        if in_place and book.is_mets and self.identifier and self.identifier == _identifier(plan.mets.root):
            return
        departed = {name for topic, name in plan.remarks if topic is Topic.DEPARTED}
        pages = [page for page in plan.pages if page.image and page.page_id not in departed]
        shared = [page for page in pages if page.page_id in page_ids]
        if in_place and len(shared) == len(page_ids) == 1:  # its only scan was replaced
            return
        sample = shared if 2 * len(shared) >= min(len(pages), len(page_ids)) else pages
        found = list(filter(None, map(_source_marks, evenly(sample, SAMPLED_PAGES))))
        share = sum(not known.isdisjoint(marks) for marks in found) / len(found) if found else bool(shared)
        if share <= 1 / 2 and not (in_place and share >= 1 / 3):
            raise InputError(
                f"{self.folder} holds the results of other scans than those of {book.path}. "
                "Choose another folder with -o, or delete this one."
            )

    def _had_container(self, path: Path) -> bool:
        content = digest(path)
        first = Receipt.read(Receipt.place(self.folder, IMAGES, f"{IMAGES}_page_0001"))
        in_format_1 = digest(json.dumps(["0.2.0", "Extract", [content, 0], "page_0001", []]))
        return content == self.record.container or first.fingerprint == in_format_1


def place_of(book: Book) -> str:
    return digest(os.path.realpath(book.path))


def _identifier(root: Any) -> str:
    return root.findtext(".//{http://www.loc.gov/mods/v3}identifier") or ""


def _source_marks(page: BookPage) -> set[str]:
    from ocrd_eval.imaging.containers import extract_page

    marks = {image.url for image in page.images if image.url}
    with suppress(InputError, OSError):  # it fails later by its name
        marks.update(digest(source) for source, target in page.transfers if target == page.image and source.is_file())
        if page.container:
            with TemporaryDirectory() as scratch:
                extract_page(*page.container, Path(scratch, "page.png"))
                marks.add(digest(Path(scratch, "page.png")))
    return marks
