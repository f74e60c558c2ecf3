"""A book's pages as `run` sees them, and the groups that it writes."""

import os
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.batch.notices import Remark
from ocrd_eval.workspace.description import Description
from ocrd_eval.workspace.mets import MetsFile
from ocrd_eval.workspace.mets_file import MetsDocument

IMAGES, OCR, ALTO, TEXT, EVAL = "OCR-D-IMG", "OCR", "FULLTEXT", "TEXT", "EVAL"
RESULT_GROUPS = (OCR, ALTO, TEXT, EVAL)
REPORTS = ("report.json", "report.html")
BOOK_LIST, MODEL = "books.csv", "model"


class Bounds:
    """The files and folders that the user has named. Nothing else is read, whatever a METS or a link says."""

    def __init__(self, *places: str | Path) -> None:
        self._places = {Path(os.path.realpath(place)) for place in places}

    def __contains__(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return real in self._places or not self._places.isdisjoint(real.parents)

    @staticmethod
    def refusal(path: Path) -> str:
        real = Path(os.path.realpath(path))
        folder = real if real.is_dir() else real.parent
        return f"{path} lies outside the sources. If it may be read and copied, add: --allow '{folder}'"


class Inputs(NamedTuple):
    """Where a book's parts come from: file groups or, but for the images, folders."""

    gt: str | None = None
    lines_from: str | None = None
    image_group: str | None = None
    bounds: Bounds | None = None  # with none, any file may be read

    def bars(self, path: Path) -> bool:
        return self.bounds is not None and path not in self.bounds and os.path.exists(path)


class Transfer(NamedTuple):
    """A file of the source, and its place in the workspace."""

    source: Path
    target: MetsFile


@dataclass
class BookPage:
    """One page with all that it needs."""

    page_id: str
    number: int = 0  # its place in the book
    label: str = ""  # the number that is printed on it
    name: str = ""  # as its owner knows it: the stem of its image
    image: MetsFile | None = None
    lines: MetsFile | None = None
    truth: MetsFile | None = None
    proofs: MetsFile | None = None
    images: list[MetsFile] = field(default_factory=list)  # in all groups, the chosen one first
    transfers: list[Transfer] = field(default_factory=list)
    container: tuple[Path, int] | None = None  # the PDF or TIFF that has the image, and where
    file_ids: dict[str, str] = field(default_factory=dict)  # of its earlier results, by group
    fault: str = ""  # why it cannot be read

    def blame_source(self, message: str, edited: Container[str] = ()) -> str:
        """The original is the file to mend, unless its copy is among the `edited` files."""
        for source, target in self.transfers:
            if str(target.path) not in edited:
                message = message.replace(str(target.path), str(source))
        return message


@dataclass
class BookPlan:
    """A book's workspace as it is going to be."""

    mets: MetsDocument
    image_group: str = IMAGES
    transfers: list[Transfer] = field(default_factory=list)
    containers: dict[str, tuple[Path, int]] = field(default_factory=dict)  # by page id
    names: dict[str, str] = field(default_factory=dict)  # of the scans in a folder, by page id
    barred: list[Transfer] = field(default_factory=list)  # files outside the sources
    renamed: dict[str, str] = field(default_factory=dict)  # the source's groups that give way to ours
    remarks: list[Remark] = field(default_factory=list)
    pages: list[BookPage] = field(default_factory=list)
    # What is the source's, before the METS takes over what the output has:
    groups: list[str] = field(default_factory=list)
    file_ids: list[str] = field(default_factory=list)
    description: Description = field(default_factory=dict)
    dropped: list[MetsFile] = field(default_factory=list)  # results of pages that are no more
